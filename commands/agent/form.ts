import { AGENTS, GUARDRAILS, SKILLS } from "../../lib/api/collections.ts";
import { AGENT_REFERENCES } from "../../lib/api/body_references.ts";
import { type Agent, readAgent } from "../../lib/api/resources/agent.ts";
import type { AgentBody } from "../../lib/api/resources/bodies.ts";
import { agentWarnings } from "../../lib/api/setup_warnings.ts";
import { createCommand, updateCommand } from "../../lib/cli/resource/form_commands.ts";
import { sourceName } from "../../lib/system/input.ts";
import {
  completedWith,
  integerOption,
  listOption,
  textOption,
} from "../../lib/cli/parse/options.ts";
import { parsePairs } from "../../lib/cli/parse/pairs.ts";
import { withOptions } from "../../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../../lib/cli/parse/command.ts";
import { atMostOneOf, nonBlank, nonBlankItems } from "../../lib/cli/parse/values.ts";
import { UsageError } from "../../lib/base/errors.ts";
import { asObject, unlessEmpty } from "../../lib/base/json.ts";
import { form, overlay, textField } from "../../lib/cli/resource/form.ts";
import {
  jsonListOption,
  jsonOption,
  textFileOption,
  textOrFile,
} from "../../lib/cli/resource/long_values.ts";
import { referenceListOption, resolving } from "../../lib/cli/resource/reference_flags.ts";
import { parseRosterEntry, parseSkill } from "./members.ts";
import { AGENT } from "./resource.ts";

// A bare name would mean one of Anthropic's skills, so completion offers ids only.
const { naming: _, ...SKILL_IDS } = SKILLS;

const AGENT_FORM = form({
  options: (chain, mode) =>
    withOptions(
      chain
        .option("--name <name>", "Name of the agent")
        .option("--model <model>", "Id of the model")
        .addOption(
          jsonOption("--model-json <json>", "The model with its provider, speed or effort"),
        )
        .option("--description <text>", "What the agent is for")
        .option("--system <text>", "System prompt")
        .addOption(textFileOption("--system-file <path>"))
        .addOption(jsonListOption("--tool-json <json>", "A tool or toolset"))
        .addOption(listOption("--mcp-server <pairs>", "An MCP server, as name=NAME,url=URL"))
        .addOption(
          completedWith(
            listOption("--skill <skill>", "A skill, as [anthropic:|custom:]ID[@VERSION]"),
            SKILL_IDS,
          ),
        )
        .addOption(
          referenceListOption("--guardrail <guardrail>", {
            what: "A guardrail to apply",
            collection: GUARDRAILS,
          }),
        )
        .addOption(
          completedWith(textOption("--multiagent-type <type>", "How it works with other agents"), [
            "coordinator",
          ]),
        )
        .addOption(
          completedWith(
            listOption("--multiagent-agent <agent>", "A delegate, as AGENT[@VERSION] or type=self"),
            AGENTS,
          ),
        ),
      mode === "update"
        ? [
          integerOption("--version <n>", "Fail unless this version is the current one", { min: 1 }),
        ]
        : [],
    ),

  async fields(flags, { cli, mode, file }): Promise<AgentBody> {
    atMostOneOf({ "--model": nonBlank(flags.model), "--model-json": nonBlank(flags.modelJson) });
    const modelJson = textField(flags.modelJson, mode);
    const system = await textOrFile(cli, {
      flag: "--system",
      text: flags.system,
      file: flags.systemFile,
    });
    // An empty file is more often a failed step in a script than a wish to erase the prompt.
    if (flags.systemFile !== undefined && !nonBlank(system)) {
      throw new UsageError(`--system-file: ${sourceName(flags.systemFile)} is empty`, {
        hints: mode === "update" ? ["--clear system removes the prompt."] : [],
      });
    }
    const multiagent = unlessEmpty<NonNullable<AgentBody["multiagent"]>>({
      type: nonBlank(flags.multiagentType),
      agents: flags.multiagentAgent?.map(parseRosterEntry),
    });
    return {
      name: textField(flags.name, mode),
      model: modelJson === undefined
        ? textField(flags.model, mode)
        : await cli.input.jsonFlag("--model-json", modelJson),
      description: textField(flags.description, mode),
      system: textField(system, mode),
      tools: await cli.input.objectsFlag("--tool-json", flags.toolJson),
      mcp_servers: flags.mcpServer?.map((text) => parsePairs("--mcp-server", text)),
      skills: flags.skill?.map(parseSkill),
      guardrail_ids: nonBlankItems(flags.guardrail),
      multiagent: multiagent && overlay(asObject(file.multiagent), multiagent),
      version: (flags as { version?: number }).version,
    };
  },
  required: { name: "--name", model: "--model or --model-json" },
  resolve: resolving(AGENT_REFERENCES),
  metadata: true,
  clearable: [
    "description",
    "system",
    "tools",
    "mcp_servers",
    "skills",
    "guardrail_ids",
    "multiagent",
    "metadata",
  ],
  warnings: agentWarnings,
  advice: ({ status }, { body }) => status === 400 ? missingPiece(readAgent(body)) : undefined,
  examples: {
    create: [
      "ork agent create --name helper --model claude-sonnet-4-6 --system-file prompt.md",
      `ork agent create --name coder --model claude-sonnet-4-6 --tool-json '{"type":"agent_toolset"}'`,
      "ork agent create -f agent.yaml --skill custom:invoices --guardrail no-shell",
    ],
    update: [
      "ork agent update helper --system-file prompt.md",
      "ork agent update helper --clear skills --remove-metadata team",
    ],
  },
});

function missingPiece({ tools, mcp_servers, multiagent }: Agent): string | undefined {
  const served = tools.map((tool) => tool.mcp_server_name);
  const server = mcp_servers.map(({ name }) => name).find((name) => !served.includes(name));
  if (server) {
    const toolset = JSON.stringify({ type: "mcp_toolset", mcp_server_name: server });
    return `Each MCP server needs a toolset: --tool-json '${toolset}'`;
  }
  if (multiagent && !multiagent.type) return "Add --multiagent-type coordinator.";
}

const VALUES = "--skill pdf is a skill of Anthropic's; one of your own is custom:NAME or its id. " +
  "In pairs, put a value that holds a comma in double quotes.";

export const createAgent: CommandFactory = createCommand(AGENT, AGENT_FORM, { details: VALUES });

export const updateAgent: CommandFactory = updateCommand(AGENT, AGENT_FORM, {
  details: "A change makes a new version. A repeatable flag replaces its whole list, except that " +
    `--metadata keeps the other keys.\n\n${VALUES}`,
});
