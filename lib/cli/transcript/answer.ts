// The output of a one-shot chat: the answer alone on stdout, as text or as JSON frames.
import type { JsonObject } from "../../base/json.ts";
import type { RunEvent, RunResult } from "../../runs/mod.ts";
import { safeText } from "../../base/text.ts";
import type { Cli } from "../cli.ts";
import { StreamedText } from "../render/streamed_text.ts";
import { remarkOn } from "./quiet.ts";
import type { Transcript } from "./transcript.ts";

export class AnswerTranscript implements Transcript {
  readonly previews = true;
  readonly #cli: Cli;
  readonly #conversation: string;
  readonly #json: boolean;
  readonly #streamed = new StreamedText();
  /** Kept for the `done` frame only. */
  #answer = "";
  #begun = false;
  #midLine = false;

  constructor(cli: Cli, conversation: string) {
    this.#cli = cli;
    this.#conversation = conversation;
    this.#json = cli.output.format !== "text";
  }

  async show(events: readonly RunEvent[]): Promise<void> {
    for (const item of events.flatMap((event) => this.#streamed.take(event))) {
      await (item.type === "piece" ? this.#say(item) : this.#report(item));
    }
  }

  async note(text: string): Promise<void> {
    if (this.#cli.context.stdout.isTerminal) await this.#endLine();
    await this.#cli.messages.note(text);
  }

  async aside<T>(ask: () => Promise<T>): Promise<T> {
    await this.#endLine();
    return await ask();
  }

  async end(result: RunResult | undefined): Promise<void> {
    await this.#endLine();
    if (!result || !this.#json) return;
    const { status } = result;
    await (status === "ok"
      ? this.#frame("done", { message: this.#answer, conversation_id: this.#conversation })
      : this.#frame("error", {
        code: status,
        message: result.error ?? `turn finished: ${status}`,
      }));
  }

  async #say({ text, starts }: { text: string; starts: boolean }): Promise<void> {
    const separate = starts && this.#begun && (this.#json || this.#midLine);
    const added = (separate ? "\n" : "") + text;
    if (!added) return;
    this.#begun = true;
    if (this.#json) {
      this.#answer += added;
      return await this.#frame("delta", { text: added });
    }
    this.#midLine = !added.endsWith("\n");
    await this.#cli.output.write(safeText(added));
  }

  async #report(event: RunEvent): Promise<void> {
    const watched = !this.#json && this.#cli.context.stderr.isTerminal;
    const remark = remarkOn(event, { watched });
    if (remark) await this.note(remark);
    if (!this.#json) return;
    if (event.type === "tool_call") {
      await this.#frame("tool", { id: event.call.id, name: event.call.name, status: "running" });
    } else if (event.type === "tool_result") {
      const status = event.isError ? "error" : "ok";
      await this.#frame("tool", { id: event.callId, name: event.call?.name, status });
    }
  }

  #frame(event: string, data: JsonObject): Promise<void> {
    return this.#cli.output.jsonLines([{ event, data }]);
  }

  async #endLine(): Promise<void> {
    if (this.#midLine) await this.#cli.output.write("\n");
    this.#midLine = false;
  }
}
