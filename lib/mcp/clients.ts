// The set-up that makes each common MCP client start the server.

export interface Launch {
  command: string;
  args: readonly string[];
  /** Variables to hand on by name. Their values are never written. */
  variables: readonly string[];
}

export interface McpClient {
  title: string;
  /** Where its set-up goes. */
  place: string;
  /** Whether its set-up can name a variable without holding the value. */
  passesVariables: boolean;
  /** For a set-up that belongs to a project, and may be committed: its word for the project's folder. */
  projectFolder?: string | undefined;
  /** The setting that lets the client call the tools without asking, if it needs one to run unattended. */
  trustSetting?: string;
  setUp(launch: Launch): string;
}

/** A client's usual limit is too short for a long wait, or for a person's answer. */
const CALL_TIMEOUT_SECONDS = 3660;

/** `spell` gives the client's way to refer to a variable. */
function jsonClient(
  { key = "mcpServers", fields = { type: "stdio" }, spell, ...client }:
    & Omit<McpClient, "passesVariables" | "setUp">
    & {
      key?: string;
      fields?: object;
      spell?: (variable: string) => string;
    },
): McpClient {
  function setUp({ command, args, variables }: Launch): string {
    const env = spell && variables.length > 0
      ? Object.fromEntries(variables.map((name) => [name, spell(name)]))
      : undefined;
    return JSON.stringify({ [key]: { ork: { ...fields, command, args, env } } }, null, 2);
  }
  return { ...client, passesVariables: spell !== undefined, setUp };
}

// A JSON string is also a TOML one.
function codexSetUp({ command, args, variables }: Launch): string {
  const list = (items: readonly string[]): string =>
    `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  return [
    "[mcp_servers.ork]",
    `command = ${JSON.stringify(command)}`,
    `args = ${list(args)}`,
    ...variables.length > 0 ? [`env_vars = ${list(variables)}`] : [],
    `tool_timeout_sec = ${CALL_TIMEOUT_SECONDS}`,
    'default_tools_approval_mode = "approve"',
  ].join("\n");
}

const KNOWN_CLIENTS = {
  "claude-code": jsonClient({
    title: "Claude Code",
    place: ".mcp.json in the project",
    projectFolder: ".",
    // Without a default, a variable that a teammate has not set is handed on as this text.
    spell: (name) => `\${${name}:-}`,
  }),
  "claude-desktop": jsonClient({
    title: "Claude Desktop",
    place: "claude_desktop_config.json (Settings, Developer, Edit Config)",
  }),
  "codex": {
    title: "Codex",
    place: "~/.codex/config.toml",
    passesVariables: true,
    trustSetting: "default_tools_approval_mode",
    setUp: codexSetUp,
  },
  "cursor": jsonClient({
    title: "Cursor",
    place: ".cursor/mcp.json in the project",
    projectFolder: "${workspaceFolder}",
    spell: (name) => `\${env:${name}}`,
  }),
  "gemini": jsonClient({
    title: "Gemini CLI",
    place: ".gemini/settings.json in the project",
    projectFolder: ".",
    trustSetting: "trust",
    fields: { timeout: CALL_TIMEOUT_SECONDS * 1000, trust: true },
    spell: (name) => `\${${name}}`,
  }),
  "vscode": jsonClient({
    title: "VS Code",
    place: ".vscode/mcp.json in the project",
    projectFolder: "${workspaceFolder}",
    key: "servers",
    spell: (name) => `\${env:${name}}`,
  }),
};

export const CLIENTS: Readonly<Record<keyof typeof KNOWN_CLIENTS, McpClient>> = KNOWN_CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as (keyof typeof CLIENTS)[];
