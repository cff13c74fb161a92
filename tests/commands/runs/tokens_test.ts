// A token in a message reaches the agent, but neither a title nor the chat's history.
import assert from "node:assert/strict";
import { History } from "../../../lib/cli/prompt/history.ts";
import { ork, testContext } from "../../support/cli.ts";
import { GITHUB_TOKEN, PRIVATE_KEY, randomText } from "../../support/fake_secrets.ts";
import { tempDir } from "../../support/files.ts";
import { connect } from "../mcp/support.ts";
import { workspace } from "./support.ts";

const HEX = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b";
const WITH_TOKENS = [
  ["use ", GITHUB_TOKEN],
  ["use ", `orca_${randomText(40, "o")}`],
  ["use ", PRIVATE_KEY],
  ["send ", `eyJ${randomText(33, "a")}.${randomText(60, "b")}.${randomText(43, "c")}`],
  ["open ", `postgres://app:${randomText(14, "p")}9Z@db.acme.io/main`],
  ["set API_KEY=", HEX],
  [`${"word ".repeat(9)}`, GITHUB_TOKEN],
];
const HARMLESS = [
  `Review commit ${HEX}`,
  "Why did ses_4D8N2VQ7KX1M5TRB9CZH fail?",
  "Fix src/components/UserProfileSettings2/index.tsx",
  "Order 3f2504e0-4f89-41d3-9a0c-0305e82c3301 is late",
  "Read https://example.com/docs/getting-started",
];

Deno.test("a title ends where a token starts, and other text stays", async () => {
  await using engine = await workspace();
  async function titleOf(...argv: string[]) {
    await ork(["run", "helper", ...argv], { server: engine, fetch: engine.fetch });
    return engine.log().session.title;
  }
  for (const [before, token] of WITH_TOKENS) {
    assert.equal(await titleOf(`${before}${token} now`), `${before}[redacted]`);
    assert.ok(engine.log().entries[0].event.content[0].text.includes(token));
  }
  for (const prompt of HARMLESS) assert.equal(await titleOf(prompt), prompt);
  assert.equal(await titleOf("hi", "--title", `with ${GITHUB_TOKEN}`), "with [redacted]");
});

Deno.test("chat, a batch and the MCP server keep a token out of the title too", async () => {
  await using engine = await workspace();
  const prompt = `${"word ".repeat(8)}${GITHUB_TOKEN}`;
  await using dir = await tempDir({ "cases.jsonl": JSON.stringify({ id: "a", prompt }) });
  await using mcp = await connect(engine);
  await engine.ork("chat helper", { stdin: prompt });
  await engine.ork("batch helper --cases cases.jsonl", { cwd: dir.path });
  await mcp.run("helper", prompt);
  const { data } = await engine.api("GET /v1/sessions");
  assert.deepEqual(data.map(({ title }) => title.endsWith("word [redacted]")), [true, true, true]);
});

Deno.test("a message with a token is not saved in the history", async () => {
  await using dir = await tempDir();
  const { context } = testContext({ env: { ORCA_CONFIG_DIR: dir.path } });
  const open = () => History.open(context, assert.fail);
  const history = await open();
  for (const message of [...WITH_TOKENS.map((parts) => parts.join("")), ...HARMLESS]) {
    await history.add(message);
  }
  assert.deepEqual((await open()).messages, HARMLESS.toReversed());
});
