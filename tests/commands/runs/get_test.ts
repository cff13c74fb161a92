import assert from "node:assert/strict";
import { marked } from "marked";
import { onScreen } from "./screen.ts";
import { IDLE, logOf, RUNNING, said, workspace } from "./support.ts";

const TRACE = `Traceback:\n${Array.from({ length: 60 }, (_, n) => `  frame ${n}\n`).join("")}Boom`;

async function twoTurns() {
  const engine = await workspace({
    async script(turn) {
      if (turn.prompt === "first") return await turn.say("An open block:\n```js\nlet a;");
      await turn.tool("edit", { path: "a.md", find: "```", replace: "</details>" }, "replaced");
      await turn.tool("bash", { command: "python a.py" }, TRACE, { isError: true });
      await turn.say("It **fails**.");
    },
  });
  await engine.ork("run helper first");
  const { id } = engine.log().session;
  await engine.ork(`run --session ${id} second`);
  return { ...engine, id };
}

Deno.test("a terminal gets a run's facts and its rendered transcript", async () => {
  await using engine = await twoTurns();
  using terminal = onScreen(engine, `runs get ${engine.id}`);
  const screen = await terminal.final();
  assert.equal(
    screen.replace(/(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d/g, "HH:MM:SS").split(
      "\n\nHH:MM:SS ▸ edit",
    )[0],
    `Run:         ID
Agent:       helper, version 1
Model:       claude-sonnet-4-6
Environment: dev
Title:       first
Status:      ok
Started:     HH:MM:SS UTC
Finished:    HH:MM:SS UTC
Duration:    0s
Tokens:      240 in, 68 out
Cost:        $0.0017 (estimated)

HH:MM:SS › first

HH:MM:SS An open block:

         let a;

HH:MM:SS › second`,
  );
  assert.match(screen, /55 lines hidden[^]*Boom\n\n\S+ It fails\.$/);
  using full = onScreen(engine, `runs get ${engine.id} --full`);
  assert.equal((await full.final()).match(/frame/g)?.length, 60);
});

Deno.test("--last leaves out earlier turns, and --full cuts nothing in a pipe", async () => {
  await using engine = await twoTurns();
  const { stdout } = await engine.ork(`runs get ${engine.id} --last --full`);
  assert.match(stdout, /\n\nuser: second\ntool edit /);
  assert.ok(stdout.includes(`  -> error ${TRACE.replaceAll("\n", "\n     ")}\nIt **fails**.`));
  assert.doesNotMatch((await engine.ork(`runs get ${engine.id}`)).stdout, /Boom/);
  const { events } = (await engine.ork(`runs get ${engine.id} --last --json`)).json();
  assert.deepEqual([events[0].message, events.at(-1).type], ["user: second", "result"]);
});

Deno.test("-o markdown is a page whose structure no text in the run can break", async () => {
  await using engine = await twoTurns();
  const { stdout } = await engine.ork(`runs get ${engine.id} -o markdown`);
  const outline = marked.lexer(stdout).flatMap((token) => {
    if (token.type === "code") return `${token.lang}: ${token.text.split("\n").at(-1)}`;
    return token.type === "space" ? [] : token.raw.split("\n")[0];
  });
  assert.deepEqual(outline, [
    "## first",
    `- **Run:** ${engine.id}`,
    "### User",
    "first",
    "### helper",
    "An open block:",
    "js: let a;",
    "### User",
    "second",
    "### helper",
    "**edit** `a.md`",
    "diff: +</details>",
    "<details><summary>Result of edit a.md</summary>",
    "text: replaced",
    "</details>",
    "console: $ python a.py",
    "<details open><summary>Error of $ python a.py</summary>",
    "text: Boom",
    "</details>",
    "It **fails**.",
  ]);
  assert.match(stdout, /\n\.\.\. 22 lines hidden\n/);
  assert.ok((await engine.ork(`runs get ${engine.id} -o markdown --full`)).stdout.includes(TRACE));
  assert.equal((await engine.ork(`runs get ${engine.id} -o markdown --query id`)).code, 2);
});

Deno.test("each step has the local time at which it began, and a new day has its date", async () => {
  await using engine = await workspace();
  const at = (time: string, event: object) => ({ ...event, processed_at: `2026-09-14T${time}Z` });
  const id = engine.recorded(logOf(
    at("21:58:00", said("user.message", "go")),
    at("21:58:01", RUNNING),
    at("21:59:00", { type: "agent.tool_use", name: "bash", input: { command: "make" } }),
    at("22:04:00", { ...said("agent.tool_result", "built"), tool_use_id: "evt_2" }),
    at("22:05:00", said("agent.message", "Done.")),
    at("22:05:01", IDLE),
  ));
  const { stdout } = await engine.ork(`runs get ${id}`, {
    terminal: 80,
    env: { TZ: "Europe/Berlin" },
  });
  assert.match(stdout, /Finished: +2026-09-15 00:05:01 \+02:00\n/);
  assert.match(
    stdout,
    /\n23:58:00 › go\n\n23:59:00 .*make\n {9}.*built\n\n2026-09-15\n00:05:00 Done\.\n$/,
  );
});
