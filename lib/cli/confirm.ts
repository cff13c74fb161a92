// The question before an action that destroys something or changes many things.
import { quote, SilentExit, UsageError } from "../base/errors.ts";
import { safeLine } from "../base/text.ts";
import type { SavedContext } from "../config/format.ts";
import { abortable } from "../system/clock.ts";
import type { Invocation } from "./invocation.ts";
import { contextInUse } from "./connection/resolve.ts";

export interface Confirmation {
  /** Completes "this would ...": `delete 3 runs`. */
  action: string;
  /** What a bulk action will change, one line each. They are listed on stderr first. */
  items?: readonly string[];
  /** The context that is acted on, or `null` for none. By default, that of `cli.api()`. */
  context?: SavedContext | null | undefined;
  /** A name that has to be typed in place of "yes". */
  typedName?: string;
  /** Takes a script's answer from stdin, as the Go `ork` does. A protected context never does. */
  acceptsStdin?: boolean;
}

/**
 * Returns after `--yes` or a person's yes. A no exits 1, and with no terminal it is a usage error.
 * A command that destroys has `--yes` already; any other adds `yesOption()`.
 */
export async function confirm(cli: Invocation, confirmation: Confirmation): Promise<void> {
  if (await isConfirmed(cli, confirmation)) return;
  await cli.messages.note("Nothing was changed.");
  throw new SilentExit();
}

/** Like `confirm`, but only in a protected context, and not after an earlier yes. */
export async function confirmIfProtected(
  cli: Invocation,
  confirmation: Confirmation,
): Promise<void> {
  if (cli.confirmed) return;
  const context = await contextOf(cli, confirmation);
  if (context?.isProtected) await confirm(cli, { ...confirmation, context });
}

/** Like `confirm`, for a command that handles a no itself. */
export async function isConfirmed(cli: Invocation, confirmation: Confirmation): Promise<boolean> {
  const { items = [], typedName, acceptsStdin } = confirmation;
  const { messages, context: { prompts } } = cli;
  const context = await contextOf(cli, confirmation);
  const place = context?.isProtected ? ` in the protected context ${quote(context.name)}` : "";
  const action = safeLine(confirmation.action + place);
  const question = `${action.replace(/^./, (first) => first.toUpperCase())}?`;
  const list = items.map(safeLine);

  if (!cli.flags.yes && !cli.interactive) {
    if (acceptsStdin && !place) return cli.confirmed = await readAnswer(cli, question);
    const heading = `this would ${action}${list.length > 0 ? ":" : ""}`;
    throw new UsageError([heading, ...list].join("\n"), { hints: ["Add --yes to go ahead."] });
  }
  for (const line of list) await messages.note(`  ${line}`);
  if (cli.flags.yes) {
    if (place || list.length > 0) await messages.note(`About to ${action}.`);
    return cli.confirmed = true;
  }
  if (typedName === undefined) return cli.confirmed = await prompts.confirm({ message: question });
  await messages.note(question);
  const typed = await prompts.text({ message: `Type ${quote(typedName)} to confirm` });
  return cli.confirmed = typed.trim().normalize() === typedName.normalize();
}

async function contextOf(cli: Invocation, { context }: Confirmation): Promise<SavedContext | null> {
  return context === undefined ? await contextInUse(cli) ?? null : context;
}

async function readAnswer(cli: Invocation, question: string): Promise<boolean> {
  const unanswered = (why: string): UsageError =>
    new UsageError(`no answer could be read, so nothing was changed: ${why}`, {
      hints: ["Add --force to go ahead without the question."],
    });
  const stdin = await cli.input.upload("-").catch(() => {
    throw unanswered("stdin was used for a flag's value");
  });
  await cli.messages.note(`${question} [y/N]`);
  const answer = await abortable(firstLine(stdin.open()), cli.signal);
  if (answer === undefined) throw unanswered("stdin has ended");
  return /^y(es)?$/i.test(answer.trim());
}

// Whatever is longer than this is not "yes", so the rest of the line need not be awaited.
const LONGEST_ANSWER = 1024;

async function firstLine(chunks: AsyncIterable<Uint8Array>): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of chunks) {
    text += decoder.decode(chunk, { stream: true });
    if (text.includes("\n") || text.length > LONGEST_ANSWER) break;
  }
  return text === "" ? undefined : text.split("\n", 1)[0];
}
