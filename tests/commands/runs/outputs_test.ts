// No file is lost: neither one that the agent wrote, nor one of the user's, nor an upload in use.
import assert from "node:assert/strict";
import { systemClock } from "../../../lib/system/clock.ts";
import { apiError } from "../../support/server.ts";
import { PADDING, project, writes } from "./code_support.ts";

/** A user whose engine lists each file this late, on a clock that only ork's own waits move on. */
async function lagging(lagMs: number) {
  let now = Date.now();
  let pending: { due: number; task(): void }[] = [];
  const user = await project({}, { now: () => now, outputLagMs: lagMs });
  await Deno.mkdir(user.root);
  user.engine.workspace.later = (ms, task) => void pending.push({ due: now + ms, task });
  const waited = { ms: 0 };
  const clock = {
    ...systemClock,
    now: () => now,
    sleep(ms: number, signal) {
      const isOver = user.engine.log()?.session.status === "idle";
      if (isOver) [now, waited.ms] = [now + ms, waited.ms + ms];
      for (const { task } of pending.filter(({ due }) => due <= now)) task();
      pending = pending.filter(({ due }) => due > now);
      return systemClock.sleep(0, signal);
    },
  };
  return { ...user, waited, ork: (line: string) => user.ork(line, { clock }) };
}

const scripted = (command: string) => async (turn) => {
  turn.writeFile("late.txt", "late");
  await turn.tool("bash", { command }, "");
};
const runsIn = ({ engine }) => engine.workspace.sessions.all().length;
const filesIn = ({ engine }) =>
  engine.workspace.files.all().map(({ bytes }) => new TextDecoder().decode(bytes)).sort();

Deno.test("files of one name in two folders are both saved", async () => {
  await using user = await lagging(0);
  const files = { "api/index.md": "api", "cli/index.md": "cli" };
  user.agent(writes(files));
  assert.equal((await user.ork("run helper hi --output-dir .")).code, 0);
  assert.deepEqual([user.texts(), user.waited.ms < 1000], [files, true]);
});

Deno.test("a file that is listed late is waited for", async () => {
  const cases = [
    [7000, scripted("python report.py")],
    [25_000, scripted("date > /mnt/session/outputs/late.txt")],
    [70_000, writes({ "late.txt": "late" })],
  ] as const;
  for (const [lagMs, script] of cases) {
    await using user = await lagging(lagMs);
    user.agent(script);
    const { code } = await user.ork("run helper hi --output-dir .");
    assert.deepEqual([code, user.texts()], [0, { "late.txt": "late" }], `${lagMs} ms`);
  }
});

Deno.test("--rm waits for the last scan before it believes that a command saved nothing", async () => {
  await using user = await lagging(40_000);
  user.agent(scripted("python report.py"));
  const { code } = await user.ork("run helper hi --output-dir . --rm");
  assert.deepEqual([code, user.texts(), runsIn(user)], [0, { "late.txt": "late" }, 0]);
  assert.ok(user.waited.ms < 50_000, `${user.waited.ms} ms`);
});

Deno.test("a last version that is never listed is a failure, and the run is kept", async () => {
  await using user = await lagging(0);
  user.agent(async (turn) => {
    await writes({ a: "1", b: "draft" })(turn);
    user.engine.behaviour.outputLagMs = Infinity;
    await turn.write("b", "final");
  });
  const { code, stderr } = await user.ork("run helper hi --output-dir . --rm");
  assert.deepEqual([code, user.texts().a, runsIn(user)], [1, "1", 1]);
  assert.match(stderr, /has not listed what run \w+ wrote to "b"/);
});

Deno.test("a file whose path the log never gives is not saved under its bare name", async () => {
  await using user = await lagging(0);
  user.agent((turn) => {
    turn.writeFile("docs/a.md", "text");
    turn.log.entries.pop();
  });
  const { code } = await user.ork("run helper hi --output-dir .");
  assert.deepEqual([code, user.texts()], [1, {}]);
});

Deno.test("nothing is waited for after no tool, after reading, or for a file that was removed", async () => {
  for (const script of [() => {}, (turn) => turn.tool("read", { path: "/a" }, "text")]) {
    await using user = await lagging(7000);
    user.agent(script);
    assert.deepEqual([(await user.ork("run helper hi --output-dir . --rm")).code, runsIn(user)], [
      0,
      0,
    ]);
    assert.ok(user.waited.ms < 1000, `${user.waited.ms} ms`);
  }
  await using user = await lagging(Infinity);
  user.agent(async (turn) => {
    await turn.write("try.py", "print(1)");
    await turn.tool("bash", { command: "python try.py; rm try.py" }, "1");
  });
  assert.equal((await user.ork("run helper hi --output-dir .")).code, 0);
});

Deno.test("only what ork saved or sent, and is unchanged, is replaced without --force", async () => {
  for (const padding of [{}, PADDING]) {
    await using user = await project({ sent: "1", edited: "1", ".env": "A=1", ...padding });
    const files = { sent: "2", edited: "2", ".env": "A=2", fresh: "2" };
    user.agent(async (turn) => (await user.edit("edited", "mine"), await writes(files)(turn)));
    const { code, stderr } = await user.ork("run helper hi --dir . --output-dir . --rm");
    const kept = { ...files, ...padding, edited: "mine", ".env": "A=1" };
    assert.deepEqual([code, user.texts(), runsIn(user)], [1, kept, 1]);
    assert.match(stderr, /".env" is not saved[^]*"edited" is not saved[^]*--force/);

    await user.edit("fresh", "mine");
    assert.equal((await user.ork("runs download ID --output-dir .")).code, 1);
    assert.equal(user.texts().fresh, "mine");
    assert.equal((await user.ork("runs download ID --output-dir . --force")).code, 0);
    assert.deepEqual(user.texts(), { ...files, ...padding });

    user.agent(writes({ fresh: "3" }));
    assert.equal((await user.ork("run helper hi --output-dir .", { env: { HOME: "" } })).code, 1);
    assert.equal((await user.ork("run helper hi --output-dir .")).code, 0);
  }
  await using user = await project({ "in.txt": "1" });
  user.agent(writes({ "in.txt": "2" }));
  assert.equal((await user.ork("run helper hi --file in.txt --output-dir .")).code, 0);
});

Deno.test("a file that the user saves during its download is not replaced", async () => {
  await using user = await lagging(0);
  user.agent(writes({ a: "agent" }));
  user.engine.inject(/^GET .*\/content/, (pass) => user.edit("a", "mine").then(pass));
  const { code } = await user.ork("run helper hi --output-dir .");
  assert.deepEqual([code, user.texts()], [1, { a: "mine" }]);
});

Deno.test("--rm keeps a run that has, or may have, files that are not saved", async () => {
  await using user = await lagging(7000);
  user.agent(scripted("python report.py"));
  assert.match((await user.ork("run helper hi --rm")).stderr, /wrote 1 file[^]*is kept/);
  user.agent(() => {});
  await user.ork("run more --session ID --rm");
  assert.equal(runsIn(user), 1);
  user.engine.inject(/^GET .*\/files/, () => apiError(500, "broken"));
  assert.match((await user.ork("run helper hi --rm")).stderr, /is kept/);
  assert.equal(runsIn(user), 2);
});

Deno.test("--rm takes a run's outputs with it, but keeps a deletion that no saved file shows", async () => {
  await using user = await project({ a: "1", b: "x" });
  user.agent(async (
    turn,
  ) => (await turn.write("a", "draft"), await writes({ a: "2", b: null })(turn)));
  await user.ork("run helper hi --dir . --apply --rm");
  assert.deepEqual([user.texts(), runsIn(user), filesIn(user)], [{ a: "2" }, 0, []]);
  user.agent(writes({ a: null }));
  await user.ork("run helper hi --dir . --output-dir ../out --rm");
  assert.equal(runsIn(user), 1);
});

Deno.test("an upload is deleted only by the command that created it, and only if nothing uses it", async () => {
  await using user = await project({
    LICENSE: "licence",
    byHand: "by hand",
    own: "own",
    shared: "shared",
  });
  await user.ork("agent files create -f byHand");
  await user.ork("run helper hi --file LICENSE");
  const all = "--file LICENSE --file byHand --file own --file shared";
  user.engine.inject(/^POST \/v1\/sessions$/, () => apiError(400, "refused"));
  assert.equal((await user.ork(`run helper hi ${all}`)).code, 1);
  assert.deepEqual(filesIn(user), ["by hand", "licence"]);

  user.agent(async () => (user.agent(() => {}), await user.ork("run helper hi --file shared")));
  await user.ork(`run helper hi ${all} --rm`);
  assert.deepEqual([runsIn(user), filesIn(user)], [2, ["by hand", "licence", "shared"]]);

  await user.ork("run helper hi --file byHand");
  await user.ork("agent files create -f shared");
  user.engine.behaviour.clockOffsetMs = 3 * 86_400_000;
  await user.ork("runs prune --older-than 1d --with-uploads --yes");
  assert.deepEqual([runsIn(user), filesIn(user)], [0, ["by hand", "shared"]]);
});
