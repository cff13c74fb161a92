// `approve`, `deny` and `answer`.
import { OrkError, quote, UsageError } from "../../lib/base/errors.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand, Command } from "../../lib/cli/parse/command.ts";
import { booleanOption, listOption, textOption } from "../../lib/cli/parse/options.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { atMostOneOf, nonBlank } from "../../lib/cli/parse/values.ts";
import { chooseRun, runArgument } from "../../lib/cli/runs/choose.ts";
import { mayPrompt, runsFor } from "../../lib/cli/runs/connect.ts";
import { type HandlerFlags, handlerOptions } from "../../lib/cli/runs/options.ts";
import { readTools } from "../../lib/cli/runs/tools.ts";
import { handlerWords, howToAnswer, orkCommand } from "../../lib/cli/transcript/commands.ts";
import { squeeze } from "../../lib/cli/transcript/format.ts";
import { askForApproval, verbFor } from "../../lib/cli/transcript/questions.ts";
import {
  type Answer,
  type Answers,
  callRecord,
  checkAnswers,
  fits,
  handlerFor,
  type Handlers,
  isRefusal,
  type RunSession,
  type ToolCall,
} from "../../lib/runs/mod.ts";

interface CallFlags {
  call?: string[];
  all?: boolean;
}

function answerCommand(
  spec: { summary: string; details?: string; examples: string[] },
): Command<[string | undefined], CallFlags> {
  return command({ ...spec, effect: "writes", prints: true })
    .addArgument(runArgument())
    .addOption(listOption("--call <id>", "The call to answer, when several are waiting"))
    .addOption(booleanOption("--all", "Every call that is waiting for such an answer"));
}

export function approve(cli: Cli): AnyCommand {
  const chain = answerCommand({
    summary: "Let a waiting tool call run",
    details: "A tool on this machine needs the --mcp-config, --tools or --tool that provides it. " +
      "The call then runs here, and its result is sent.",
    examples: [
      "ork runs approve",
      "ork runs approve ses_4D8N2VQ7KX1M5TRB9CZH --all",
      "ork runs approve ses_4D8N2VQ7KX1M5TRB9CZH --mcp-config .mcp.json",
    ],
  }).addOption(booleanOption("--rerun", "Run a call whose outcome is unknown again"));
  return withOptions(chain, handlerOptions())
    .action(async (given, flags: CallFlags & HandlerFlags & { rerun?: boolean }) => {
      const { handlers } = await readTools(cli, flags);
      if (flags.rerun && !handlers) {
        throw new UsageError("--rerun needs --mcp-config, --tools or --tool");
      }
      await respond(cli, given, { ...flags, handlers, answer: { decision: "allow" } });
    });
}

export function deny(cli: Cli): AnyCommand {
  return answerCommand({
    summary: "Refuse a waiting tool call",
    details: "The agent is told, and the run goes on.",
    examples: ['ork runs deny ses_4D8N2VQ7KX1M5TRB9CZH --reason "Use the staging database"'],
  })
    .addOption(textOption("--reason <text>", "What to tell the agent"))
    .action((given, { reason, ...flags }) =>
      respond(cli, given, {
        ...flags,
        answer: { decision: "deny", reason: nonBlank(reason) },
      })
    );
}

export function answer(cli: Cli): AnyCommand {
  return answerCommand({
    summary: "Give a waiting custom tool its result",
    details: "With no result on the command line, piped stdin is read.",
    examples: [
      'ork runs answer ses_4D8N2VQ7KX1M5TRB9CZH "Ticket 812 is closed"',
      'ork runs answer ses_4D8N2VQ7KX1M5TRB9CZH --reason "The database is down"',
    ],
  })
    .argument("[result...]", "The result; - stands for stdin")
    .addOption(textOption("--text <text>", "The result, in place of the argument"))
    .addOption(textOption("--reason <text>", "Fail the call, with this as its error"))
    .action(async (given, words, { text, reason, ...flags }) => {
      const typed = words.length > 0 ? words.join(" ") : undefined;
      atMostOneOf({ "a result": typed, "--text": text, "--reason": reason });
      const result = reason ?? text ?? await resultFrom(cli, typed);
      await respond(cli, given, {
        ...flags,
        answer: { result, isError: reason !== undefined },
      });
    });
}

async function resultFrom({ input, context }: Cli, typed: string | undefined): Promise<string> {
  if (typed !== undefined && typed !== "-") return typed;
  const piped = typed || !context.stdin.isTerminal ? await input.text("-") : "";
  if (typed || piped) return piped.replace(/\n$/, "");
  throw new UsageError("a result is required", { hints: ["Give it after the id, or on stdin."] });
}

interface Response extends CallFlags {
  answer: Answer;
  /** An approval runs the calls that these can answer. */
  handlers?: Handlers | undefined;
  rerun?: boolean;
}

async function respond(
  cli: Cli,
  given: string | undefined,
  { answer, handlers, rerun = false, ...flags }: Response,
): Promise<void> {
  atMostOneOf({ "--call": flags.call, "--all": flags.all || undefined });
  const id = await chooseRun(cli, given, { status: "waiting" });
  const runs = await runsFor(cli);
  const { session, status, pending: waiting } = await runs.info(id);
  if (status !== "waiting") {
    const why = status === "running" ? "it is working" : `it has finished: ${status}`;
    throw new OrkError(`run ${id} is not waiting for an answer; ${why}`);
  }
  const pending = waiting.map((call): ToolCall =>
    handlerFor(handlers, call) ? { ...call, hold: "unapproved" } : call
  );
  const fitting = pending.filter((call) => fits(call, answer));
  // Whoever has just picked the run has not seen its call yet.
  const isClear = flags.all || fitting.length === 0 ||
    (fitting.length === 1 && given !== undefined);
  const answers = flags.call
    ? { calls: [...new Set(flags.call)].map((id) => callWithId(pending, id.trim())), answer }
    // With none that fits, the check says what the call needs instead.
    : isClear
    ? { calls: fitting.length > 0 ? fitting : pending, answer }
    : await askWhich(cli, session, { calls: fitting, answer });
  checkAnswers(session, answers);
  const local = answers.calls.filter(({ hold }) => hold && !isRefusal(answers.answer));
  const calls = answers.calls.filter((call) => !local.includes(call));
  if (calls.length > 0) await runs.answer(session, { ...answers, calls });
  for (const call of local) await runHere(cli, session, { call, handlers: handlers!, rerun });
  const done = verbFor(answers.answer);
  await cli.output.print({ id, calls: answers.calls.map(callRecord) }, {
    piped: "layout",
    layout: () => answers.calls.map((call) => ({ line: `${done} ${describe(call)}` })),
  });
  if (cli.output.forPeople) {
    await cli.messages.hint(
      `Follow it: ${orkCommand(cli, "runs", "tail", id, ...handlerWords(cli, local))}`,
    );
  }
}

async function runHere(
  cli: Cli,
  session: RunSession,
  { call, ...options }: { call: ToolCall; handlers: Handlers; rerun: boolean },
): Promise<void> {
  const outcome = await (await runsFor(cli)).runCall(session, call, options);
  if (outcome === "sent") return;
  if (outcome === "answered" || outcome === "refused") {
    const why = outcome === "answered" ? "has had another answer" : "has been denied";
    throw new OrkError(`the call ${call.id} ${why} meanwhile, so it was not run here`);
  }
  throw new OrkError(`the call ${call.id} was not run, and still waits`, {
    kind: "waiting",
    hints: howToAnswer(cli, session, { ...call, hold: outcome }),
  });
}

function callWithId(calls: readonly ToolCall[], id: string): ToolCall {
  const call = calls.find((pending) => pending.id === id);
  if (call) return call;
  throw new OrkError(`the run is not waiting on the call ${quote(id)}`, {
    kind: "not-found",
    hints: calls.map(({ id, name = "?" }) => `It waits on ${id} (${name}).`),
  });
}

async function askWhich(
  cli: Cli,
  session: RunSession,
  { calls, answer }: Answers,
): Promise<Answers> {
  if (!mayPrompt(cli)) {
    throw new UsageError(`${calls.length} calls are waiting; choose with --call, or pass --all`, {
      hints: calls.map((call) => `${call.id}  ${describe(call)}`),
    });
  }
  const approves = "decision" in answer && answer.decision === "allow";
  const choices = calls.map((value) => ({ value, label: describe(value) }));
  const call = approves && calls.length === 1
    ? calls[0]!
    : await cli.context.prompts.pick({ message: "Which call?", choices });
  if (!approves) return { calls: [call], answer };
  checkAnswers(session, { calls: [call], answer });
  // A row of the picker is cut short, and Enter alone takes it.
  return { calls: [call], answer: await askForApproval(cli, call) };
}

function describe({ name, input }: ToolCall): string {
  return `${squeeze(name) || "a tool call"} ${squeeze(input)}`.trimEnd();
}
