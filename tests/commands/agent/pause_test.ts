import assert from "node:assert/strict";
import { startEngine } from "../../engine/mod.ts";
import { ork, type OrkOptions } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";
import { apiError } from "../../support/server.ts";

/** Agent `one` has the triggers a, b and the paused c. Agent `two` has d. */
async function workspace() {
  const engine = startEngine();
  const environment = await engine.api("POST /v1/environments", { name: "dev" });
  const ids: Record<string, string> = {};
  for (const [name, triggers] of Object.entries({ one: "abc", two: "d" })) {
    const agent = await engine.api("POST /v1/agents", { name, model: "claude-sonnet-4-6" });
    for (const name of triggers) {
      ids[name] = (await engine.api("POST /v1/triggers", {
        name,
        agent: agent.id,
        session_mode: "SESSION_PER_EVENT",
        source: { type: "cron", schedule: "0 6 * * *", payload: "go" },
        session: { environment_id: environment.id },
        paused: name === "c",
      })).id;
    }
  }
  return {
    ...engine,
    ids,
    paused: () =>
      engine.workspace.triggers.all().filter(({ status }) => status === "paused")
        .map(({ name }) => name).sort().join(""),
    ork: (line: string, options: OrkOptions = {}) =>
      ork(words(`agent triggers ${line}`), { server: engine, ...options }),
  };
}

Deno.test("several triggers are paused by name or id, and a mistake changes none", async () => {
  await using engine = await workspace();
  for (const line of ["", "a --all", "a --agent one", "--all --yes --agent ''"]) {
    assert.equal((await engine.ork(`pause ${line}`)).code, 2, line);
  }
  assert.deepEqual([(await engine.ork("pause a nope")).code, engine.paused()], [4, "c"]);
  const { data } = (await engine.ork(`pause a ${engine.ids.d} ${engine.ids.a}`)).json();
  assert.deepEqual([data.map(({ name }) => name), engine.paused()], [["a", "d"], "acd"]);
  const { stdout } = await engine.ork("unpause a c", { terminal: true });
  assert.equal(stdout, `Unpaused trigger ${engine.ids.a}.\nUnpaused trigger ${engine.ids.c}.\n`);
});

Deno.test("--all lists what would change, and asks or needs --yes", async () => {
  await using engine = await workspace();
  const { a, b, d } = engine.ids;
  const list = `  ${d}  d\n  ${b}  b\n  ${a}  a\n`;
  const refused = await engine.ork("pause --all");
  assert.deepEqual([refused.code, refused.stdout, refused.stderr], [
    2,
    "",
    `Error: this would pause 3 triggers:\n${list}  Add --yes to go ahead.\n`,
  ]);
  const answering = (yes) => ({ terminal: true, prompts: { confirm: () => Promise.resolve(yes) } });
  const declined = await engine.ork("pause --all", answering(false));
  assert.deepEqual([declined.code, declined.stderr], [1, `${list}Nothing was changed.\n`]);
  assert.equal(engine.paused(), "c");

  assert.equal((await engine.ork("pause --all --agent one --yes -o id")).stdout, `${b}\n${a}\n`);
  assert.equal(engine.paused(), "abc");
  await engine.ork("unpause --all", answering(true));
  assert.equal(engine.paused(), "");
  const idle = await engine.ork("unpause --all");
  assert.deepEqual([idle.code, idle.json(), idle.stderr], [
    0,
    { data: [] },
    "No paused triggers.\n",
  ]);
});

Deno.test("a trigger that fails does not stop the others, and fails the command", async () => {
  await using engine = await workspace();
  engine.inject(new RegExp(`${engine.ids.d}/pause`), () => apiError(500, "broken"));
  const { code, stdout, stderr } = await engine.ork("pause --all --yes -o id");
  assert.deepEqual([code, stdout, engine.paused()], [
    1,
    `${engine.ids.b}\n${engine.ids.a}\n`,
    "abc",
  ]);
  assert.match(stderr, /cannot pause 1 of 3 triggers:\n {2}cannot pause trigger "d".*broken/);
});
