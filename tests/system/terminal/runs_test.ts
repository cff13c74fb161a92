import assert from "node:assert/strict";
import { heldScript } from "../../commands/runs/support.ts";
import { connectedTerminal } from "./support.ts";

Deno.test("the picker filters, and Esc leaves with 130", async () => {
  await using terminal = await connectedTerminal();
  const wanted = await terminal.engine.detached("helper apples");
  await terminal.engine.detached("helper pears");
  await terminal.launch("ork runs get");
  await terminal.waitFor(/pears\n.*apples/);
  await terminal.type("nothing");
  await terminal.press("Enter");
  await terminal.waitFor(/Nothing matches/);
  await terminal.press("C-u");
  await terminal.type("APPL");
  await terminal.waitFor(/1 match/);
  await terminal.press("Enter");
  await terminal.waitFor(new RegExp(`Run: +${wanted}[^]*exit 0 restored`));
  await terminal.launch("ork runs tail");
  await terminal.waitFor(/Search/);
  await terminal.press("Escape");
  await terminal.waitFor(/exit 130 restored/);
});

Deno.test("the picker's cursor stops at both ends", async () => {
  await using terminal = await connectedTerminal();
  for (const prompt of ["oldest", "middle", "newest"]) {
    await terminal.engine.detached(`helper ${prompt}`);
  }
  const moves = { newest: "Up", oldest: "Down Down Down Down", middle: "Up Up Up Down" };
  for (const [title, keys] of Object.entries(moves)) {
    await terminal.launch("ork runs get");
    await terminal.waitFor(/Search/);
    await terminal.press(...keys.split(" "), "Enter");
    await terminal.waitFor(new RegExp(`Title: +${title}[^]*exit 0`));
  }
});

Deno.test("a narrow picker has a line for each run, and searches what it had to cut", async () => {
  await using terminal = await connectedTerminal({}, { columns: 40 });
  const wanted = await terminal.engine.detached("helper 漢字🙂apples");
  await terminal.engine.detached("helper pears");
  await terminal.launch("ork runs get -o table");
  await terminal.waitFor(/ses_.*… *\n.*ses_.*… *\n/);
  await terminal.type("apples");
  await terminal.waitFor(/1 match/);
  await terminal.press("Enter");
  await terminal.waitFor(new RegExp(`^${wanted}[^]*exit 0`, "m"));
});

Deno.test("a live tail shows text before its message is complete, and Ctrl-C detaches", async () => {
  const never = new Promise(() => {});
  await using terminal = await connectedTerminal({
    script: (turn) => turn.say("Partly written", () => turn.until(never)),
  }, { columns: 40 });
  await terminal.launch("ork run helper hi");
  await terminal.waitFor(/^Partly/m);
  await terminal.press("C-c");
  const screen = await terminal.waitFor(/Reattach: ork runs tail[^]*exit 130 restored/);
  assert.doesNotMatch(screen, /written/);
});

Deno.test("an approval shows the input, asks, and the run goes on", async () => {
  await using terminal = await connectedTerminal();
  await terminal.launch("ork run careful hi");
  await terminal.waitFor(/\$ ls \/workspace[^]*Allow bash\?/);
  await terminal.enter("y");
  await terminal.waitFor(/README.md\s+src[^]*finished: ok[^]*exit 0 restored/);
});

Deno.test("SIGTERM at a prompt leaves the terminal as it was", async () => {
  await using terminal = await connectedTerminal();
  await terminal.launch("sh -c 'echo $$ > pid; exec ork run careful hi'");
  await terminal.waitFor(/Allow bash\?/);
  Deno.kill(Number(await terminal.dir.read("pid")), "SIGTERM");
  assert.doesNotMatch(await terminal.waitFor(/exit 143 restored/), /Error/);
  assert.equal(await terminal.cursorIsShown(), true);
});

Deno.test("chat has history, continued lines, a real interrupt and a way back", async () => {
  const { script, release } = heldScript();
  await using terminal = await connectedTerminal({ script });
  const types = () => terminal.engine.log().entries.map(({ event }) => event.type);
  await terminal.launch("ork chat helper");
  await terminal.waitFor(/›/);
  await terminal.enter("first");
  await terminal.waitFor(/^started/m);
  terminal.engine.inject(/^POST .*events$/, (pass) => pass().finally(release));
  await terminal.press("C-c");
  await terminal.waitFor(/\(cancelled\)\s+›/);
  assert.ok(types().includes("user.interrupt"));

  await terminal.press("Up");
  await terminal.enter(" again");
  await terminal.waitFor(/finished first again\s+›/);
  await terminal.enter("two\\");
  await terminal.enter("lines");
  await terminal.waitFor(/finished two\nlines\s+›/);
  await terminal.press("C-c");
  await terminal.waitFor(/Resume with: ork chat --session ses_\w+\s+exit 0 restored/);
});

Deno.test("a new user gets from login to a finished run with no id and no exports", async () => {
  await using terminal = await connectedTerminal();
  const { url, apiKey } = terminal.engine;
  await terminal.enter("unset ORCA_REGISTRY_URL ORCA_API_KEY; export ORCA_CONFIG_DIR=$PWD/config");
  await terminal.launch(`ork login --registry-url ${url}`);
  await terminal.waitFor(/API key/);
  await terminal.enter(apiKey);
  assert.ok(!(await terminal.waitFor(/Logged in[^]*exit 0 restored/)).includes(apiKey));
  await terminal.launch(
    "ork agent create --name mine --model claude-sonnet-4-6 && ork run mine hi",
  );
  await terminal.waitFor(/finished: ok[^]*exit 0 restored/);
});

Deno.test("a run that is brought back with fg leaves the shell's lines alone", async () => {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  await using terminal = await connectedTerminal({
    script: (turn) => turn.say("Partly written", () => turn.until(promise)),
  });
  await terminal.launch("ork run helper hi");
  await terminal.waitFor(/^Partly/m);
  await terminal.press("C-z");
  await terminal.waitFor(/Stopped[^]*exit 148/);
  await terminal.enter("sleep 2.5; echo mine; fg");
  await terminal.waitFor(/^mine[^]*writing/m);
  release();
  await terminal.waitFor(/^mine\s+ork run helper hi\s+Partly written[^]*finished: ok/m);
});
