import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { listOption } from "../../lib/cli/parse/options.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { filterOptions } from "../../lib/cli/runs/filters.ts";
import { toolOptions } from "../../lib/cli/runs/options.ts";
import { type WatchFlags, watchRuns } from "../../lib/cli/watch/watch.ts";
import { listWords } from "../../lib/base/text.ts";
import { WATCH_STATUSES } from "../../lib/runs/mod.ts";

const DETAILS = `A terminal gets a live list of the runs that wait, work or have failed. A pipe \
gets a JSON line for each run that is unfinished, and then for each change of status. It runs \
until it is stopped.

--on gives that line to a command on stdin, once for each change, even across restarts. Its \
statuses are ${listWords(WATCH_STATUSES, "and")}.

With any of the tool flags it is a worker, which answers the calls of every run that matches, and \
logs a line for each. It then needs --agent, --trigger or --metadata. Run one for each agent.`;

export default function watch(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Watch many runs, announce their changes, or answer their calls",
    effect: "writes",
    details: DETAILS,
    examples: [
      "ork runs watch",
      "ork runs watch --agent support --on waiting,error=./notify.sh",
      "ork runs watch --agent support --tools tools.yaml --approve '*'",
    ],
    prints: ["text", "json", "ndjson"],
  });
  return withOptions(chain, [
    ...filterOptions(),
    listOption("--on <status=command>", "Run a command when a run gets one of these statuses"),
    ...toolOptions(),
  ]).action((flags: WatchFlags) => watchRuns(cli, flags));
}
