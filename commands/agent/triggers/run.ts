import { itemPath, TRIGGERS } from "../../../lib/api/collections.ts";
import { quote } from "../../../lib/base/errors.ts";
import type { Cli } from "../../../lib/cli/cli.ts";
import type { AnyCommand } from "../../../lib/cli/parse/command.ts";
import { command, withOptions } from "../../../lib/cli/parse/tree.ts";
import { referenceArgument } from "../../../lib/cli/resource/resource.ts";
import {
  checkDeliveryFlags,
  deliver,
  type DeliveryFlags,
  deliveryOptions,
} from "../../../lib/cli/runs/delivery.ts";
import { runsFor } from "../../../lib/cli/runs/connect.ts";
import { type ToolFlags, toolOptions } from "../../../lib/cli/runs/options.ts";
import { readTools } from "../../../lib/cli/runs/tools.ts";
import { Destination } from "../../../lib/cli/runs/destination.ts";
import { firingOf } from "../../../lib/runs/mod.ts";

export default function run(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Start the run that a trigger would, and follow it",
    effect: "writes",
    details:
      "It has the trigger's agent version, environment, vaults, metadata, title and payload. " +
      "The trigger itself does not fire, so its schedule and its own history stay as they are.",
    examples: ["ork agent triggers run digest", "ork agent triggers run digest --detach"],
    prints: ["text", "json", "ndjson"],
  }).addArgument(referenceArgument(TRIGGERS));
  return withOptions(chain, [...toolOptions(), ...deliveryOptions()])
    .action(async (reference, flags: ToolFlags & DeliveryFlags) => {
      await checkDeliveryFlags(cli, flags);
      const tools = await readTools(cli, flags);
      const runs = await runsFor(cli);
      const path = itemPath(TRIGGERS, await cli.names.idOf(TRIGGERS, reference));
      const trigger = TRIGGERS.read(
        await runs.api.json({ path, action: `get trigger ${quote(reference)}` }),
      );
      const { settings, title, prompt } = firingOf(trigger);
      const options = { settings: { ...settings, ...tools }, goals: {}, mounts: undefined, title };
      const destination = await new Destination(cli, runs, options).prepare();
      await deliver(cli, { destination, prompt, goals: {} }, flags);
    });
}
