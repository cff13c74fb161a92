// A view on the terminal's alternate screen, which leaves the user's scrollback as it was.
import { InterruptedError } from "../../base/errors.ts";
import type { Context, FullScreen } from "../../system/context.ts";
import type { Keyboard } from "./keyboard.ts";

// Also hides the cursor and turns wrapping off, so that a frame for an earlier size cannot scroll.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";
const FRAME_MS = 100;

export async function showFullScreen<T>(
  { stderr, interrupts }: Context,
  keyboard: Keyboard,
  view: FullScreen<T>,
): Promise<T> {
  const signal = AbortSignal.any([interrupts.signal, view.signal ?? []].flat());
  let shown: readonly string[] = [];

  async function draw(): Promise<void> {
    const height = stderr.rows();
    // In the last column some terminals wrap at once.
    const lines = view.lines({ width: stderr.columns() - 1, height });
    const rows = Array.from({ length: height }, (_, row) => lines[row] ?? "");
    // Rows that have not changed are left alone, so they neither flicker nor lose a selection.
    const changes = rows
      .map((line, row) => line === shown[row] ? "" : `\x1b[${row + 1}H\x1b[2K${line}`).join("");
    shown = rows;
    if (changes) await stderr.write(changes);
  }

  signal.throwIfAborted();
  await stderr.write(ENTER);
  try {
    while (true) {
      if (!keyboard.hasKeys) await draw();
      const key = await keyboard.read(signal, FRAME_MS);
      if (!key || key.name === "paste") continue;
      if (key.name === "ctrl-c") throw new InterruptedError();
      if (key.name === "ctrl-z") {
        await stderr.write(LEAVE);
        keyboard.suspend();
        await stderr.write(ENTER);
      }
      if (["resize", "ctrl-l", "ctrl-z"].includes(key.name)) shown = [];
      const result = view.press(key.name === "text" ? key.text : key.name);
      if (result !== undefined) return result;
    }
  } finally {
    await stderr.write(LEAVE);
  }
}
