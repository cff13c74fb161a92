// What a resumed chat shows of the turns before it.
import { countOf } from "../../base/text.ts";
import type { Run } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { canvasOf } from "../render/canvas.ts";
import { asLines } from "../render/region.ts";
import { RunView } from "../render/run_view.ts";
import { runsFor } from "../runs/connect.ts";
import { orkCommand } from "../transcript/commands.ts";
import { hasEnded, turnsOf } from "../transcript/turns.ts";

const TURNS_SHOWN = 3;

/** With `rejoins`, a turn that is under way is left out, since following it shows it. */
export async function showRecap(
  cli: Cli,
  { id }: Run,
  { full, rejoins }: { full: boolean | undefined; rejoins: boolean },
): Promise<void> {
  const turns = turnsOf((await (await runsFor(cli)).history(id)).events)
    .filter((turn) => !rejoins || hasEnded(turn));
  if (turns.length === 0) return;
  if (turns.length > TURNS_SHOWN) {
    const earlier = countOf(turns.length - TURNS_SHOWN, "earlier turn");
    await cli.messages.hint(`${earlier}: ${orkCommand(cli, "runs", "get", id)}\n`);
  }
  const view = new RunView(canvasOf(cli, { full }));
  const lines = view.add(turns.slice(-TURNS_SHOWN).flat());
  await cli.output.write(asLines([...lines, ...view.flush(), ""]));
}
