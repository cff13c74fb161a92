// From the tool flags of `runs watch` to a worker, and the lines that it logs.
import { AGENTS, TRIGGERS } from "../../api/collections.ts";
import { UsageError } from "../../base/errors.ts";
import {
  type Answer,
  hasStatusIn,
  isRefusal,
  loadWatch,
  type Runs,
  type TurnSettings,
  type WorkerOptions,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { nonBlank } from "../parse/values.ts";
import type { FilterFlags } from "../runs/filters.ts";
import { givesAnswers, type ToolFlags } from "../runs/options.ts";
import { readTools } from "../runs/tools.ts";
import { howToAnswer } from "../transcript/commands.ts";
import { squeeze } from "../transcript/format.ts";
import { logLine } from "./log_line.ts";

/** `undefined` for a watch that answers nothing. It starts the servers of `--mcp-config`. */
export async function readWorker(
  cli: Cli,
  flags: FilterFlags & ToolFlags,
): Promise<TurnSettings | undefined> {
  const isWorker = givesAnswers(flags);
  if (isWorker && !(nonBlank(flags.agent) ?? nonBlank(flags.trigger) ?? flags.metadata)) {
    throw new UsageError("a worker needs --agent, --trigger or --metadata", {
      hints: ["Without one it would answer the calls of every run in the workspace."],
    });
  }
  if (isWorker && !hasStatusIn({ status: "waiting" }, flags.status)) {
    throw new UsageError("--status leaves out the waiting runs, which a worker answers");
  }
  const settings = await readTools(cli, flags);
  return isWorker ? settings : undefined;
}

export async function checkWorkerFlags(
  { names }: Cli,
  runs: Runs,
  { settings, flags }: { settings: TurnSettings; flags: FilterFlags },
): Promise<void> {
  const [agent, trigger] = [nonBlank(flags.agent), nonBlank(flags.trigger)];
  // A trigger keeps to one version of its agent.
  const fired = trigger && (await names.rows(TRIGGERS)).map(TRIGGERS.read)
    .find(({ id, name }) => id === trigger || name === trigger)?.agent;
  const named = agent ? { id: await names.idOf(AGENTS, agent), version: undefined } : undefined;
  await (await loadWatch()).checkWorker(runs, settings, fired || named);
}

/** The input and the result stay out of the log, since either may be private. */
export function workerLog(cli: Cli): Pick<WorkerOptions, "onAnswer" | "onLeft"> {
  const { messages } = cli;
  return {
    onAnswer: (session, { id, name }, answer) =>
      messages.note(logLine(cli, [session.id, squeeze(name) || "?", outcomeOf(answer), id])),
    onLeft: (session, call) =>
      messages.note(
        [logLine(cli, [session.id, "left waiting"]), ...howToAnswer(cli, session, call)].join(
          "\n  ",
        ),
      ),
  };
}

function outcomeOf(answer: Answer): string {
  if ("result" in answer) return answer.isError ? "failed" : "answered";
  return isRefusal(answer) ? "denied" : "approved";
}
