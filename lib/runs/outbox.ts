// Getting a run's messages to the engine, each at most once.
import { isRetryable } from "../api/retry.ts";
import { isFailure } from "../base/errors.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { RunContext } from "./context.ts";
import type { LogReader } from "./log/reader.ts";
import { sendOnce } from "./log/send.ts";
import { carriesPrompt, type Message } from "./message.ts";

type Delivery = Pick<Message, "prompt" | "requestKey"> & { event: JsonObject };

export class Outbox {
  readonly #runId: string;
  readonly #log: LogReader;
  readonly #unconfirmedError: (cause: unknown) => Error;
  /** The message that may or may not have reached the run. */
  #unconfirmed: Delivery | undefined;

  /** The log is focused on the turn of each message that arrives. */
  constructor(runId: string, log: LogReader, unconfirmedError: (cause: unknown) => Error) {
    this.#runId = runId;
    this.#log = log;
    this.#unconfirmedError = unconfirmedError;
  }

  isUnconfirmed(prompt: string): boolean {
    return this.#unconfirmed?.prompt === prompt;
  }

  async deliver(context: RunContext, message: Delivery): Promise<void> {
    const { prompt, event, requestKey } = message;
    this.#unconfirmed = message;
    try {
      const isLogged = (): Promise<boolean> => this.#hasLogged(context, prompt);
      const sending = { id: this.#runId, events: [event], isLogged, requestKey };
      const reply = asObject(await sendOnce(context, sending));
      this.#confirm(prompt, asString(asObject(asArray(reply.data ?? reply.events)[0]).id));
    } catch (error) {
      const wasRefused = isFailure(error) && !isRetryable(error) && !context.signal?.aborted;
      if (!wasRefused) throw this.#unconfirmedError(error);
      this.#unconfirmed = undefined;
      throw error;
    }
  }

  /** Sends the unconfirmed message unless the log has it. Gives whether it did. */
  async resend(context: RunContext): Promise<boolean> {
    const message = this.#unconfirmed;
    if (!message) return false;
    if (!await this.#hasLogged(context, message.prompt)) {
      return await this.deliver(context, message).then(() => true);
    }
    this.#confirm(message.prompt, undefined);
    return false;
  }

  #hasLogged(context: RunContext, prompt: string): Promise<boolean> {
    return this.#log.hasNew(context, (event) => carriesPrompt(event, prompt));
  }

  #confirm(prompt: string, echoId: string | undefined): void {
    this.#unconfirmed = undefined;
    this.#log.timeline.focusOn((event) =>
      echoId === undefined ? carriesPrompt(event, prompt) : event.id === echoId
    );
  }
}
