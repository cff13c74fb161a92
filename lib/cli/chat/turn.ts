// One turn of a chat, with the keys that are pressed during it.
import { InterruptedError } from "../../base/errors.ts";
import type { Run, RunResult } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { type LiveOptions, LiveTranscript } from "../transcript/live.ts";
import { terminalAnswerer } from "../transcript/questions.ts";
import { watchRun } from "../transcript/watch.ts";

export interface TurnOptions extends Pick<LiveOptions, "full" | "rejoined"> {
  run: Run;
  /** The tools that the user has allowed for the rest of the run. */
  allowed: Set<string | undefined>;
}

export class Turn {
  readonly transcript: LiveTranscript;
  readonly #cli: Cli;
  readonly #options: TurnOptions;
  readonly #stop = new AbortController();
  #interruption: Promise<void> | undefined;

  constructor(cli: Cli, options: TurnOptions) {
    this.#cli = cli;
    this.#options = options;
    this.transcript = new LiveTranscript(cli, options.run, {
      ...options,
      chat: true,
      keyHint: "Esc interrupts",
    });
  }

  /** The first time, asks the engine to stop. The second, stops waiting for it to do so. */
  interrupt(): void {
    if (this.#interruption) return this.#stop.abort(new InterruptedError());
    this.#interruption = this.#options.run.interrupt();
    this.#interruption.catch((error: unknown) => this.#stop.abort(error));
    void this.transcript.note(
      "Interrupting. The engine may finish this turn first; Ctrl-C again stops waiting.",
    );
  }

  /** Takes the status line off the screen while `stop` gives the terminal to the shell. */
  suspend(stop: () => void): void {
    this.transcript.aside(() => Promise.resolve(stop()))
      .catch((error: unknown) => this.#stop.abort(error));
  }

  /** Gives no result if the user stopped waiting for it. */
  async follow(): Promise<RunResult | undefined> {
    const cli = this.#cli;
    const { transcript } = this;
    const { run, allowed } = this.#options;
    const ask = terminalAnswerer(cli, transcript, allowed);
    try {
      return await watchRun(cli, run, { transcript, ask, signal: this.#stop.signal });
    } catch (error) {
      if (!(error instanceof InterruptedError) || cli.signal.aborted) throw error;
      // Ctrl-C at a question reaches the question, and not `interrupt`.
      this.#interruption ??= run.interrupt();
      await cli.messages.hint(
        this.#stop.signal.aborted ? "(asked to stop, and may still be working)" : "(cancelled)",
      );
    } finally {
      // An interrupt that arrived after the next message would cancel that one.
      await this.#interruption;
    }
  }
}
