import { hasStatus } from "../../../../lib/api/errors.ts";
import {
  customToolResultEvent,
  DECISIONS,
  interruptEvent,
  messageEvent,
  outcomeEvent,
  sendEvents,
  toolConfirmationEvent,
} from "../../../../lib/api/events.ts";
import type { Cli } from "../../../../lib/cli/cli.ts";
import {
  booleanOption,
  enumOption,
  type Flag,
  integerOption,
  textOption,
} from "../../../../lib/cli/parse/options.ts";
import type { AnyCommand, Command } from "../../../../lib/cli/parse/parser.ts";
import type { CommandSpec } from "../../../../lib/cli/parse/command.ts";
import { nonBlank, parseChoice, requireText } from "../../../../lib/cli/parse/values.ts";
import type { Json } from "../../../../lib/base/json.ts";
import { adviceOn, withAdvice } from "../../../../lib/cli/resource/advice.ts";
import {
  jsonListOption,
  textFileOption,
  textOrFile,
} from "../../../../lib/cli/resource/long_values.ts";
import { example, parentIds, resourceCommand } from "../../../../lib/cli/resource/resource.ts";
import { EVENT } from "./resource.ts";

/** `examples` are the words after `send`. */
function sendCommand({ examples, ...spec }: CommandSpec & { examples: string[] }): Command {
  return resourceCommand(EVENT, {
    effect: "writes",
    ...spec,
    examples: examples.map((words) => example(EVENT, `send ${words}`)),
  });
}

async function deliver(cli: Cli, flags: object, events: Json[]): Promise<void> {
  const [session = ""] = await parentIds(cli, EVENT, flags);
  const echo = await sendEvents(await cli.api(), { session, events });
  await cli.output.printCreated(echo, EVENT.view);
}

function systemOption(): Flag<"--system <text>", string> {
  return textOption("--system <text>", "Add a system message, which holds for later turns too");
}

/** The engine takes a system message only straight after a message or a tool's result. */
async function systemMessage(
  cli: Cli,
  { system, systemFile }: { system?: string; systemFile?: string },
): Promise<Json[]> {
  const given = await textOrFile(cli, { flag: "--system", text: system, file: systemFile });
  if (given === undefined) return [];
  const text = requireText("--system or --system-file", given);
  return [{ ...messageEvent(text), type: "system.message" }];
}

export default function send(cli: Cli): AnyCommand {
  return sendCommand({
    summary: "Send events to a session",
    details:
      "The engine stores the events and answers at once. `ork runs tail` shows what follows.",
    examples: [`message --text "Hello"`, "--event-json @event.json"],
    subcommands: {
      "message": message,
      "interrupt": interrupt,
      "tool-confirmation": toolConfirmation,
      "custom-tool-result": customToolResult,
      "outcome": outcome,
    },
  })
    .addOption(jsonListOption("--event-json <json>", "An event").makeOptionMandatory())
    .action(async (flags) => {
      await deliver(cli, flags, await cli.input.objectsFlag("--event-json", flags.eventJson) ?? []);
    });
}

function message(cli: Cli): AnyCommand {
  return sendCommand({
    summary: "Send a message, which starts a turn",
    examples: [
      `message --text "Check the totals"`,
      "message --text-file question.md",
      `message --text "And in March?" --system "From now on, answer in French."`,
    ],
  })
    .option("--text <text>", "The message")
    .addOption(textFileOption("--text-file <path>"))
    .addOption(systemOption())
    .addOption(textFileOption("--system-file <path>"))
    .action(async (flags) => {
      const text = await textOrFile(cli, {
        flag: "--text",
        text: flags.text,
        file: flags.textFile,
        onInvalidBytes: (warning) => cli.messages.warn(warning),
      });
      const event = messageEvent(requireText("--text or --text-file", text));
      await deliver(cli, flags, [event, ...await systemMessage(cli, flags)]);
    });
}

function interrupt(cli: Cli): AnyCommand {
  return sendCommand({
    summary: "Ask the agent to stop",
    details: "The engine may finish the current turn first.",
    examples: ["interrupt"],
  })
    .option("--thread <thread>", "Interrupt only this thread")
    .action(async (flags) => {
      const thread = flags.thread === undefined ? undefined : requireText("--thread", flags.thread);
      await deliver(cli, flags, [interruptEvent(thread)]);
    });
}

function toolConfirmation(cli: Cli): AnyCommand {
  const decisions = { choices: DECISIONS, anyCase: true };
  return sendCommand({
    summary: "Allow or deny a tool call that waits for approval",
    examples: ["tool-confirmation --tool-use-id evt_52e0 --decision allow"],
  })
    .requiredOption("--tool-use-id <id>", "Id of the event that made the call")
    .addOption(enumOption("--decision <decision>", "The answer", decisions).makeOptionMandatory())
    .option("--deny-message <text>", "Tell the agent why it was denied")
    .action(async (flags) => {
      const decision = parseChoice("--decision", flags.decision, decisions);
      const denyMessage = nonBlank(flags.denyMessage);
      const id = requireText("--tool-use-id", flags.toolUseId);
      await withAdvice(
        deliver(cli, flags, [toolConfirmationEvent(id, { decision, denyMessage })]),
        denyMessage && decision === "allow"
          ? adviceOn(400, "--deny-message goes only with --decision deny.")
          : undefined,
      );
    });
}

function customToolResult(cli: Cli): AnyCommand {
  return sendCommand({
    summary: "Answer a call to a custom tool",
    examples: [`custom-tool-result --tool-use-id evt_52e0 --text "3 open orders"`],
  })
    .requiredOption("--tool-use-id <id>", "Id of the agent.custom_tool_use event")
    .option("--text <text>", "What the tool returned")
    .addOption(textFileOption("--text-file <path>"))
    .addOption(booleanOption("--is-error", "Report that the tool failed"))
    .addOption(systemOption())
    .addOption(textFileOption("--system-file <path>"))
    .action(async (flags) => {
      const id = requireText("--tool-use-id", flags.toolUseId);
      const text = await textOrFile(cli, {
        flag: "--text",
        text: flags.text,
        file: flags.textFile,
      });
      const event = customToolResultEvent(id, { text, isError: flags.isError });
      await deliver(cli, flags, [event, ...await systemMessage(cli, flags)]);
    });
}

function outcome(cli: Cli): AnyCommand {
  return sendCommand({
    summary: "Set a goal, and a rubric to judge the agent's work by",
    examples: [`outcome --description "Balance the books" --rubric-file rubric.md`],
  })
    .requiredOption("--description <text>", "The goal")
    .option("--rubric <text>", "How to judge the work")
    .addOption(textFileOption("--rubric-file <path>"))
    .addOption(
      integerOption("--max-iterations <n>", "Most evaluations, up to 20", { min: 1, max: 20 })
        .default(3),
    )
    .action(async (flags) => {
      const description = requireText("--description", flags.description);
      const content = requireText(
        "--rubric or --rubric-file",
        await textOrFile(cli, { flag: "--rubric", text: flags.rubric, file: flags.rubricFile }),
      );
      const { maxIterations } = flags;
      const sendWith = (rubric: Json): Promise<void> =>
        deliver(cli, flags, [outcomeEvent(description, { rubric, maxIterations })]);
      // The Go `ork` sends a string, which the open-source engine refuses without storing anything.
      await sendWith(content).catch((error: unknown) => {
        if (!hasStatus(error, 400)) throw error;
        return sendWith({ type: "text", content });
      });
    });
}
