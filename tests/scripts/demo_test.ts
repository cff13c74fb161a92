import assert from "node:assert/strict";
import { script } from "./release/support.ts";

Deno.test("the demo makes a failing test pass, lists the run, catches a regression, and stops", async () => {
  const { code, stdout, stderr } = await script("demo.ts", []);
  const id = /run (\S+) finished: ok/.exec(stderr)?.[1];
  assert.equal(code, 0, stderr);
  assert.match(
    stdout,
    new RegExp(
      `^This runs against a stand-in[^]*1 failed[^]*\ntool write [^]*1 passed[^]*\n${id}\tfixer\tok\t`,
    ),
  );
  assert.match(
    stdout,
    /^ {2}broken: parcel \(6\/6 to 0\/6\)$[^]*^\(exit code 7\)$[^]*^triage@3\t4\/4\t/m,
  );
});
