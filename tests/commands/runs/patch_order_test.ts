// Whatever the order of turns, edits and applies, each line that the user wrote is still there.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { numbered, project } from "./code_support.ts";

const NAMES = ["a", "b", "c", "d/e"];
const name = fc.constantFrom(...NAMES);
const line = fc.nat(8);
const step = fc.oneof(
  fc.record({ kind: fc.constant("edit"), name, line }),
  fc.record({
    kind: fc.constant("turn"),
    name,
    line,
    // Its own name is an edit, another a move, and none a deletion.
    to: fc.option(name),
    flags: fc.constantFrom("", "--apply", "--dir .", "--dir . --apply", "--output-dir ."),
  }),
  fc.record({
    kind: fc.constant("apply"),
    flags: fc.constantFrom("", "--merge", "--all --merge", "--patch 1 --merge"),
    // As after a kill between the last write and its record.
    forgets: fc.boolean(),
  }),
);

const withLine = (text: string, at: number, line: string) =>
  text.split("\n").toSpliced(at, 0, line).join("\n");

Deno.test("no order of turns, applies and the user's edits loses an edit", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 12 }), async (steps) => {
      const start = (name: string) => numbered().replaceAll("line", name);
      await using user = await project({ a: start("a"), b: start("b") }, { sandboxIdleMs: 0 });
      await user.ork("run helper start --dir .");
      const mine = new Set<string>();
      for (const [n, step] of steps.entries()) {
        if (step.kind === "edit") {
          await Deno.mkdir(`${user.root}/d`, { recursive: true });
          await user.edit(step.name, withLine(user.texts()[step.name] ?? "", step.line, `<${n}>`));
          mine.add(`<${n}>`);
        } else if (step.kind === "apply") {
          await user.ork(`runs apply ID ${step.flags}`.trim());
          const applied = user.dir.join("home/.local/state/ork/v1/applied");
          if (step.forgets) await Deno.remove(applied, { recursive: true }).catch(() => {});
        } else {
          user.agent(async (turn) => {
            const read = (name: string | null) =>
              new TextDecoder().decode(
                turn.mounts.find(({ mount_path }) => mount_path.endsWith(`/app/${name}`))?.bytes,
              );
            const text = read(step.name);
            // The agent may drop a line that it was shown.
            if (step.to !== step.name) {
              for (const [seen] of (text + read(step.to)).matchAll(/<\d+>/g)) mine.delete(seen);
              await turn.write(".ork-work/app.deleted", step.name);
            }
            if (step.to) await turn.write(step.to, withLine(text, step.line, `agent ${n}`));
          });
          await user.ork(`run more --session ID ${step.flags}`.trim());
        }
        const all = Object.values(user.texts()).join();
        assert.deepEqual([...mine].filter((line) => !all.includes(line)), [], `step ${n}`);
      }
    }),
    { seed: 1, numRuns: 10 },
  );
});
