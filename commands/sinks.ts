import type { AnyCommand } from "../lib/cli/parser.ts";
import { group } from "../lib/cli/tree.ts";
import { SINK } from "../lib/hosted/sink.ts";
import { at } from "../lib/json.ts";
import { HOSTED_SECTION } from "./hosted/actions.ts";
import { catalogCommands } from "./hosted/catalog.ts";
import { inputsOf, workloadCommands } from "./hosted/workload_commands.ts";

export default function sinks(): AnyCommand {
  return group({
    summary: "Manage sinks, which carry topics to outside systems",
    section: HOSTED_SECTION,
    examples: ["ork sinks list"],
    subcommands: {
      ...workloadCommands({
        workload: SINK,
        sample: "audit",
        createExamples: [
          "ork sinks create --name audit --connection main -t s3 -i orders --sink-config @s3.json",
          "ork sinks create --sink-config-file audit.yaml --archive audit.nar",
        ],
        details: (config) => ({
          "Log Topic": at(config, "logTopic"),
          Archive: at(config, "archive"),
          Parallelism: at(config, "parallelism") ?? 0,
          "Inputs?": inputsOf(config),
        }),
        writtenKey: "numWrittenToSink",
      }),
      ...catalogCommands("sinks", "sinks"),
    },
  });
}
