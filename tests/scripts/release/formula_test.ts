import assert from "node:assert/strict";
import { tempDir } from "../../support/files.ts";
import { CHECKSUMS, script } from "./support.ts";

async function formula(args: string[], checksums = CHECKSUMS) {
  await using dir = await tempDir({ "sums": checksums });
  return await script("release/formula.ts", ["--checksums", "sums", ...args], { cwd: dir.path });
}

Deno.test("the formula takes its addresses from the tag and the repository", async () => {
  const { code, stdout } = await formula(["v1.2.3", "Acme/tools"]);
  assert.equal(code, 0);
  assert.match(stdout, /^ {2}version "1\.2\.3"$/m);
  const download = "https://github.com/Acme/tools/releases/download/v1.2.3/ork_v1.2.3";
  assert.deepEqual(stdout.match(/on_\w+|(?<=(url|sha256) ")[^"]+/g), [
    ...["on_macos", "on_arm", `${download}_darwin_arm64.tar.gz`, "2".repeat(64)],
    ...["on_intel", `${download}_darwin_amd64.tar.gz`, "1".repeat(64)],
    ...["on_linux", "on_arm", `${download}_linux_arm64.tar.gz`, "4".repeat(64)],
    ...["on_intel", `${download}_linux_amd64.tar.gz`, "3".repeat(64)],
  ]);
});

for (
  const [input, args, checksums, message] of [
    ["a bad tag", ["1.2.3", "a/b"], CHECKSUMS, /not a release tag/],
    ["another release's checksums", ["v1.2.4", "a/b"], CHECKSUMS, /do not list ork_v1\.2\.4_/],
    ["a missing archive", ["v1.2.3", "a/b"], CHECKSUMS.replace(/^4.*/m, ""), /list .*linux_arm64/],
    ["Ruby in the repository", ["v1.2.3", "a/#{1}"], CHECKSUMS, /not a repository's OWNER\/NAME/],
    ["a missing file", ["v1.2.3", "a/b", "--checksums=none"], "", /cannot read "none"/],
  ] as [string, string[], string, RegExp][]
) {
  Deno.test(`no formula is printed for ${input}`, async () => {
    const { code, stdout, stderr } = await formula(args, checksums);
    assert.match(stderr, message);
    assert.equal(stdout, "");
    assert.notEqual(code, 0);
  });
}
