// Text that nobody meant to publish, and files that nobody meant to have twice.
import assert from "node:assert/strict";
import { GITHUB_TOKEN, PRIVATE_KEY } from "../../support/fake_secrets.ts";
import { agent, CI, skillFile, SONNET, startProject, trigger } from "./project.ts";

const MERGE = "Be kind.\n<<<<<<< HEAD\nBe brief.\n=======\nBe short.\n>>>>>>> main\n";

Deno.test("a pasted token stops diff and apply, which do not print it", async () => {
  await using project = await startProject();
  const source = { type: "cron", schedule: "0 2 * * *", payload: `Use ${GITHUB_TOKEN}` };
  for (
    const [manifests, field] of [
      [[agent("helper", { system: `Push.\nUse ${GITHUB_TOKEN}.` })], /system: .*github on line 2/],
      [[agent("helper", { metadata: { key: PRIVATE_KEY } })], /metadata.key: .*private key/],
      [[agent("helper"), CI, trigger("nightly", { source })], /source.payload: /],
    ]
  ) {
    for (const verb of [project.diff, project.apply]) {
      const { code, stdout, stderr, writes } = await verb(manifests);
      assert.deepEqual([code, stdout, writes, stderr.includes(GITHUB_TOKEN)], [2, "", [], false]);
      assert.match(stderr, field);
    }
  }
});

Deno.test("a token that is allowed or stored reaches no plan and no export", async () => {
  const fields = { system: `Push.\nUse ${GITHUB_TOKEN}.\n`, metadata: { key: PRIVATE_KEY } };
  await using project = await startProject({
    "a/helper.json": JSON.stringify(agent("helper", fields)),
    "a/.orkallow": "helper.json\n",
  });
  const results = [
    await project.ork(["diff", "-f", "a"]),
    await project.ork(["apply", "-f", "a", "--json"]),
    await project.diff([agent("helper", { ...fields, description: "Another field." })]),
    await project.ork(["export"]),
    await project.apply([agent("helper", { system: "Push.\n" })], ["--json"]),
    await project.ork(["agent", "diff", "helper@1"]),
  ];
  assert.deepEqual(results.map(({ code }) => code), [6, 0, 6, 1, 0, 6]);
  assert.match(results[0].stdout, /\+ Push.\s+\+ REDACTED\n/);
  const printed = results.map(({ stdout, stderr }) => stdout + stderr).join();
  for (const secret of [GITHUB_TOKEN, PRIVATE_KEY.slice(-40, -1)]) {
    assert.ok(!printed.includes(secret));
  }
});

Deno.test("an unresolved merge in a prompt or a SKILL.md is not published", async () => {
  await using project = await startProject({
    "a/helper.md": `---\nkind: Agent\nname: helper\nmodel: ${SONNET}\n---\n${MERGE}`,
    "a/notes.yaml": "kind: Skill\ndisplay_title: notes\npath: notes\n",
    "a/notes/SKILL.md": skillFile("notes", MERGE),
    "a/notes/sample.txt": MERGE,
  });
  const { code, stderr, writes } = await project.ork(["apply", "-f", "a"]);
  assert.deepEqual([code, writes], [2, []]);
  assert.match(stderr, /have 2 problems/);
  assert.match(stderr, /helper.md:\d+: system: has an unresolved merge conflict on its line 2/);
});

Deno.test("an export into a project declares nothing twice", async () => {
  await using project = await startProject({ "a/team.json": JSON.stringify([agent("helper")]) });
  await project.converge([agent("helper"), CI]);
  const { code, stdout, stderr } = await project.ork(["export", "--output-dir", "a", "--force"]);
  assert.equal(code, 1);
  assert.match(stdout, /^a.environments.ci.yaml\n$/);
  assert.match(stderr, /Agent "helper" .*: team.json declares it already/);
  assert.equal((await project.ork(["diff", "-f", "a"])).code, 0);
});
