// A terminal emulator in this process, for tests of what a person sees and types. The keyboard
// goes by a clock of the test's own, so no test depends on how fast it runs.
import xterm from "@xterm/headless";
import { setImmediate as settled } from "node:timers/promises";
import { terminalPrompter } from "../../lib/cli/prompt/prompts.ts";
import type { TtyListener } from "../../lib/cli/prompt/tty.ts";
import { systemClock } from "../../lib/system/clock.ts";
import type { Context } from "../../lib/system/context.ts";
import { type OrkOptions, testContext } from "./cli.ts";

const SEQUENCES: Record<string, string> = {
  Enter: "\r",
  Tab: "\t",
  Escape: "\x1b",
  Backspace: "\x7f",
  Up: "\x1b[A",
  Down: "\x1b[B",
  Right: "\x1b[C",
  Left: "\x1b[D",
};

function sequenceOf(key: string): string {
  if (key.startsWith("M-")) return `\x1b${sequenceOf(key.slice(2))}`;
  if (key.startsWith("C-")) return String.fromCharCode(key.charCodeAt(2) & 0x1f);
  return SEQUENCES[key] ?? key;
}

function manualClock() {
  let now = 0;
  const timers = new Set<{ at: number; callback(): void }>();
  return {
    ...systemClock,
    now: () => now,
    after(ms: number, callback: () => void) {
      const timer = { at: now + ms, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    async pass(ms: number) {
      const end = now + ms;
      while (true) {
        await settled();
        const next = [...timers].sort((a, b) => a.at - b.at).find(({ at }) => at <= end);
        now = next?.at ?? end;
        if (!next) return;
        timers.delete(next);
        next.callback();
      }
    },
  };
}

export function emulator(
  { columns = 80, rows = 24, ...options }: OrkOptions & { columns?: number; rows?: number } = {},
) {
  const device = new xterm.Terminal({
    cols: columns,
    rows,
    convertEol: true,
    scrollback: 10_000,
    reflowCursorLine: true,
    allowProposedApi: true,
  });
  const clock = manualClock();
  let listener: TtyListener | undefined;
  let unread = "";
  const stream = {
    isTerminal: true,
    columns: () => device.cols,
    rows: () => device.rows,
    write(content: string | Uint8Array) {
      terminal.written += typeof content === "string" ? content : new TextDecoder().decode(content);
      device.write(content);
      return Promise.resolve();
    },
  };
  const base = testContext({ ...options, terminal: true, env: { NO_COLOR: "", ...options.env } });
  const context: Context = { ...base.context, stdout: stream, stderr: stream };
  context.prompts = terminalPrompter({ ...context, clock }, {
    capture(given) {
      listener = given;
      if (unread) queueMicrotask(() => send(""));
      return () => listener = undefined;
    },
    suspend: () => void stream.write("[stopped]\n"),
    edit: (text) => terminal.editor(text),
  });

  function send(input: string) {
    unread += input;
    if (!listener) return;
    listener.input(unread);
    unread = "";
  }

  const terminal = {
    context,
    device,
    /** All output, escape sequences included. */
    written: "",
    editor: (text: string) => Promise.resolve(text),
    captured: () => listener !== undefined,
    /** Moves the keyboard's clock. */
    pass: clock.pass,
    /** Input that arrives in one read. */
    async send(input: string, thenMs = 50) {
      send(input);
      await clock.pass(thenMs);
    },
    async type(text: string, gapMs = 50) {
      for (const character of text) await terminal.send(character, gapMs);
    },
    /** tmux key names: `Enter`, `Down`, `C-c`, `M-b`. */
    async press(...keys: string[]) {
      for (const key of keys) await terminal.send(sequenceOf(key), key === "Escape" ? 150 : 50);
    },
    async enter(line: string) {
      await terminal.send(line);
      await terminal.press("Enter");
    },
    paste: (text: string) => terminal.send(`\x1b[200~${text}\x1b[201~`),
    async resize(columns: number) {
      await terminal.screen();
      device.resize(columns, device.rows);
      listener?.resized();
    },
    /** Everything shown so far, scrollback included, a line for each row. */
    async screen() {
      await settled();
      await new Promise<void>((resolve) => device.write("", resolve));
      const { active } = device.buffer;
      return Array.from(
        { length: active.length },
        (_, row) => active.getLine(row)!.translateToString(false, 0, device.cols).trimEnd(),
      ).join("\n").trimEnd();
    },
    /** The cell where `text` first starts, whose colours and attributes can then be asked for. */
    async cellAt(text: string) {
      const lines = (await terminal.screen()).split("\n");
      const row = lines.findIndex((line) => line.includes(text));
      if (row === -1) throw new Error(`${text} is not on the screen:\n${lines.join("\n")}`);
      return device.buffer.active.getLine(row)!.getCell(lines[row].indexOf(text))!;
    },
    async waitFor(pattern: RegExp) {
      for (let tries = 0;; tries++) {
        const screen = await terminal.screen();
        if (pattern.test(screen)) return screen;
        if (tries === 3000) throw new Error(`the terminal never showed ${pattern}:\n${screen}`);
        await clock.pass(20);
        await systemClock.sleep(5);
      }
    },
    [Symbol.dispose]: () => device.dispose(),
  };
  return terminal;
}

export type Emulator = ReturnType<typeof emulator>;
