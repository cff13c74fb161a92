import type { Clock } from "./clock.ts";
import type { RunProcess } from "./subprocess.ts";
import type { Interrupts } from "./interrupts.ts";

/** Everything that a command knows of the world, so that a test can supply all of it. */
export interface Context {
  /** An empty variable counts as unset. */
  env(name: string): string | undefined;
  /** Relative paths resolve against this. */
  cwd(): string;
  os: typeof Deno.build.os;
  stdin: InputStream;
  stdout: OutputStream;
  stderr: OutputStream;
  clock: Clock;
  fetch: typeof fetch;
  prompts: Prompter;
  run: RunProcess;
  interrupts: Interrupts;
}

export interface InputStream {
  isTerminal: boolean;
  /** Whether it is a pipe or a file that has content, or may yet get some. It reads nothing. */
  hasInput(): boolean;
  open(): AsyncIterable<Uint8Array>;
}

export interface OutputStream {
  isTerminal: boolean;
  columns(): number;
  rows(): number;
  /** Resolves once all is written, so awaiting it holds a fast producer to a slow reader's pace. */
  write(content: string | Uint8Array): Promise<void>;
}

export interface Choice<T> {
  value: T;
  label: string;
  /** Shown beside the label, and searched with it. */
  detail?: string;
}

export interface Question {
  message: string;
  /** Withdraws the question, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** One of a few fixed answers. Typing its word, or the start of it, selects it. */
export interface Option<T> {
  value: T;
  /** In lower case. No two words of a question start with the same letter. */
  word: string;
  label: string;
}

export interface Completion {
  /** The whole message, once this is taken. */
  text: string;
  label: string;
  detail?: string;
}

export interface Composition extends Question {
  /** Newest first. */
  history: readonly string[];
  complete?: (text: string) => readonly Completion[];
}

export interface TypingListener {
  /** The text that the next `compose` will start with, as it would be shown. */
  typed(text: string): void;

  interrupted(key: "ctrl-c" | "escape"): void;

  /** Ctrl-Z. Clear what is being drawn, then call `stop`, which returns after `fg`. */
  suspending(stop: () => void): void;
}

/** A view that has the whole terminal to itself. */
export interface FullScreen<T> {
  signal?: AbortSignal | undefined;
  /** Called after each key and several times a second. The lines must fit. */
  lines(size: { width: number; height: number }): readonly string[];
  /** Gets a typed character, or a name such as `enter` or `up`. A result closes the view. */
  press(key: string): T | undefined;
}

/**
 * Questions drawn on stderr. Esc and Ctrl-C throw `InterruptedError`. Keys pressed before a
 * question is on the screen never answer it.
 */
export interface Prompter {
  /** A list that typing filters. */
  pick<T>(question: Question & { choices: readonly Choice<T>[] }): Promise<T>;
  /** Has no default, and takes neither a paste nor part of a sentence for an answer. */
  choose<T>(question: Question & { options: readonly Option<T>[] }): Promise<T>;
  /** `choose` between yes and no. */
  confirm(question: Question): Promise<boolean>;
  text(question: Question): Promise<string>;
  secret(question: Question): Promise<string>;
  /** A message of one or more lines. `message` is the mark that stands before it. */
  compose(question: Composition): Promise<string>;
  /** Shows a view until a key closes it, and then restores the screen. Esc goes to the view. */
  fullScreen<T>(view: FullScreen<T>): Promise<T>;
  /** Until the result is called, what is typed between questions is kept for `compose`. */
  keepTyping(listener: TypingListener): Promise<() => void>;
}
