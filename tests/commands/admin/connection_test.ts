import assert from "node:assert/strict";
import { ADMIN_KEY } from "../../engine/admin.ts";
import { KEY, user } from "../contexts/support.ts";
import { startedMachine } from "../local/support.ts";
import { workspace } from "../runs/support.ts";
import { organization } from "./support.ts";

const LIST = "admin workspaces list";

async function loggedIn() {
  const org = await organization();
  const { engine, admin, me } = org;
  const line = `admin login --admin-url ${admin.url} --with-admin-key --registry-url ${engine.url}`;
  const { code, stderr } = await me.ork(line, { stdin: `\ufeff${admin.key}\r\n` });
  assert.equal(code, 0, stderr);
  admin.requests.length = 0;
  return org;
}

Deno.test("admin login saves a key that works, and a logout forgets it", async () => {
  await using org = await loggedIn();
  const { engine, admin, me } = org;
  const saved = async () => (await me.config()).contexts.default;
  const entry = { registry_url: engine.url, admin_url: admin.url, admin_key: admin.key };
  assert.deepEqual(await saved(), entry);
  const wrong = await me.ork("admin login --with-admin-key", { stdin: `${admin.key}x` });
  assert.deepEqual([wrong.code, await saved()], [3, entry]);

  await me.ork("login --with-api-key", { stdin: engine.apiKey });
  assert.equal((await me.ork(LIST)).code, 0);
  for (const line of ["context show", "context list --json", "mcp config"]) {
    assert.ok(!(await me.ork(line)).stdout.includes(admin.key), line);
  }
  await me.ork("admin logout");
  assert.deepEqual(await saved(), { registry_url: engine.url, api_key: engine.apiKey });
  assert.match((await me.ork(LIST)).stderr, /no admin URL/);

  const prompts = {
    text: () => Promise.resolve(admin.url),
    secret: () => Promise.resolve(admin.key),
  };
  assert.match((await me.ork("admin login", { terminal: true, prompts })).stderr, /"Stand-in"/);
  await me.ork("logout");
  assert.deepEqual(await saved(), { registry_url: engine.url });
});

Deno.test("a saved admin key serves only its own address and engine", async () => {
  await using org = await loggedIn();
  await using other = await organization();
  const { me } = org;
  const env = { ORCA_ADMIN_URL: other.admin.url };
  assert.equal((await me.ork(LIST, { env })).code, 3);
  assert.equal((await me.ork(`${LIST} --registry-url ${other.engine.url}`)).code, 2);
  assert.equal((await me.ork(`${LIST} --context typo`)).code, 2);
  assert.deepEqual([org.admin.requests, other.admin.requests], [[], []]);

  const both = { env: { ...env, ORCA_ADMIN_KEY: other.admin.key } };
  await me.ork(LIST, both);
  assert.deepEqual([org.admin.requests.length, other.admin.requests.length], [0, 1]);
  await me.ork(`${LIST} --context default`, both);
  assert.deepEqual([org.admin.requests.length, other.admin.requests.length], [1, 1]);

  const login = `login --context default --with-api-key --registry-url ${other.engine.url}`;
  assert.match((await me.ork(login, { stdin: other.engine.apiKey })).stderr, /key was forgotten/);
  assert.equal((await me.ork(LIST)).code, 2);
});

Deno.test("neither key is sent to the other listener", async () => {
  await using org = await organization();
  const { admin, engine } = org;
  for (
    const [line, env, code] of [
      [LIST, { ORCA_ADMIN_KEY: "", ORCA_API_KEY: KEY }, 3],
      [LIST, { ORCA_ADMIN_URL: "", ORCA_API_KEY: KEY }, 2],
      [LIST, { ORCA_ADMIN_KEY: KEY }, 2],
      [LIST, { ORCA_ADMIN_URL: `${engine.url}/` }, 2],
      [`${LIST} --api-key ${KEY}`, {}, 2],
      [`admin login --with-admin-key --admin-url ${engine.url}`, {}, 2],
      ["agent list", {}, 3],
      ["agent list", { ORCA_API_KEY: admin.key }, 2],
      ["guardrails list", { ORCA_API_KEY: admin.key }, 2],
      ["login --with-api-key", {}, 2],
    ] as const
  ) {
    const result = await org.ork(line, { env, stdin: admin.key });
    assert.deepEqual([result.code, admin.requests, engine.requests], [code, [], []], line);
  }
  assert.ok(!(await org.ork("mcp config")).stdout.includes("ORCA_ADMIN"));
});

Deno.test("a tool handler gets neither admin variable", async () => {
  let seen;
  await using engine = await workspace({
    async script(turn) {
      seen = (await turn.customTool("look", {})).content?.[0].text;
    },
  });
  const tools = [{
    type: "custom",
    name: "look",
    description: "d",
    input_schema: { type: "object" },
  }];
  await engine.api("POST /v1/agents", { name: "looker", model: "claude-sonnet-4-6", tools });
  const env = {
    PATH: Deno.env.get("PATH"),
    ORCA_ADMIN_URL: `${engine.url}/admin`,
    ORCA_ADMIN_KEY: ADMIN_KEY,
    OTHER: "kept",
  };
  const tool = `'look=echo "[$ORCA_ADMIN_URL$ORCA_ADMIN_KEY$OTHER]"'`;
  await engine.ork(`run looker hi --tool ${tool}`, { env });
  assert.equal(seen, "[kept]");
});

Deno.test("a protected context guards the admin API too, with one question", async () => {
  await using org = await loggedIn();
  const { me } = org;
  await me.ork("context set --protected");
  await me.ork("admin keys create --workspace default --name ci");
  for (const line of ["keys archive ci", "workspaces archive default", "logout"]) {
    const { code, stderr } = await me.ork(`admin ${line}`);
    assert.deepEqual([code, stderr.includes('protected context "default"')], [2, true], line);
  }
  const prompts = { text: () => Promise.resolve("default") };
  assert.equal(
    (await me.ork("admin workspaces archive default", { terminal: true, prompts })).code,
    0,
  );
});

Deno.test("a config file with an admin key and protection still opens", async () => {
  await using me = await user(await Deno.readFile(new URL("admin_format.json", import.meta.url)));
  const sent: unknown[] = [];
  const fetch = (url, init) => {
    sent.push([String(url), new Headers(init.headers).get("x-api-key")]);
    return Promise.resolve(Response.json({ data: [] }));
  };
  await me.ork(LIST, { fetch });
  assert.equal((await me.ork("agent archive agt_1", { fetch })).code, 2);
  assert.deepEqual(sent, [[
    "https://admin.orca.example.com/v1/organizations/workspaces",
    ADMIN_KEY,
  ]]);
});

Deno.test("the engine of ork local needs no set-up", async () => {
  await using m = await startedMachine();
  const lastKey = () => m.docker.admin.requests.at(-1)!.headers.get("x-api-key");
  // The port is on record, so the variable that chose it need not be set.
  const env = { ORCA_LOCAL_ADMIN_PORT: new URL(m.docker.registry.url).port };
  const listed = await m.ork(LIST.split(" "), { env });
  assert.deepEqual([listed.code, lastKey()], [0, await m.read("secrets/admin-api-key")]);

  // An older release kept no such record.
  await Deno.remove(m.path("admin-url"));
  const id = await m.read("secrets/workspace-id");
  const create = `admin keys create --workspace ${id} --name me --save-context me`;
  assert.equal((await m.ork(create.split(" "))).code, 0);
  assert.equal((await m.ork(["agent", "list", "--context", "me"])).code, 0);

  const before = m.docker.admin.requests.length;
  const elsewhere = await m.ork([
    ...LIST.split(" "),
    "--registry-url",
    `${m.docker.registry.url}/x`,
  ]);
  assert.deepEqual([elsewhere.code, m.docker.admin.requests.length], [2, before]);
  await m.ork(["context", "set", "local", "--protected"]);
  assert.match(await m.fails(2, "reset"), /protected context "local"/);
});
