import assert from "node:assert/strict";
import root from "../../../commands/mod.ts";
import { Cli } from "../../../lib/cli/cli.ts";
import { CommandNode } from "../../../lib/cli/parse/tree.ts";
import { startEngine } from "../../engine/mod.ts";
import { invocationsIn } from "../../manual/support.ts";
import { testContext } from "../../support/cli.ts";
import { ALL_GROUPS, discovery, serve } from "../../support/server.ts";
import { configOf, user } from "./support.ts";

const protectedUser = ({ url, apiKey = "key-for-prod" }: { url: string; apiKey?: string }) =>
  user(configOf("prod", {
    prod: { registry_url: url, api_key: apiKey, protected: true },
    dev: { registry_url: url, api_key: apiKey },
  }));

const writesIn = (requests: string[]) => requests.filter((line) => !line.startsWith("GET"));

function answering(answer: boolean, asked: string[] = []) {
  const confirm = ({ message }) => (asked.push(message), Promise.resolve(answer));
  return { terminal: true, prompts: { confirm } };
}

Deno.test("every command that destroys takes --yes, and writes nothing without it", async () => {
  const row = (name: string) => ({ id: "x_1", name, display_name: name, display_title: name });
  let names: string[] = [];
  await using server = serve(({ path }) =>
    Response.json(path === "/apis" ? discovery(ALL_GROUPS) : { data: names.map(row) })
  );
  // These need files, runs or a stack, and have tests of their own.
  const elsewhere = /^ork (apply|memory|runs|local|context|admin)\b/;
  let count = 0;
  const tree = await CommandNode.root(new Cli(testContext().context), root);
  for await (const { spec, command, path } of tree.walk()) {
    if (spec.effect !== "destroys") continue;
    const name = path.join(" ");
    assert.equal(command.options.filter(({ long }) => long === "--yes").length, 1, name);
    if (elsewhere.test(name)) continue;
    await using me = await protectedUser(server);
    const [words] = invocationsIn(spec.examples![0]);
    names = words;
    server.requests.length = 0;
    const { code, stderr } = await me.ork(words.map((word) => word.replace(/^\/(?!v1)/, "mem_")));
    assert.match(stderr, /in the protected context "prod"\n {2}Add --yes/, name);
    assert.deepEqual([code, server.requests.filter(({ method }) => method !== "GET")], [2, []]);
    count++;
  }
  assert.ok(count > 25, `only ${count} commands`);
});

Deno.test("a protected context is named, and a yes or --yes goes ahead", async () => {
  await using engine = startEngine();
  await using me = await protectedUser(engine);
  for (const name of "abcde") await engine.api("POST /v1/vaults", { display_name: name });
  const left = () => engine.workspace.vaults.all().map((row) => row.display_name).sort().join("");

  const asked: string[] = [];
  const declined = await me.ork("agent vaults delete a", answering(false, asked));
  assert.deepEqual([declined.code, declined.stderr, left()], [
    1,
    "Nothing was changed.\n",
    "abcde",
  ]);
  await me.ork("agent vaults delete a", answering(true, asked));
  const question = 'Run `ork agent vaults delete` in the protected context "prod"?';
  assert.deepEqual([asked, left()], [[question, question], "bcde"]);

  assert.equal((await me.ork("agent vaults delete b --yes=false")).code, 2);
  assert.match((await me.ork("agent vaults delete b -y")).stderr, /protected context "prod"/);
  // Exporting the same address does not get around it.
  assert.equal((await me.ork("agent vaults delete c", { server: engine })).code, 2);
  assert.equal((await me.ork("agent vaults delete c --context dev")).stderr, "");
  assert.equal((await me.ork("agent vaults delete d --context dev --yes")).stderr, "");
  assert.equal(left(), "e");

  for (const line of ["api /v1/vaults", "agent vaults create --display-name f"]) {
    assert.equal((await me.ork(line)).code, 0, line);
  }
  await using other = startEngine();
  await other.api("POST /v1/vaults", { display_name: "a" });
  assert.equal((await me.ork("agent vaults delete a", { server: other })).code, 0);
});

Deno.test("apply and memory push ask once, and only when they would write", async () => {
  await using engine = startEngine();
  await using me = await protectedUser(engine);
  await engine.api("POST /v1/memory_stores", { name: "notes" });
  await Deno.mkdir(me.join("notes"));
  for (const name of "abc") await Deno.writeTextFile(me.join(`notes/${name}.md`), name);
  await Deno.writeTextFile(me.join("v.yaml"), "kind: Vault\ndisplay_name: v\n");
  const cwd = me.path;

  assert.equal((await me.ork("memory push notes notes --dry-run", { cwd })).code, 0);
  for (const line of ["apply -f v.yaml", "memory push notes notes"]) {
    engine.requests.length = 0;
    const refused = await me.ork(line, { cwd });
    assert.match(refused.stderr, /protected context "prod"/);
    assert.equal(refused.code, 2);
    assert.equal((await me.ork(line, { cwd, ...answering(false) })).code, 1);
    assert.deepEqual(writesIn(engine.requests), []);
    const asked: string[] = [];
    assert.equal((await me.ork(line, { cwd, ...answering(true, asked) })).code, 0);
    assert.equal(asked.length, 1);
    assert.equal((await me.ork(line, { cwd })).code, 0, "nothing is left to write");
  }
});

Deno.test("in a protected context, neither --force nor a piped yes changes offsets", async () => {
  await using server = serve(() => Response.json(discovery(ALL_GROUPS)));
  await using me = await protectedUser(server);
  const line = "kafka-connect delete offsets ledger";
  const deletes = () => server.requests.filter(({ method }) => method === "DELETE").length;
  assert.equal((await me.ork(`${line} --force`)).code, 2);
  assert.equal((await me.ork(line, { stdin: "y\n" })).code, 2);
  assert.equal(deletes(), 0);
  const asked: string[] = [];
  await me.ork(line, answering(true, asked));
  await me.ork(`${line} --yes --context dev`);
  assert.deepEqual([asked.length, deletes()], [1, 2]);
});

Deno.test("protection is set, shown, kept by a login, and guards the context itself", async () => {
  await using engine = startEngine();
  await using me = await protectedUser(engine);
  await me.ork("context set dev --protected --environment box");
  await me.ork("context set --protected=false");
  await me.ork("login --context dev --with-api-key", { stdin: engine.apiKey });
  const saved = { registry_url: engine.url, api_key: engine.apiKey };
  assert.deepEqual((await me.config()).contexts, {
    prod: saved,
    dev: { ...saved, default_environment: "box", protected: true },
  });
  assert.match((await me.ork("context show")).stdout, /^Protected: yes$/m);
  assert.deepEqual((await me.ork("context list --json --query [].protected")).json(), [
    true,
    false,
  ]);

  assert.equal((await me.ork("context delete dev --context prod")).code, 2);
  assert.equal((await me.ork("context delete prod")).code, 0);
  assert.equal((await me.ork("context delete dev --yes")).code, 0);
});
