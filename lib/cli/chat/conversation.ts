// `ork chat` on a terminal.
import { ownerInName } from "../../api/temporary.ts";
import { InterruptedError, invalidValue, OrkError, quote, UsageError } from "../../base/errors.ts";
import { didYouMean } from "../../base/near_matches.ts";
import { checkedPrompt, type Run } from "../../runs/mod.ts";
import { statIfPresent } from "../../system/files.ts";
import { type CommandName, completionsOf, readEntry, spellingsOf } from "./commands.ts";
import { helpLines, showCost } from "./reports.ts";
import { showRecap } from "./recap.ts";
import { Turn } from "./turn.ts";
import type { Cli } from "../cli.ts";
import { adviceFor } from "../output/report.ts";
import { History } from "../prompt/history.ts";
import { canvasOf } from "../render/canvas.ts";
import { glyphsFor } from "../render/glyphs.ts";
import { asLines } from "../render/region.ts";
import { wrapWords } from "../render/wrap.ts";
import { orkCommand } from "../transcript/commands.ts";
import type { Destination } from "../runs/destination.ts";
import { fileMounts } from "../runs/mounts.ts";
import type { Opening } from "../runs/opening.ts";
import { saveOutputs, withOutputs } from "../runs/outputs.ts";

export async function converse(cli: Cli, opening: Opening): Promise<void> {
  await new Conversation(cli, opening).hold();
}

class Conversation {
  readonly #cli: Cli;
  readonly #opening: Opening;
  #destination: Destination;
  #allowed = new Set<string | undefined>();
  #turn: Turn | undefined;
  #typed = "";
  #leaving = false;

  constructor(cli: Cli, opening: Opening) {
    this.#cli = cli;
    this.#opening = opening;
    this.#destination = opening.destination;
  }

  async hold(): Promise<void> {
    const { context, messages, output } = this.#cli;
    const { prompts, env } = context;
    const history = await History.open(context, (text) => messages.warn(text));
    const message = `${glyphsFor(messages.style).pointer} `;
    const places = { cwd: context.cwd(), home: env("HOME") };
    const complete = (text: string): ReturnType<typeof completionsOf> =>
      completionsOf(text, places);
    const release = await prompts.keepTyping({
      typed: (text) => {
        this.#typed = text;
        this.#turn?.transcript.showTyped(text);
      },
      // Between turns, as during an upload, only Ctrl-C may end the chat.
      interrupted: (key) =>
        key === "ctrl-c" ? context.interrupts.interrupt() : this.#turn?.interrupt(),
      suspending: (stop) => this.#turn ? this.#turn.suspend(stop) : stop(),
    });
    try {
      await this.#hint(`Chat with ${this.#opening.agentName}. /help lists the commands and keys.`);
      await output.write("\n");
      await this.#surviving(() => this.#resume());
      while (!this.#leaving) {
        const text = await prompts.compose({ message, history: history.messages, complete });
        // ork's own credential need not look like a token.
        if (messages.redact(text) === text) await history.add(text);
        await this.#surviving(() => this.#act(text));
        await output.write("\n");
      }
    } catch (error) {
      if (!(error instanceof InterruptedError) || this.#cli.signal.aborted) throw error;
    } finally {
      release();
      await this.#close();
    }
  }

  /** The message is in the history, so after a failure it can simply be sent again. */
  async #surviving(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof OrkError) || !["failure", "usage"].includes(error.kind)) throw error;
      await this.#cli.messages.error(error.message, adviceFor(this.#cli, error));
    }
  }

  async #resume(): Promise<void> {
    const { run, rejoins } = this.#destination;
    if (!run) return;
    await showRecap(this.#cli, run, { full: this.#opening.full, rejoins });
    if (!rejoins) return;
    await this.#follow(run, { rejoined: true });
    await this.#cli.output.write("\n");
  }

  async #act(text: string): Promise<void> {
    const entry = readEntry(text);
    if (entry.type === "command") return await this.#obey(entry.name, entry.argument);
    if (entry.type === "slip") {
      throw new UsageError(`unknown command ${quote(text.trim())}`, {
        hints: [...didYouMean(entry.meant), "To send it as a message, start it with a space."],
      });
    }
    const prompt = checkedPrompt(text);
    // The turn can be interrupted only once the engine has its message.
    let interrupted = false;
    const { interrupts } = this.#cli.context;
    const restore = interrupts.intercept(() => {
      if (!interrupted) return void (interrupted = true);
      restore();
      interrupts.interrupt();
    });
    const run = await this.#destination.send(prompt).finally(restore);
    await this.#follow(run, { interrupted });
  }

  async #follow(run: Run, { rejoined = false, interrupted = false }): Promise<void> {
    const { full } = this.#opening;
    const options = { run, allowed: this.#allowed, full, rejoined };
    const turn = this.#turn = new Turn(this.#cli, options);
    const restore = this.#cli.context.interrupts.intercept(() => turn.interrupt());
    try {
      turn.transcript.showTyped(this.#typed);
      if (interrupted) turn.interrupt();
      await turn.follow();
    } finally {
      restore();
      this.#turn = undefined;
    }
  }

  async #obey(name: CommandName, argument: string): Promise<void> {
    const cli = this.#cli;
    const { run } = this.#destination;
    switch (name) {
      case "/help":
        return await cli.output.write(asLines(helpLines(canvasOf(cli)())));
      case "/file":
        return await this.#attach(argument);
      case "/diff":
      case "/apply": {
        if (!run) throw new UsageError("there are no changes before the first message");
        const { applyAndReport, readPatch, showPatch } = await import("../runs/patch.ts");
        if (!["", "--merge", "--all"].includes(argument)) {
          throw invalidValue(name, argument, "--merge, --all or nothing");
        }
        const flags = { merge: argument === "--merge", all: argument === "--all" };
        return await withOutputs(cli, { runId: run.id }, async (outputs) => {
          const patch = await readPatch(cli, outputs);
          await (name === "/diff" ? showPatch(cli, patch) : applyAndReport(cli, patch, flags));
        });
      }
      case "/download": {
        if (!run) throw new UsageError("there are no files before the first message");
        const directory = argument ? await this.#pathFrom(argument) : run.id;
        return void await withOutputs(
          cli,
          { runId: run.id },
          (outputs) => saveOutputs(cli, outputs, { directory }),
        );
      }
      case "/cost":
        return await showCost(cli, run);
      case "/new": {
        const next = await this.#destination.another();
        await this.#close();
        this.#destination = next;
        this.#allowed = new Set();
        return await this.#hint(
          `The next message starts a new run with ${this.#opening.agentName}.`,
        );
      }
      case "/exit":
        this.#leaving = true;
    }
  }

  async #attach(argument: string): Promise<void> {
    const cli = this.#cli;
    // To `--file`, a dash is stdin, which here is the keyboard.
    if (["", "-"].includes(argument)) throw new UsageError("/file needs the path of a file");
    const path = await this.#pathFrom(argument);
    this.#destination.mount(await fileMounts(cli, [`${path}:`]));
    await this.#hint(`${path} goes with the next message.`);
  }

  /** The first reading of a typed path that exists. Of one that does not, only quotes are read. */
  async #pathFrom(argument: string): Promise<string> {
    const spellings = spellingsOf(argument);
    for (const path of spellings) {
      if (await statIfPresent(await this.#cli.input.resolve(path)).catch(() => false)) return path;
    }
    return /^["']/.test(argument) ? spellings.at(-1) ?? argument : argument;
  }

  async #close(): Promise<void> {
    const { run } = this.#destination;
    // A draft's temporary agent goes when the chat ends.
    if (!run || ownerInName(run.session.agent.name)) return;
    const command = orkCommand(this.#cli, "chat", "--session", run.id);
    await this.#cli.messages.hint(`Resume with: ${command}`);
  }

  #hint(text: string): Promise<void> {
    const { width } = canvasOf(this.#cli)();
    return this.#cli.messages.hint(wrapWords([{ text }], width).join("\n"));
  }
}
