// The npm package as a user gets it: installed by npm with its scripts off, away from the checkout.
import assert from "node:assert/strict";
import { packForNpm } from "../../../scripts/release/npm_package.ts";
import { heldScript, usualLines, workspace } from "../../commands/runs/support.ts";
import { runProgram, TAG } from "../../scripts/release/support.ts";
import { isolatedEnv } from "../../support/bundle.ts";
import { tempDir } from "../../support/files.ts";
import { connectedTerminal } from "../terminal/support.ts";
import { succeed } from "./support.ts";

const NPM_FLAGS = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];

Deno.test("the npm package", async (t) => {
  await using dir = await tempDir({
    "project/deno.json": "{ broken",
    "project/package.json": "{}",
  });
  const tarball = await packForNpm(dir.join("release"), { name: "@acme/ork" });
  await succeed("npm", [
    "install",
    "--global",
    `--prefix=${dir.join("my tools")}`,
    ...NPM_FLAGS,
    tarball,
  ]);
  const ork = dir.join("my tools/bin/ork");

  // Node is the only program on this PATH.
  await Deno.mkdir(dir.join("path"));
  await Deno.symlink(
    (await succeed("node", ["-p", "process.execPath"])).trim(),
    dir.join("path/node"),
  );
  const against = (engine) => ({
    cwd: dir.join("project"),
    clearEnv: true,
    env: isolatedEnv({
      PATH: dir.join("path"),
      DENO_DIR: dir.join("empty-cache"),
      ORCA_REGISTRY_URL: engine.url,
      ORCA_API_KEY: engine.apiKey,
    }),
  });

  await t.step("runs an agent on a prompt from stdin, and passes on an exit code", async () => {
    await using engine = await workspace();
    const options = against(engine);
    assert.equal(
      await succeed(ork, ["run", "helper"], { ...options, input: "hi" }),
      usualLines("hi"),
    );
    assert.equal((await runProgram(ork, ["agent", "get", "nobody"], options)).code, 4);
    assert.deepEqual(dir.list("project"), ["deno.json", "package.json"]);
  });

  await t.step("reads a file that the shell opened", async () => {
    await using engine = await workspace();
    const line =
      `"$0" agent vaults create --query display_name -f /dev/fd/7 7< <(echo display_name: mine)`;
    assert.equal(await succeed("/bin/bash", ["-c", line, ork], against(engine)), "mine\n");
  });

  for (
    const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129], ["SIGKILL", 137]]
  ) {
    await t.step(`passes on ${signal}`, async () => {
      await using engine = await workspace({ script: heldScript().script });
      const child = new Deno.Command(ork, {
        ...against(engine),
        args: ["run", "helper", "hi"],
        stdin: "null",
        stdout: "piped",
        stderr: "null",
      }).spawn();
      let shown = "";
      // The loop ends only when the launcher and ork itself have both closed the pipe.
      for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
        if (!shown.includes("started") && (shown += text).includes("started")) child.kill(signal);
      }
      assert.equal((await child.status).code, code);
    });
  }

  await t.step("outlives a hang-up under nohup", async () => {
    await using engine = await workspace();
    // The reply waits for the signal to be sent to the whole job, as a closing terminal sends it.
    engine.inject(/^GET \/v1\/agents/, (pass) => {
      Deno.kill(-child.pid, "SIGHUP");
      return pass();
    });
    const child = new Deno.Command("/bin/sh", {
      ...against(engine),
      args: ["-c", 'exec /usr/bin/nohup "$0" run helper hi --final >../nohup.out 2>/dev/null', ork],
      stdin: "null",
      detached: true,
    }).spawn();
    assert.equal((await child.status).code, 0);
    assert.match(await dir.read("nohup.out"), /hi/);
  });

  await t.step("has the terminal, where one Ctrl-C stops a turn and not the chat", async () => {
    const { script, release } = heldScript();
    await using terminal = await connectedTerminal({ script });
    await terminal.launch(`'${ork}' chat helper`);
    await terminal.waitFor(/›/);
    await terminal.enter("first");
    await terminal.waitFor(/started/);
    terminal.engine.inject(/^POST .*events$/, (pass) => pass().finally(release));
    await terminal.press("C-c");
    await terminal.waitFor(/cancelled[^›]*›/);
    await terminal.enter("second");
    await terminal.waitFor(/finished second[^›]*›/);
    await terminal.press("C-d");
    await terminal.waitFor(/exit 0 restored/);
  });

  await t.step("runs through npx", async () => {
    const printed = await succeed("npx", ["--yes", `file:${tarball}`, "--version"], {
      cwd: dir.path,
      env: { npm_config_ignore_scripts: "true", npm_config_cache: dir.join("npm-cache") },
    });
    assert.equal(printed, `ork version ${TAG.version}\n`);
  });

  await t.step("says what is missing when Deno's executable was left out", async () => {
    await Deno.remove(dir.join("my tools/lib/node_modules/@acme/ork/node_modules/@deno"), {
      recursive: true,
    });
    const { code, stderr } = await runProgram(ork, ["--version"]);
    assert.match(stderr, /^Error: ork needs the package @deno\/.*\n.*--omit=optional/);
    assert.equal(code, 1);
  });
});
