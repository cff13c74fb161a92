import assert from "node:assert/strict";
import { PROJECT_ROOT } from "../support/bundle.ts";

Deno.test("the demo finishes a run with a tool call, lists it, and stops", async () => {
  const output = await new Deno.Command(Deno.execPath(), {
    args: ["run", "--quiet", "--allow-all", "scripts/demo.ts"],
    cwd: PROJECT_ROOT,
  }).output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((b) => new TextDecoder().decode(b));
  const id = /run (\S+) finished: ok/.exec(stderr)?.[1];
  assert.equal(output.code, 0, stderr);
  assert.match(
    stdout,
    new RegExp(`^This runs against a stand-in[^]*\ntool bash [^]*\n${id}\thelper\tok\t`),
  );
});
