import type { Cli } from "../lib/cli/cli.ts";
import type { AnyCommand } from "../lib/cli/parse/command.ts";
import { command, withOptions } from "../lib/cli/parse/tree.ts";
import {
  checkDeliveryFlags,
  deliver,
  type DeliveryFlags,
  deliveryOptions,
} from "../lib/cli/runs/delivery.ts";
import { open } from "../lib/cli/runs/opening.ts";
import { goalOptions, type OpeningFlags, withOpening } from "../lib/cli/runs/options.ts";
import { checkedPrompt } from "../lib/runs/mod.ts";

const DETAILS = `With no prompt, piped stdin is read. With no --environment, the default one is \
used, or else the only one. With --session, the agent may be left out and only the new turn is shown.

It exits 0 if the run ends ok, 1 if not, and 7 if its rubric or schema is not met. When a tool \
needs an answer a terminal asks; a script that has none for it exits 5. Ctrl-C only detaches.`;

export default function run(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Start a run and follow it to its end",
    effect: "writes",
    details: DETAILS,
    section: "Run agents",
    examples: [
      'ork run fixer "Make the tests pass" --dir . --apply',
      'git diff | ork run reviewer "Review this change:" - --deny bash --final',
      'ork run triage@3 "Route ticket 812" --tool lookup=./lookup.sh --memory notes:ro',
      'ork run agents/triage.yaml "Route ticket 812"',
      'ork run writer "Draft the notes" --rubric rubric.md --max-cost 0.50',
      "ork run extractor - --output-schema invoice.json < mail.txt",
    ],
    prints: ["text", "json", "ndjson"],
  });
  return withOptions(withOpening(chain), [...goalOptions(), ...deliveryOptions()])
    .action(async (agent, words, flags: OpeningFlags & DeliveryFlags) => {
      await checkDeliveryFlags(cli, flags);
      const opening = await open(cli, agent === undefined ? [] : [agent, ...words], flags);
      try {
        const message = `What should ${opening.agentName} do?`;
        const prompt = opening.prompt ?? checkedPrompt(await cli.context.prompts.text({ message }));
        await deliver(cli, { ...opening, prompt }, flags);
      } finally {
        await opening.close();
      }
    });
}
