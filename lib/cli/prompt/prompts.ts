import { UsageError } from "../../base/errors.ts";
import type {
  Choice,
  Composition,
  Context,
  Option,
  Prompter,
  Question,
  TypingListener,
} from "../../system/context.ts";
import { Chooser } from "./choose.ts";
import { Composer } from "./compose.ts";
import { Dialog, type Widget } from "./dialog.ts";
import { Draft } from "./draft.ts";
import { showFullScreen } from "./full_screen.ts";
import { Keyboard } from "./keyboard.ts";
import { LineInput } from "./line.ts";
import { Picker } from "./pick.ts";
import { systemTty, type Tty } from "./tty.ts";

const YES_OR_NO: readonly Option<boolean>[] = [
  { value: true, word: "yes", label: "Yes" },
  { value: false, word: "no", label: "No" },
];

export function terminalPrompter(context: Context, tty: Tty = systemTty(context)): Prompter {
  const keyboard = new Keyboard(tty, context.clock);

  async function open<T>(question: Question, use: (dialog: Dialog) => Promise<T>): Promise<T> {
    const signals = [context.interrupts.signal, ...question.signal ? [question.signal] : []];
    const signal = AbortSignal.any(signals);
    signal.throwIfAborted();
    return await keyboard.during(() => use(new Dialog(context, keyboard, signal)));
  }

  function ask<T>(question: Question, widget: () => Widget<T>): Promise<T> {
    return open(question, async (dialog) => {
      await dialog.settle();
      return await dialog.ask(widget());
    });
  }

  async function choose<T>(question: Question & { options: readonly Option<T>[] }): Promise<T> {
    const { message, options } = question;
    return (await ask(question, () => new Chooser(message, options, keyboard))).value;
  }

  return {
    async pick<T>(question: Question & { choices: readonly Choice<T>[] }): Promise<T> {
      const { message, choices } = question;
      if (choices.length === 0) throw new UsageError("there is nothing to choose from");
      return (await ask(question, () => new Picker(message, choices))).value;
    },
    choose,
    confirm: (question) => choose({ ...question, options: YES_OR_NO }),
    text: (question) => ask(question, () => new LineInput(question.message, { secret: false })),
    secret: (question) => ask(question, () => new LineInput(question.message, { secret: true })),
    compose: (question: Composition) =>
      open(question, (dialog) => {
        const draft = keyboard.typedAhead;
        keyboard.typedAhead = new Draft();
        return dialog.ask(new Composer({ ...question, draft, edit: (text) => dialog.edit(text) }));
      }),
    fullScreen: (view) => keyboard.during(() => showFullScreen(context, keyboard, view)),
    keepTyping(listener: TypingListener): Promise<() => void> {
      keyboard.listener = listener;
      const release = keyboard.hold();
      return Promise.resolve(() => {
        keyboard.listener = undefined;
        release();
      });
    },
  };
}
