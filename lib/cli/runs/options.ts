// The flags that `run`, `chat` and their kin share, by job.
import { AGENTS, ENVIRONMENTS, MEMORY_STORES, SESSIONS, VAULTS } from "../../api/collections.ts";
import { UsageError } from "../../base/errors.ts";
import { Argument } from "../parse/argument.ts";
import type { Command } from "../parse/command.ts";
import type { AnyOption } from "../parse/option.ts";
import {
  booleanOption,
  completedWith,
  decimalOption,
  durationOption,
  type Flag,
  integerOption,
  keyValueOption,
  listOption,
  parsedOption,
  textOption,
} from "../parse/options.ts";
import { withOptions } from "../parse/tree.ts";
import { nonBlankItems } from "../parse/values.ts";
import { fileOption, textFileOption } from "../resource/long_values.ts";
import { referenceListOption, referenceOption } from "../resource/reference_flags.ts";

export function under(heading: string, options: readonly AnyOption[]): AnyOption[] {
  return options.map((option) => option.under(heading));
}

export interface SettingFlags {
  environment?: string;
  vaultId?: string[];
  /** Only `batch` and `eval` take several. */
  model?: string[];
  system?: string;
  systemFile?: string;
  metadata?: Record<string, string>;
}

function singleModelOption(): AnyOption {
  return parsedOption<string, string[]>(
    "--model <model>",
    "Use this model",
    (flag, text, given = []) => {
      if (new Set(nonBlankItems([...given, text])).size < 2) return [...given, text];
      throw new UsageError(`a run has one model, but ${flag} names several`, {
        hints: ["`ork eval` and `ork batch` compare models."],
      });
    },
  );
}

export function settingOptions(model: AnyOption = singleModelOption()): AnyOption[] {
  return under("For this run only", [
    referenceOption("--environment <environment>", {
      what: "Where to run",
      collection: ENVIRONMENTS,
    }),
    referenceListOption("--vault-id <vault>", { what: "A vault to use", collection: VAULTS }),
    model,
    textOption("--system <text>", "Use this system prompt"),
    textFileOption("--system-file <path>"),
    keyValueOption("--metadata <key=value>", "Set a metadata key"),
  ]);
}

export interface MountFlags {
  file?: string[];
  dir?: string[];
  repo?: string[];
  repoTokenFile?: string;
  memory?: string[];
}

export function mountOptions(): AnyOption[] {
  return under("What to work on", [
    completedWith(listOption("--file <path[:mount]>", "Upload a file and mount it"), "files"),
    completedWith(
      listOption("--dir <path[:mount]>", "Upload a folder, less what Git ignores"),
      "files",
    ),
    listOption("--repo <url[#ref]>", "Check out a repository, at a branch or a tag"),
    fileOption(
      "--repo-token-file <path>",
      "Its token; for github.com, GITHUB_TOKEN or GH_TOKEN will do",
    ),
    completedWith(
      listOption("--memory <store[:ro]>", "Mount a memory store; :ro makes it read-only"),
      MEMORY_STORES,
    ),
  ]);
}

export interface HandlerFlags {
  tool?: string[];
  tools?: string;
  mcpConfig?: string;
  toolTimeout?: number;
}

export interface ToolFlags extends HandlerFlags {
  approve?: string[];
  deny?: string[];
}

/** Whether the flags say how to answer any call. */
export function givesAnswers({ approve, deny, tool, tools, mcpConfig }: ToolFlags): boolean {
  return (approve ?? deny ?? tool ?? tools ?? mcpConfig) !== undefined;
}

export const DEFAULT_TOOL_TIMEOUT_MS = 120_000;

export function toolOptions(): AnyOption[] {
  return under("Tools", [
    listOption("--approve <tool>", "Allow calls of this tool; * is any text").acceptsStar(),
    listOption("--deny <tool>", "Never let this tool run; beats --approve").acceptsStar(),
    ...handlerOptions(),
  ]);
}

export function handlerOptions(): AnyOption[] {
  return under("Tools", [
    listOption("--tool <name=command>", "Answer a custom tool with a command on this machine"),
    fileOption(
      "--tools <path>",
      "Add the custom tools of a YAML or JSON file, with their commands",
    ),
    fileOption("--mcp-config <path>", "Add the tools of the MCP servers in this file; each asks"),
    durationOption(
      "--tool-timeout <duration>",
      `Limit on each such call; 0 for none (default: ${DEFAULT_TOOL_TIMEOUT_MS / 60_000}m)`,
    ),
  ]);
}

export interface LimitFlags {
  maxCost?: number;
  maxTokens?: number;
}

const LIMITS_AND_GOALS = "Limits and goals";

export function limitOptions(): AnyOption[] {
  return under(LIMITS_AND_GOALS, [
    decimalOption("--max-cost <usd>", "Have the engine stop the run at this cost"),
    integerOption("--max-tokens <n>", "Have the engine stop the run at this many tokens", {
      min: 1,
    }),
  ]);
}

export interface GoalFlags {
  rubric?: string;
  maxIterations?: number;
  outputSchema?: string;
}

export const DEFAULT_ITERATIONS = 3;

export function goalOptions(): AnyOption[] {
  return under(LIMITS_AND_GOALS, [
    fileOption("--rubric <path>", "Have the work judged by this text, and revised until it passes"),
    integerOption(
      "--max-iterations <n>",
      `Turns that the rubric allows (default: ${DEFAULT_ITERATIONS})`,
      { min: 1, max: 20 },
    ),
    fileOption("--output-schema <path>", "Ask for JSON that matches this JSON Schema"),
  ]);
}

export type SetupFlags = SettingFlags & MountFlags & ToolFlags & LimitFlags & GoalFlags;

export interface OpeningFlags extends SetupFlags {
  session?: string;
  continue?: boolean;
  key?: Record<string, string>;
  title?: string;
  full?: boolean;
}

export function withOpening(chain: Command): Command<[string | undefined, string[]], OpeningFlags> {
  return withOptions(chain, [
    ...under("Which run", [
      completedWith(textOption("--session <id>", "Continue this run"), SESSIONS),
      booleanOption("--continue", "Continue your latest run of the agent from this folder"),
      keyValueOption("--key <key=value>", "Continue the run with this metadata, or start it"),
      textOption("--title <title>", "Title of a new run (default: the start of the prompt)"),
    ]),
    ...mountOptions(),
    ...settingOptions(),
    ...toolOptions(),
    ...limitOptions(),
    fullOption(),
  ])
    .addArgument(
      completedWith(
        new Argument("[agent]", "Name or id of the agent, with any @VERSION, or a manifest"),
        AGENTS,
      ),
    )
    .argument("[prompt...]", "What to ask; the word - stands for stdin");
}

export function fullOption(): Flag<"--full", boolean> {
  return booleanOption("--full", "Show tools' input and output whole");
}

export function timeoutOption(): Flag<"--timeout <duration>", number> {
  return durationOption("--timeout <duration>", "Stop waiting and exit 1; the run continues");
}
