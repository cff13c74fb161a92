import assert from "node:assert/strict";
import { agent, CI, guardrail, skillFile, startProject, trigger } from "./project.ts";

const times = <T>(count: number, make: (name: string) => T) =>
  Array.from({ length: count }, (_, n) => make(`r${n}`));

Deno.test("500 resources cost one listing of each kind, and bounded downloads", async () => {
  await using project = await startProject({ "s/SKILL.md": skillFile("notes") });
  const manifests = [
    CI,
    guardrail("g"),
    ...times(300, (name) => agent(name, { guardrail_ids: ["g"] })),
    ...times(98, (name) => ({ kind: "Vault", display_name: name })),
    ...times(70, (name) => trigger(name, { agent: name })),
    ...times(30, (name) => ({ kind: "Skill", display_title: name, path: "s" })),
  ];
  const first = await project.apply(manifests);
  assert.deepEqual([first.code, first.writes.length], [0, 500]);
  assert.equal(first.requests.length - 500, 8);

  let open = 0;
  let mostOpen = 0;
  const { code, requests } = await project.diff(manifests, [], {
    async intercept(route, pass) {
      if (!route.endsWith("/content")) return;
      mostOpen = Math.max(mostOpen, ++open);
      await new Promise((resolve) => setTimeout(resolve));
      return await pass().finally(() => open--);
    },
  });
  const groups = Map.groupBy(requests, ({ route }) => route.split("/").at(-1));
  assert.deepEqual(Object.fromEntries([...groups].map(([name, { length }]) => [name, length])), {
    apis: 1,
    // Three pages, in each of two dialects.
    agents: 6,
    environments: 1,
    guardrails: 1,
    guardrailtypes: 1,
    vaults: 1,
    triggers: 1,
    skills: 1,
    content: 30,
  });
  assert.deepEqual([code, mostOpen], [0, 8]);
});
