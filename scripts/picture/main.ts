// `deno task picture`: the README's picture, from what the demo writes to a terminal.
import xterm from "@xterm/headless";
import { join } from "node:path";
import { OrkError } from "../../lib/base/errors.ts";
import { writeFileAtomically } from "../../lib/system/files.ts";
import { onTerminal } from "../on_terminal.ts";
import { ROOT } from "../paths.ts";
import { runDeno } from "../release/deno.ts";
import { runScript } from "../release/script.ts";
import { windowSvg } from "./svg.ts";

const COLUMNS = 86;

await runScript({
  usage: "deno task picture [--output FILE]",
  flags: ["output"],
  async run({ output = join(ROOT, "docs", "run.svg") }): Promise<string[]> {
    const demo = [
      Deno.execPath(),
      "run",
      "--quiet",
      "--allow-all",
      join(ROOT, "scripts", "demo.ts"),
    ];
    const { argv: [program = "", ...args], env } = onTerminal(demo, COLUMNS);
    const { success, stdout } = await new Deno.Command(program, { args, env, stdin: "null" })
      .output();
    if (!success) throw new OrkError(`the demo failed: ${new TextDecoder().decode(stdout)}`);

    const terminal = new xterm.Terminal({ cols: COLUMNS, allowProposedApi: true });
    await new Promise<void>((resolve) => terminal.write(stdout, resolve));
    const { active } = terminal.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row) ?? [])
      .flat();
    const rowOf = (text: string): number =>
      lines.findIndex((line) => line.translateToString().includes(text));
    const [first, last] = [rowOf("$ ork run "), rowOf("Changed 1 file")];
    if (first === -1 || last < first) throw new OrkError("the demo showed no finished run");
    await writeFileAtomically(output, windowSvg(lines.slice(first, last + 1), COLUMNS));
    await runDeno(["fmt", "--quiet", "--line-width=100", output]);
    return [`Wrote ${output}`];
  },
});
