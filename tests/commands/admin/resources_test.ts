import assert from "node:assert/strict";
import root from "../../../commands/mod.ts";
import { ClosedPipeError } from "../../../lib/base/errors.ts";
import { runProgram } from "../../../lib/cli/program.ts";
import { testContext } from "../../support/cli.ts";
import { organization } from "./support.ts";

const CREATE_KEY = "admin keys create --workspace default --name ci";
const names = ({ data }) => data.map(({ name }) => name);

Deno.test("workspaces are created, renamed, paged and completed by name", async () => {
  await using org = await organization();
  for (let index = 0; index < 22; index++) {
    await org.json(`admin workspaces create --name w${index}`);
  }
  const renamed = await org.json("admin workspaces rename w21 'night shift'");
  assert.equal((await org.json("admin workspaces get 'night shift'")).id, renamed.id);
  assert.equal((await org.json("admin workspaces list")).data.length, 20);
  const all = names(await org.json("admin workspaces list --all --limit 5"));
  assert.deepEqual([all.length, all[0], all.at(-1)], [23, "default", "night shift"]);
  const taken = await org.ork("admin workspaces create --name w1");
  assert.deepEqual([taken.code, (await org.ork("admin workspaces get w99")).code], [1, 4]);
  assert.match(taken.stderr, /status 409: the name is taken/);
  assert.match((await org.ork("__complete admin workspaces get def")).stdout, /^default\t/);
  assert.deepEqual(org.engine.requests, []);
});

Deno.test("archiving a workspace needs its name or --yes, and ends its keys", async () => {
  await using org = await organization();
  const { key } = await org.json(CREATE_KEY);
  const line = "admin workspaces archive default";
  const typing = (text) => ({ terminal: true, prompts: { text: () => Promise.resolve(text) } });
  const refused = await org.ork(line);
  assert.deepEqual([refused.code, (await org.ork(line, typing("yes"))).code], [2, 1]);
  assert.match(refused.stderr, /would archive workspace "default" for good.*\n.*--yes/);
  assert.equal((await org.ork(`agent list --api-key ${key}`)).code, 0);

  assert.match((await org.ork(line, typing("default"))).stdout, /^Archived workspace wrkspc_/);
  assert.equal((await org.ork(`agent list --api-key ${key}`)).code, 3);
  await org.json("admin workspaces create --name other");
  assert.ok((await org.json("admin workspaces archive other --yes")).archived_at);
});

Deno.test("a key works until it is disabled, archived or expired", async () => {
  await using org = await organization();
  // The expiry goes by the engine's clock, since the user's may be wrong.
  org.engine.behaviour.clockOffsetMs = 5 * 86_400_000;
  const { key, created_at, expires_at } = await org.json(`${CREATE_KEY} --expires 2d`);
  assert.equal(Math.round((Date.parse(expires_at) - Date.parse(created_at)) / 3_600_000), 48);
  const codeWith = async (key) => (await org.ork(`agent list --api-key ${key}`)).code;
  assert.equal((await org.json("admin keys disable ci")).status, "inactive");
  assert.equal(await codeWith(key), 3);
  await org.json("admin keys enable ci");
  assert.equal(await codeWith(key), 0);

  org.engine.behaviour.clockOffsetMs *= 2;
  assert.deepEqual(names(await org.json("admin keys list --status expired")), ["ci"]);
  const next = await org.json(CREATE_KEY);
  assert.equal((await org.json("admin keys archive ci")).id, next.id, "the live key wins the name");
  assert.deepEqual([await codeWith(key), await codeWith(next.key)], [3, 3]);
});

Deno.test("--workspace tells keys of one name apart, and never reaches another's", async () => {
  await using org = await organization();
  await org.json("admin workspaces create --name other");
  const first = await org.json(CREATE_KEY);
  const second = await org.json("admin keys create --workspace other --name ci");
  assert.equal((await org.ork("admin keys archive ci")).code, 2);
  assert.equal((await org.ork("admin keys archive ci --workspace ''")).code, 2);
  assert.equal((await org.ork(`admin keys archive ${first.id} --workspace other`)).code, 4);
  assert.equal((await org.json("admin keys archive ci --workspace other")).id, second.id);
  const { data } = await org.json("admin keys list --workspace default");
  assert.deepEqual(data.map(({ id, status }) => [id, status]), [[first.id, "active"]]);

  const table = async () => (await org.ork("admin keys list", { terminal: 120 })).stdout;
  assert.match(await table(), /ci +other +\S+ +archived/);
  org.admin.inject(/workspaces/, () => new Response(null, { status: 403 }));
  assert.match(await table(), /ci +wrkspc_\w+ +\S+ +archived/);
});

Deno.test("a secret is printed whole and once, and bad input makes no key", async () => {
  await using org = await organization();
  for (
    const flags of [
      "-o id",
      "--query secret",
      "--query abs(key)",
      "--expires 0d",
      "--expires 90",
      "--expires 999999999w",
      "--name ''",
    ]
  ) {
    assert.equal((await org.ork(`${CREATE_KEY} ${flags}`)).code, 2, flags);
  }
  assert.deepEqual(org.admin.requests, []);
  const { stdout, stderr } = await org.ork(`${CREATE_KEY} --debug`, { terminal: 30 });
  const [{ key }] = org.engine.workspace.apiKeys.all();
  assert.deepEqual([stdout.split(key).length, stderr.includes(key)], [2, false]);
  assert.ok(!stderr.includes(org.admin.key));
});

Deno.test("a write whose reply is lost is not sent again", async () => {
  await using org = await organization();
  org.admin.inject(/^POST/, async (pass) => {
    await pass();
    return new Response(null, { status: 502 });
  }, { times: 9 });
  const { code, stderr } = await org.ork(CREATE_KEY);
  assert.deepEqual([code, org.engine.workspace.apiKeys.all().length], [1, 1]);
  assert.match(stderr, /the key may have been created/);
  await org.ork("admin workspaces create --name once");
  assert.equal(org.admin.requests.filter((line) => line.startsWith("POST")).length, 2);
});

Deno.test("--save-context saves the secret in place of printing it", async () => {
  await using org = await organization();
  const line = `${CREATE_KEY} --save-context team`;
  const keys = () => org.engine.workspace.apiKeys.all().map(({ key }) => key);
  const savedKey = async () => (await org.me.config()).contexts.team.api_key;
  const { code, stdout, stderr } = await org.ork(line);
  assert.deepEqual([code, await savedKey()], [0, keys()[0]]);
  assert.ok(!(stdout + stderr).includes(keys()[0]));
  assert.equal((await org.me.ork("agent list --context team")).code, 0);

  // Each of these is found out before there is a key to lose.
  assert.match((await org.ork(line)).stderr, /would replace the credential saved as "team"/);
  const elsewhere = await org.ork(`${line} --yes --registry-url ${org.engine.url}/other`);
  assert.match(elsewhere.stderr, /context "team" is for/);
  const nowhere = await org.ork(`${line}2`, { env: { ORCA_REGISTRY_URL: "" } });
  assert.match(nowhere.stderr, /Give it with --registry-url/);
  assert.equal((await org.ork(`${line}!`)).code, 2);
  assert.equal(keys().length, 1);

  await org.json(`${line} --yes`);
  assert.deepEqual([keys().length, await savedKey()], [2, keys()[0]]);
});

Deno.test("a key that the context's engine refuses is archived, and replaces no credential", async () => {
  await using org = await organization();
  const line = `${CREATE_KEY} --save-context team --yes`;
  await org.json(line);
  org.engine.inject(/agents/, () => new Response(null, { status: 401 }));
  assert.equal((await org.ork(line)).code, 3);
  const [refused, first] = org.engine.workspace.apiKeys.all();
  assert.deepEqual([refused.status, first.status], ["archived", "active"]);
  assert.equal((await org.me.config()).contexts.team.api_key, first.key);

  // An engine that is down says nothing about the key.
  org.engine.inject(/agents/, () => new Response(null, { status: 500 }), { times: 9 });
  assert.match((await org.ork(line)).stderr, /Saved the key[^]*warning: .*status 500/);
});

Deno.test("a key whose secret reaches nobody does not stay active", async () => {
  await using org = await organization();
  async function intoClosedPipe() {
    const env = { ORCA_ADMIN_URL: org.admin.url, ORCA_ADMIN_KEY: org.admin.key };
    const { context, stderr } = testContext({ env });
    context.stdout.write = () => Promise.reject(new ClosedPipeError());
    const code = await runProgram(root, CREATE_KEY.split(" "), context);
    return { code, stderr: stderr.text() };
  }
  const { code } = await intoClosedPipe();
  assert.deepEqual([code, org.engine.workspace.apiKeys.all()[0].status], [1, "archived"]);
  org.admin.inject(/^POST .*apikey_/, () => new Response(null, { status: 500 }));
  assert.match((await intoClosedPipe()).stderr, /still active.*archive apikey_/);
  const { secret } = await org.json(`${CREATE_KEY} --query {id:id,secret:key}`);
  assert.equal(secret, org.engine.workspace.apiKeys.all()[0].key);
});

Deno.test("a key that cannot be saved is printed", async () => {
  await using org = await organization();
  org.admin.inject(/^POST/, async (pass) => {
    await Deno.writeTextFile(org.me.join("config.json"), "{broken");
    return await pass();
  });
  const failed = await org.ork(`${CREATE_KEY} --save-context team`);
  assert.deepEqual([failed.code, failed.json().key], [
    1,
    org.engine.workspace.apiKeys.all()[0].key,
  ]);
});

Deno.test("only the admin API changes the organization's guardrails", async () => {
  await using org = await organization();
  const stdin =
    "name: no-shell\nrule: {kind: builtin, builtin: block_tools, params: {tools: [bash]}}";
  assert.equal((await org.json("admin guardrails create -f -", { stdin })).scope, "organization");
  const member = `--api-key ${org.engine.apiKey}`;
  assert.equal((await org.ork(`guardrails update no-shell --enabled=false ${member}`)).code, 3);
  assert.equal((await org.json("admin guardrails update no-shell --enabled=false")).enabled, false);
  assert.deepEqual(names(await org.json("admin guardrails list")), ["no-shell"]);
  await org.json("admin guardrails delete no-shell");
  assert.deepEqual(names(await org.json(`guardrails list ${member}`)), []);
});

Deno.test("a price is set, changed and deleted for one provider alone", async () => {
  await using org = await organization();
  const create = "admin model-prices create --model m --input-price 1.25 --output-price 10";
  await org.json(create);
  await org.json(`${create} --provider openai --cache-read-price 0`);
  assert.match((await org.ork(create)).stderr, /409[^]*model-prices update/);
  assert.match((await org.ork("admin model-prices create --model m")).stderr, /--input-price/);
  const stdin = "provider: openai\noutput_per_million_tokens: 8";
  assert.equal((await org.ork("admin model-prices update m -f -", { stdin })).code, 2);
  await org.json("admin model-prices update m -f - --provider openai", { stdin });
  const own = async () =>
    (await org.json("admin model-prices list --source operator --all --limit 1")).data
      .map((
        row,
      ) => [row.provider, row.output_per_million_tokens, row.cache_read_per_million_tokens]);
  assert.deepEqual(await own(), [["anthropic", 10, null], ["openai", 8, 0]]);

  await org.json("admin model-prices update m --provider openai --clear cache-read-price");
  assert.equal((await org.ork("admin model-prices delete m -o id")).stdout, "m\n");
  assert.deepEqual(await own(), [["openai", 8, null]]);
  assert.match((await org.ork("admin model-prices get m")).stderr, /no price of its own/);
  const { stderr } = await org.ork("admin model-prices list --limit 1", { terminal: true });
  assert.match(stderr, /--after-id 'anthropic claude-fable-5 seed'/);
});
