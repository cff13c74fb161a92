import assert from "node:assert/strict";
import { isHighestStable, parseTag } from "../../../scripts/release/tag.ts";
import { script, TAG } from "./support.ts";

Deno.test("a tag gives its version, and is stable without a prerelease part", () => {
  assert.deepEqual(parseTag("v10.0.3"), { name: "v10.0.3", version: "10.0.3", stable: true });
  for (const version of ["1.2.3-rc.1", "1.2.3-0", "1.2.3-0a.x-y"]) {
    assert.deepEqual(parseTag(`v${version}`), { name: `v${version}`, version, stable: false });
  }
});

Deno.test("anything but a v and a strict semantic version is refused", () => {
  const malformed = ["", "1.2.3", "V1.2.3", "v1.2", "v1.2.3.4", "v01.2.3", "v1.2.3-", "v1.2.3-01"];
  const decorated = [
    "v1.2.3+5",
    "v1.2.3-a..b",
    "v1.2.3\n",
    " v1.2.3",
    "v1.2.3-a/b",
    'v1.2.3-"#{x}',
  ];
  for (const name of [...malformed, ...decorated]) {
    assert.throws(() => parseTag(name), /is not a release tag/, name);
  }
});

Deno.test("the highest stable version is found by number, among stable tags only", () => {
  const highest = (name: string, ...others: string[]) => isHighestStable(parseTag(name), others);
  assert.equal(highest("v0.1.0"), true);
  assert.equal(highest("v0.10.0", "v0.9.0", "v0.9.12"), true);
  assert.equal(highest("v0.9.13", "v0.10.0"), false);
  assert.equal(highest("v1.0.0", "v2.0.0-rc.1", "weekly", ""), true);
  assert.equal(highest("v2.0.0-rc.1", "v1.0.0"), false);
});

for (
  const [args, message] of [
    [[], "Usage: deno task release TAG"],
    [[TAG.name, "--force"], "--force"],
    [["latest"], '"latest" is not a release tag'],
    [["v999.0.0"], `cannot release v999.0.0 from a checkout of version ${TAG.version}`],
  ] as [string[], string][]
) {
  Deno.test(`release refuses the arguments ${JSON.stringify(args)}`, async () => {
    // Were the arguments accepted, this would fail the compiler before it downloads a runtime.
    const { code, stderr } = await script("release.ts", args, { env: { DENORT_BIN: "missing" } });
    assert.ok(stderr.includes(message), stderr);
    assert.equal(code, 2);
  });
}
