// Commands that the user can paste to carry on with a run.
import { withoutUserInfo } from "../../api/url.ts";
import {
  denialsOf,
  type Hold,
  mustRefuse,
  type RunSession,
  type ToolCall,
} from "../../runs/mod.ts";
import { shellWord } from "../../base/shell.ts";
import type { Cli } from "../cli.ts";
import type { HandlerFlags } from "../runs/options.ts";
import { squeeze } from "./format.ts";

/** `ork` with these words, aimed at the same engine as this invocation. */
export function orkCommand({ flags }: Cli, ...words: string[]): string {
  const { registryUrl, context } = flags;
  return [
    "ork",
    ...words,
    ...context ? ["--context", context] : [],
    ...registryUrl ? ["--registry-url", withoutUserInfo(registryUrl)] : [],
  ].map(shellWord).join(" ");
}

export function howToRejoin(cli: Cli, run: string): string[] {
  return [
    `Reattach: ${orkCommand(cli, "runs", "tail", run)}`,
    `Cancel:   ${orkCommand(cli, "runs", "cancel", run)}`,
  ];
}

export function howToAnswer(cli: Cli, session: RunSession, call: ToolCall): string[] {
  const { name, input, needs } = call;
  const what = `${squeeze(name) || "A tool call"} ${squeeze(input)}`.trimEnd();
  if (mustRefuse(denialsOf(session), call, { hasHandler: false })) {
    const refuse = orkCommand(cli, "runs", "deny", session.id, "--call", call.id);
    return [`${what} is denied in this run, and waits to be refused:`, `  ${refuse}`];
  }
  if (call.hold) return howToRelease(cli, session.id, { call, hold: call.hold, what });
  // Scripts may read the commands that a pipe gets, so only a person is given the short ones.
  const commands = (cli.context.stderr.isTerminal ? runsCommands : eventCommands)(
    cli,
    session.id,
    call,
  );
  return [
    `${what} needs ${needs === "result" ? "its result" : "approval"}:`,
    ...commands.map((command) => `  ${command}`),
    ...needs === "result" && name?.includes("__")
      ? [
        "If it is a tool of an MCP server on this machine, this runs it:",
        `  ${
          orkCommand(cli, "runs", "approve", session.id, "--call", call.id, "--mcp-config", "FILE")
        }`,
      ]
      : [],
  ];
}

/** The flags that give another command the handlers of this one. */
export function handlerWords({ flags }: Cli, calls: readonly ToolCall[]): string[] {
  const { tool = [], tools, mcpConfig } = flags as HandlerFlags;
  const commanded = tool.map((text) => text.split("=")[0]!.trim());
  return [
    // The command is not repeated: it may hold a secret.
    ...commanded.filter((name) => calls.some((call) => call.name === name))
      .flatMap((name) => ["--tool", `${name}=COMMAND`]),
    ...tools ? ["--tools", tools] : [],
    ...mcpConfig ? ["--mcp-config", mcpConfig] : [],
  ];
}

const HOLDS: Record<Hold, string> = {
  unapproved: "needs approval to run on this machine:",
  stopped: "was stopped midway, and its outcome is unknown. Answer it, or run it again:",
  untracked: "may have run already: ork has no state folder to tell (set XDG_STATE_HOME). " +
    "Answer it, or run it:",
};

function howToRelease(
  cli: Cli,
  run: string,
  { call, hold, what }: { call: ToolCall; hold: Hold; what: string },
): string[] {
  const command = (verb: string, ...words: string[]): string =>
    `  ${orkCommand(cli, "runs", verb, run, "--call", call.id, ...words)}`;
  const handlers = handlerWords(cli, [call]);
  return [
    `${what} ${HOLDS[hold]}`,
    ...hold === "unapproved"
      ? [command("approve", ...handlers), command("deny")]
      : [command("answer", "RESULT"), command("approve", "--rerun", ...handlers)],
  ];
}

function runsCommands(cli: Cli, run: string, { id, needs }: ToolCall): string[] {
  return needs === "result"
    ? [orkCommand(cli, "runs", "answer", run, "--call", id, "RESULT")]
    : ["approve", "deny"].map((verb) => orkCommand(cli, "runs", verb, run, "--call", id));
}

function eventCommands(cli: Cli, run: string, { id, needs }: ToolCall): string[] {
  const command = ["agent", "sessions", "events", "send"];
  const send = (kind: string, ...flags: string[]): string =>
    orkCommand(cli, ...command, kind, "--session", run, "--tool-use-id", id, ...flags);
  return needs === "result"
    ? [send("custom-tool-result", "--text", "RESULT")]
    : ["allow", "deny"].map((decision) => send("tool-confirmation", "--decision", decision));
}
