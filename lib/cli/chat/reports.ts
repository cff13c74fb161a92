// What `/help` and `/cost` print.
import type { Run } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { canvasOf } from "../render/canvas.ts";
import { labelledLines } from "../render/labelled.ts";
import { asLines } from "../render/region.ts";
import { estimateText } from "../render/status.ts";
import type { Canvas } from "../render/wrap.ts";
import { COMMANDS, KEYS } from "./commands.ts";

export function helpLines(canvas: Canvas): string[] {
  const commands = Object.entries(COMMANDS)
    .map(([name, { argument, summary }]) => [`${name} ${argument} `, summary] as const);
  return labelledLines([...commands, ["", ""], ...Object.entries(KEYS)], canvas);
}

export async function showCost(cli: Cli, run: Run | undefined): Promise<void> {
  if (!run) return await cli.output.line("Nothing has been spent yet.");
  const { usage, costUsd } = await run.spend();
  if (!usage) return await cli.output.line("The engine has counted no tokens for this run.");
  const count = (tokens: number): string => `${tokens.toLocaleString("en-US")} tokens`;
  await cli.output.write(asLines(labelledLines([
    ["Input:", count(usage.inputTokens)],
    ["Output:", count(usage.outputTokens)],
    ["Cache read:", count(usage.cacheReadTokens)],
    ["Cache write:", count(usage.cacheCreateTokens)],
    ["Cost:", estimateText(costUsd)],
  ], canvasOf(cli)())));
}
