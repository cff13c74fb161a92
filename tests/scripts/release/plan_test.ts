import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { planRelease } from "../../../scripts/release/plan.ts";
import { parseTag } from "../../../scripts/release/tag.ts";
import { PROJECT_ROOT } from "../../support/bundle.ts";
import { script, TAG } from "./support.ts";

const commit = "0123456789abcdef0123456789abcdef01234567";

const plan = (name: string, ...published: string[]) =>
  planRelease(parseTag(name), { repository: "Acme/Ork-CLI", commit, published });

Deno.test("the highest stable version gets four image tags, under a lower-case name", () => {
  assert.deepEqual(plan("v1.2.3", "v1.2.2"), {
    version: "1.2.3",
    prerelease: false,
    latest: true,
    image: "ghcr.io/acme/ork-cli",
    imageTags: ["v1.2.3", "1.2.3", "sha-0123456789ab", "latest"],
  });
});

Deno.test("neither a prerelease nor a fix of an old version becomes the latest", () => {
  for (const [name, isPrerelease] of [["v2.0.0-rc.1", true], ["v1.1.9", false]] as const) {
    const { latest, prerelease, imageTags } = plan(name, "v1.2.0");
    assert.deepEqual([latest, prerelease], [false, isPrerelease]);
    assert.deepEqual(imageTags, [name, name.slice(1), "sha-0123456789ab"]);
  }
});

Deno.test("the script prints the outputs that the plan action declares", async () => {
  const { stdout } = await script("release/plan.ts", [`refs/tags/${TAG.name}`, "a/b", commit], {
    input: "v0.0.1\nv999.0.0\n",
  });
  const outputs = Object.fromEntries(stdout.trim().split("\n").map((line) => line.split("=")));
  const action = await Deno.readTextFile(join(PROJECT_ROOT, ".github/actions/plan/action.yml"));
  assert.deepEqual(Object.keys(outputs), Object.keys(parse(action).outputs));
  assert.equal(outputs.latest, "false");
  assert.equal(outputs.imageTags, `${TAG.name} ${TAG.version} sha-0123456789ab`);
});

for (
  const [what, ref, input, message] of [
    ["a published tag", `refs/tags/${TAG.name}`, `v0.0.1\n${TAG.name}\n`, /is published already/],
    ["a branch named like a tag", `refs/heads/${TAG.name}`, "", /is not a tag/],
    ["a tag of another version", "refs/tags/v999.0.0", "", /from a checkout of version/],
  ] as const
) {
  Deno.test(`nothing is planned for ${what}`, async () => {
    const { code, stdout, stderr } = await script("release/plan.ts", [ref, "a/b", commit], {
      input,
    });
    assert.match(stderr, message);
    assert.equal(stdout, "");
    assert.notEqual(code, 0);
  });
}
