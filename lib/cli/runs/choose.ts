// What a terminal may pick when the command line leaves it out.
import { SESSIONS } from "../../api/collections.ts";
import { checkedReference } from "../../api/names.ts";
import { UsageError } from "../../base/errors.ts";
import { listRuns, summaryOf } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { Argument } from "../parse/argument.ts";
import { completedWith } from "../parse/options.ts";
import { formatTime } from "../transcript/format.ts";
import { mayPrompt, runsFor } from "./connect.ts";

export const DEFAULT_RUN_COUNT = 10;
export const NO_RUNS = "No runs. Start one with: ork run <agent> <prompt>";

export function runArgument(): Argument<"[id]"> {
  return completedWith(
    new Argument("[id]", "Id of the run; a terminal offers the latest"),
    SESSIONS,
  );
}

/** The id that was given, or the one that the user picks among the latest with this `status`. */
export async function chooseRun(
  cli: Cli,
  given: string | undefined,
  { status }: { status?: "running" | "waiting" } = {},
): Promise<string> {
  if (given !== undefined) return checkedReference(given);
  if (!mayPrompt(cli)) {
    throw new UsageError("the id of a run is required", { hints: ["`ork runs list` shows them."] });
  }
  const choices = [];
  for await (
    const { runs } of listRuns(await runsFor(cli), { status, limit: DEFAULT_RUN_COUNT })
  ) {
    choices.push(
      ...runs.map(summaryOf).map(({ id, subTask, status, waitingFor, startedAt }) => ({
        value: id,
        label: id,
        detail: [
          subTask.profile,
          waitingFor ? "waiting" : status,
          formatTime(startedAt),
          subTask.title,
        ]
          .filter(Boolean).join(cli.messages.style.unicode ? " · " : " - "),
      })),
    );
    // Looking through every run for one that is under way could take minutes.
    if (status) break;
  }
  if (choices.length === 0) {
    throw status
      ? new UsageError(`none of the latest runs is ${status}`, {
        hints: ["Give the id of an older one."],
      })
      : new UsageError("there is no run to pick", { hints: [NO_RUNS] });
  }
  return await cli.context.prompts.pick({ message: "Which run?", choices });
}
