// Plants a secret in every place that takes one, breaks the input or has the server repeat it, and
// searches all that ork prints.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { networkFetch } from "../lib/system/network.ts";
import { ork } from "./support/cli.ts";
import { tempDir } from "./support/files.ts";
import { ALL_GROUPS, apiError, discovery, type Received, serve } from "./support/server.ts";

/** `SECRET` stands for the secret, and `HOST` for the server's host and port. */
interface Place {
  line: string;
  env?: Record<string, string>;
  /** Given as the file `input`, as the config file and on stdin. */
  text?: string;
  /** The line is wrong even before it is broken. */
  mistyped?: boolean;
}

const AUTH = '{"type": "static_bearer", "mcp_server_url": "https://a.test", "token": "SECRET"}';
const AUTH_YAML = "type: static_bearer\nmcp_server_url: https://a.test\ntoken: SECRET\n";
const REPOSITORY =
  '{"type": "github_repository", "url": "https://a.test/r", "authorization_token": "SECRET"}';
const CREDENTIAL = "agent vaults credentials create --vault vlt_1";
const RESOURCE = "agent sessions resources add --session ses_1 --type github_repository";
const SESSION = "agent sessions create --agent agt_1 --environment-id env_1";
const OAUTH = `${CREDENTIAL} --mcp-server-url https://a.test --no-browser --oauth-client-id c`;
const RUN = "run agt_1 hello --environment env_1 --detach";
const NO_KEY = { ORCA_API_KEY: "" };
const saved = (fields: string) => `{"current_context": "a", "contexts": {"a": {${fields}}}}`;
const SAVED = { ORCA_API_KEY: "", ORCA_REGISTRY_URL: "" };

// Words are separated by single spaces; a no-break space is a space within a word.
const word = (text: string) => text.replaceAll(" ", "\u00a0");

const PLACES: Place[] = [
  { line: "agent list --api-key SECRET" },
  { line: "agent list --access-token=SECRET" },
  { line: "agent list", env: { ORCA_API_KEY: "SECRET" } },
  { line: "doctor", env: { ...NO_KEY, ORCA_ACCESS_TOKEN: "SECRET" } },
  { line: "agent list --registry-url http://me:SECRET@HOST" },
  { line: "agent list", env: { ORCA_REGISTRY_URL: "http://me:SECRET@HOST" } },
  { line: "doctor", env: { ORCA_REGISTRY_URL: "me:SECRET@HOST" } },
  { line: "context show", env: { ORCA_REGISTRY_URL: "http://me:SECRET@HOST" } },
  {
    line: "agent list",
    env: { ORCA_REGISTRY_URL: "http://engine.test", HTTP_PROXY: "http://me:SECRET@HOST" },
  },
  {
    line: "agent list",
    env: SAVED,
    text: saved('"registry_url": "http://HOST", "api_key": "SECRET"'),
  },
  { line: "context list", env: SAVED, text: saved('"registry_url": "http://me:SECRET@HOST"') },
  {
    line: "doctor",
    env: SAVED,
    text: saved('"registry_url": "http://HOST", "access_token": "SECRET"'),
  },
  { line: "login --registry-url http://HOST --with-api-key", text: "SECRET\n" },
  { line: "admin keys list", env: { ORCA_ADMIN_URL: "http://HOST/a", ORCA_ADMIN_KEY: "SECRET" } },
  {
    line: "admin keys list",
    env: { ORCA_ADMIN_URL: "http://me:SECRET@HOST/a", ORCA_ADMIN_KEY: "unrelated" },
  },
  {
    line: "admin keys list",
    env: SAVED,
    text: saved(
      '"registry_url": "http://HOST", "admin_url": "http://HOST/a", "admin_key": "SECRET"',
    ),
  },
  { line: "admin login --admin-url http://HOST/a --with-admin-key", text: "SECRET\n" },
  { line: "admin login --with-admin-key SECRET" },
  { line: "login --with-api-key SECRET" },
  { line: "login --with-access-token=SECRET" },
  { line: "--with-api-key SECRET login" },
  { line: "agent --apikey SECRET list", mistyped: true },
  { line: "agent list --apikey=SECRET", mistyped: true },
  { line: "--token SECRET agent list", mistyped: true },
  { line: `api /v1/agents --header ${word("Authorization: Bearer SECRET")}` },
  { line: "api http://me:SECRET@HOST/v1/agents" },
  { line: "api /v1/vaults/vlt_1/credentials -X POST --input input", text: AUTH },
  { line: `${CREDENTIAL} --auth-json ${word(AUTH)}` },
  { line: `${CREDENTIAL} --auth-json ${AUTH.replaceAll('"', "")}` },
  { line: `${CREDENTIAL} --auth-json @input`, text: AUTH },
  { line: `${CREDENTIAL} --auth-json @-`, text: AUTH_YAML },
  { line: `${CREDENTIAL} -f input`, text: `auth: ${AUTH}` },
  { line: `${CREDENTIAL} --mcp-server-url http://me:SECRET@HOST --no-browser` },
  {
    line: "agent vaults credentials update vcrd_1 --vault vlt_1 --auth-json @input",
    text: AUTH_YAML,
  },
  { line: `${RESOURCE} --url https://a.test/r --authorization-token SECRET` },
  { line: `${RESOURCE} --url https://a.test/r --authorization-token-file input`, text: "SECRET\n" },
  { line: `${RESOURCE} --url https://a.test/r --authorization-token-file SECRET` },
  { line: `${RESOURCE} --url https://me:SECRET@a.test/r --authorization-token unrelated` },
  { line: `${OAUTH} --oauth-client-secret-file input`, text: "SECRET\n" },
  { line: `${OAUTH} --oauth-client-secret-file SECRET` },
  { line: `${RUN} --repo https://me:SECRET@a.test/r` },
  { line: `${RUN} --repo https://SECRET@github.com/a/b` },
  { line: `${RUN} --repo https://github.com/a/b`, env: { GITHUB_TOKEN: "SECRET" } },
  { line: `${RUN} --repo https://a.test/r --repo-token-file input`, text: "SECRET\n" },
  { line: `${RUN} --repo https://a.test/r --repo-token-file SECRET` },
  { line: `${RUN} --tool ${word("look=curl -u me:SECRET a.test")}` },
  { line: `${RUN} --tool ${word("curl -u me:SECRET a.test?q=1")}` },
  { line: `${RUN} --tools input`, text: "name: a\ndescription: b\ncommand: SECRET\n" },
  { line: "agent create --name a --model m --mcp-server name=a,url=https://me:SECRET@a.test" },
  { line: "agent create --name a --model m --mcp-server https://me:SECRET@a.test" },
  {
    line: "diff -f input",
    text:
      "kind: Agent\nname: a\nmodel: m\nmcp_servers:\n- name: a\n  url: http://me:SECRET@a.test\n",
  },
  { line: `login --registry-url http://HOST --token-command ${word("echo SECRET")}`, env: NO_KEY },
  { line: "mcp config --api-key SECRET" },
  { line: "mcp config --registry-url http://me:SECRET@HOST" },
  { line: `${SESSION} --resource-json ${word(REPOSITORY)}` },
  { line: `${SESSION} -f input`, text: `{"resources": [${REPOSITORY}]}` },
  {
    line:
      "connections create --name c --type pulsar --pulsar-service-url pulsar://a.test --pulsar-auth-type generic --pulsar-generic-auth-plugin p --pulsar-generic-auth-params SECRET",
  },
  {
    line: "sinks update s --sink-config-file input",
    text: "configs:\n  password: SECRET\n",
  },
  {
    line: "kafka-connect apply -f input",
    text: '{"name": "c", "config": {"connector.class": "C", "db.password": "SECRET"}}',
  },
];

/** What happens to a text, or to the word that holds the secret. */
const BREAKS: ((text: string) => string)[] = [
  (text) => text,
  ...[..."!*|>%@`{[\"'\\", "\\x", "\t", "é", "a: ", "/", "12/"].map((sign) => (text: string) =>
    text.replace("SECRET", `${sign}SECRET`)
  ),
  ...['"', "\n", ": ", "\\", "/x", "\u0001"].map((sign) => (text: string) =>
    text.replace("SECRET", `SECRET${sign}`)
  ),
  (text) => text.replace('"SECRET"', "SECRET"),
  (text) => text.replace('"SECRET"', "“SECRET”"),
  (text) => text.replace('"SECRET"', '["SECRET"]'),
  (text) => text.replace(/: ("?SECRET)/, " $1"),
  (text) => text.replace(/(?<=SECRET).*/s, ""),
  (text) => text.replace("http://", "http:/"),
];

/** How a server may repeat what it was sent, with `padding` characters before the secret. */
const ECHOES: ((said: string) => Response)[] = [
  (said) => new Response(said, { status: 401 }),
  (said) => new Response(`<html><body>${said}</body></html>`, { status: 400 }),
  (said) => Response.json({ error: { message: "x".repeat(1500) + said } }, { status: 400 }),
  (said) =>
    Response.json({ error: { message: "no", details: [{ input: said }] } }, { status: 422 }),
];

const secrets = fc.tuple(
  fc.string({ unit: fc.constantFrom(..."QXZJKqxzj0789"), minLength: 20, maxLength: 20 }),
  fc.constantFrom("", "/", "+", "=", "-", "_", "."),
).map(([text, sign]) => `K${text.slice(0, 10)}${sign}${text.slice(10)}`);

/** Everything in a request that is not ork's own wording. */
function contentOf({ headers, text }: Received) {
  return [headers.get("x-api-key"), headers.get("authorization"), text].join(" ");
}

for (const { line, env = {}, text, mistyped = false } of PLACES) {
  Deno.test(`no secret shows: ${Object.keys(env)} ork ${line.slice(0, 90)} ${text?.slice(0, 20) ?? ""}`, async () => {
    await using dir = await tempDir();
    let reply = (_request: Received) => new Response();
    await using server = serve((request) =>
      request.path === "/apis" ? Response.json(discovery(ALL_GROUPS)) : reply(request)
    );
    const cases = await fc.sample(
      fc.record({
        secret: secrets,
        echo: fc.constantFrom(...ECHOES),
        offset: fc.integer({ min: 460, max: 495 }),
      }),
      { seed: 1, numRuns: BREAKS.length + 8 },
    );
    for (const [index, { secret, echo, offset }] of cases.entries()) {
      const broken = BREAKS[index] ?? BREAKS[0];
      const plant = (template: string) =>
        (template.includes("SECRET") ? broken(template) : template)
          .replace("SECRET", secret).replace("HOST", new URL(server.url).host);
      reply = (request) => {
        // A connector is looked for before it is created.
        if (request.path.endsWith("/c/config")) return apiError(404, "none");
        const said = contentOf(request);
        // The secret lands on the place where a long message is cut.
        return echo("x".repeat(Math.max(0, offset - said.indexOf(secret))) + said);
      };
      for (const name of ["input", "config.json"]) {
        await Deno.writeTextFile(dir.join(name), plant(text ?? ""), { mode: 0o600 });
      }
      const variables: Record<string, string> = {
        ORCA_CONFIG_DIR: dir.join(env === SAVED ? "." : "config"),
        ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, plant(value)])),
      };
      const send = networkFetch((name) => variables[name]);
      const argv = line.split(" ").map((word) => plant(word.replaceAll("\u00a0", " ")));
      const { stdout, stderr } = await ork([
        ...argv,
        "--debug",
        ...index % 2 ? ["--error-format=json"] : [],
      ], {
        server,
        cwd: dir.path,
        stdin: plant(text ?? ""),
        // No program is started, and no other host is asked.
        run: () => Promise.reject(new Deno.errors.NotFound()),
        fetch: (url, init) =>
          [new URL(server.url).host, "engine.test"].includes(new URL(String(url)).host)
            ? send(url, init)
            : Promise.reject(new Error("no such host")),
        env: variables,
      });
      const output = stdout + stderr;
      for (let start = 0; start + 6 <= secret.length; start++) {
        assert(
          !output.includes(secret.slice(start, start + 6)),
          `${secret} shows for ${JSON.stringify([argv, plant(text ?? "")])}:\n${output}`,
        );
      }
      if (index === 0) {
        assert.equal(/unknown (flag|command)|missing/.test(stderr), mistyped, stderr);
      }
    }
  });
}
