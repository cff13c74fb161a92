import type { Cli } from "../lib/cli/cli.ts";
import type { AnyCommand } from "../lib/cli/parse/command.ts";
import { textOption } from "../lib/cli/parse/options.ts";
import { command } from "../lib/cli/parse/tree.ts";
import { atMostOneOf } from "../lib/cli/parse/values.ts";
import { open, type Opening } from "../lib/cli/runs/opening.ts";
import { withOpening } from "../lib/cli/runs/options.ts";
import { AnswerTranscript } from "../lib/cli/transcript/answer.ts";
import { requireOk, watchToEnd } from "../lib/cli/transcript/watch.ts";

const DETAILS = `On a terminal it is a conversation, in which /help lists the commands and keys. \
Ctrl-C interrupts a turn; between turns it leaves.

With a prompt or piped stdin it answers once, with only the answer on stdout.`;

export default function chat(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Talk with an agent",
    effect: "writes",
    details: DETAILS,
    section: "Run agents",
    examples: [
      "ork chat helper",
      "ork chat agents/triage.yaml",
      "ork chat --session ses_4D8N2VQ7KX1M5TRB9CZH",
      'ork chat helper "Explain this log:" - < build.log',
    ],
    prints: ["text", "json", "ndjson"],
  });
  return withOpening(chain)
    .addOption(textOption("--conversation <id>", "Same as --session").hideHelp())
    .action(async (agent, words, { conversation, ...flags }) => {
      atMostOneOf({ "--session": flags.session, "--conversation": conversation });
      const opening = await open(cli, agent === undefined ? [] : [agent, ...words], {
        ...flags,
        rejoin: true,
        ...conversation !== undefined && { session: conversation },
      });
      await talk(cli, opening).finally(opening.close);
    });
}

async function talk(cli: Cli, opening: Opening): Promise<void> {
  const { destination, prompt } = opening;
  if (prompt === undefined) {
    return await (await import("../lib/cli/chat/conversation.ts")).converse(cli, opening);
  }
  const run = await destination.send(prompt);
  await cli.messages.hint(`conversation ${run.id}`);
  const transcript = cli.output.forPeople
    ? new (await import("../lib/cli/transcript/live.ts")).LiveTranscript(cli, run, {
      chat: true,
      full: opening.full,
    })
    : new AnswerTranscript(cli, run.id);
  requireOk(await watchToEnd(cli, run, { transcript }));
}
