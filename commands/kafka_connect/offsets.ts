import type { ApiRequest } from "../../lib/api/client.ts";
import { kafkaRequests } from "../../lib/api/hosted.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { isConfirmed } from "../../lib/cli/confirm.ts";
import { booleanOption, int64Option, textOption } from "../../lib/cli/parse/options.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { nonBlank } from "../../lib/cli/parse/values.ts";
import { quote, UsageError } from "../../lib/base/errors.ts";
import type { Json } from "../../lib/base/json.ts";
import { listWords } from "../../lib/base/text.ts";
import { perform, requireHosted } from "../../lib/cli/hosted/actions.ts";
import { readJsonFlag } from "../../lib/cli/hosted/input.ts";
import { jsonOption } from "../../lib/cli/resource/long_values.ts";
import { connectorCommand } from "./connector_command.ts";

const DETAILS = "Kafka Connect allows this only while the connector is stopped. " +
  "Without --force, ork asks first, and takes the answer from stdin when that is not a terminal.";

export function patchOffsets(cli: Cli): AnyCommand {
  return connectorCommand("patch offsets", {
    effect: "destroys",
    summary: "Set the offset of one partition",
    details: `A sink takes the three --kafka flags, and a source both --source flags. ${DETAILS}`,
    examples: [
      "ork kafka-connect patch offsets ledger --kafka-topic raw --kafka-partition 0 --kafka-offset 0",
      `ork kafka-connect patch offsets cdc --source-partition '{"table":"stock"}' --source-offset null`,
    ],
  })
    .addOption(textOption("--kafka-topic <topic>", "Topic that a sink reads"))
    .addOption(int64Option("--kafka-partition <n>", "Partition of that topic"))
    .addOption(int64Option("--kafka-offset <n>", "Offset to read next"))
    .addOption(jsonOption("--source-partition <json>", "A source's partition"))
    .addOption(jsonOption("--source-offset <json>", "Its offset, or null to reset it"))
    .addOption(booleanOption("--force", "Do not ask"))
    .action(async (name, flags) => {
      await performIfConfirmed(cli, {
        request: kafkaRequests.patchOffsets(name, await offsetEntry(cli, flags)),
        force: flags.force,
        action: `change the offsets of connector ${quote(name)}`,
        done: `Changed the offsets of connector ${quote(name)}.`,
      });
    });
}

export function deleteOffsets(cli: Cli): AnyCommand {
  const summary = "Delete all of a connector's offsets, so that it starts over";
  return connectorCommand("delete offsets", { effect: "destroys", summary, details: DETAILS })
    .addOption(booleanOption("--force", "Do not ask"))
    .action((name, { force }) =>
      performIfConfirmed(cli, {
        request: kafkaRequests.deleteOffsets(name),
        force,
        action: `delete all the offsets of connector ${quote(name)}`,
        done: `Deleted the offsets of connector ${quote(name)}.`,
      })
    );
}

interface OffsetFlags {
  kafkaTopic?: string;
  kafkaPartition?: Json;
  kafkaOffset?: Json;
  sourcePartition?: string;
  sourceOffset?: string;
}

async function offsetEntry(
  cli: Cli,
  flags: OffsetFlags,
): Promise<{ partition: Json; offset: Json }> {
  const topic = nonBlank(flags.kafkaTopic);
  const sink = {
    "--kafka-topic": topic,
    "--kafka-partition": flags.kafkaPartition,
    "--kafka-offset": flags.kafkaOffset,
  };
  const source = {
    "--source-partition": nonBlank(flags.sourcePartition),
    "--source-offset": nonBlank(flags.sourceOffset),
  };
  const names = (set: object): string => listWords(Object.keys(set), "and");
  const [used, other] = [sink, source]
    .filter((set) => Object.values(set).some((value) => value !== undefined));
  if (!used || other) {
    throw new UsageError(`give either ${names(sink)} for a sink, or ${names(source)} for a source`);
  }
  if (Object.values(used).includes(undefined)) {
    throw new UsageError(`${names(used)} must be given together`);
  }
  if (used === sink) {
    return {
      partition: { kafka_topic: topic, kafka_partition: flags.kafkaPartition },
      offset: { kafka_offset: flags.kafkaOffset },
    };
  }
  const read = async (flag: keyof typeof source): Promise<Json> =>
    await readJsonFlag(cli, { flag, given: source[flag] ?? "", shape: "object" }) ?? null;
  return { partition: await read("--source-partition"), offset: await read("--source-offset") };
}

interface GuardedWrite {
  request: ApiRequest;
  force: boolean | undefined;
  action: string;
  done: string;
}

async function performIfConfirmed(cli: Cli, write: GuardedWrite): Promise<void> {
  if (!write.force) {
    // Nobody should be asked about something that this server cannot do.
    await requireHosted(cli);
    if (!await isConfirmed(cli, { action: write.action, acceptsStdin: true })) {
      return await cli.messages.note("Cancelled; the offsets are unchanged.");
    }
  }
  await perform(cli, write);
}
