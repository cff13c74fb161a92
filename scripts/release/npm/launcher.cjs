// Runs a bundle of ork with the Deno that npm installed.
// deno-lint-ignore-file explicit-function-return-type
"use strict";
const { spawn } = require("node:child_process");
const { dirname, join } = require("node:path");
const process = require("node:process");
const { pathToFileURL } = require("node:url");

const WINDOWS = process.platform === "win32";

function fail(message) {
  process.stderr.write(`Error: ${message}\n`);
  process.exit(1);
}

/** The executable is taken from its platform's package, so no install script has to have run. */
function denoPath() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@deno/${platform}${process.platform === "linux" ? "-glibc" : ""}`;
  try {
    const paths = [dirname(require.resolve("deno/package.json"))];
    const manifest = require.resolve(`${name}/package.json`, { paths });
    return join(dirname(manifest), WINDOWS ? "deno.exe" : "deno");
  } catch {
    fail(
      `ork needs the package ${name}, which is not installed\n` +
        "  Install ork without --omit=optional. It runs on macOS, Windows and Linux with glibc.",
    );
  }
}

/** Node passes on only the three standard streams, and `<(…)` or `3>log` name other ones. */
function descriptorsFor(args) {
  const stdio = ["inherit", "inherit", "inherit"];
  for (const [, digits] of args.join("\0").matchAll(/\/(?:dev|proc\/self)\/fd\/(\d{1,4})\b/g)) {
    const descriptor = Number(digits);
    if (!require("node:fs").existsSync(`/dev/fd/${descriptor}`)) continue;
    while (stdio.length <= descriptor) stdio.push("ignore");
    stdio[descriptor] = descriptor;
  }
  return stdio;
}

/**
 * Node forgets that `nohup` had it ignore SIGHUP. What `nohup` leaves is output to files, where a
 * hang-up loses no reader.
 */
function outlivesHangUp() {
  return !WINDOWS && [1, 2].every((descriptor) => {
    const target = require("node:fs").fstatSync(descriptor);
    return target.isFile() ||
      (target.isCharacterDevice() && !require("node:tty").isatty(descriptor));
  });
}

function launch(entry, runtimeFlags) {
  const args = process.argv.slice(2);
  const options = {
    stdio: descriptorsFor(args),
    env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", ORK_LAUNCHER_PID: String(process.pid) },
  };
  const deno = denoPath();

  // The listeners come first, or a signal could end this process and leave ork running. On Windows
  // the console signals ork itself, and `kill` would end it with no clean-up.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) {
    process.on(signal, () => WINDOWS || child.kill(signal));
  }
  const watchdog = `--preload=${pathToFileURL(join(__dirname, "watchdog.mjs"))}`;
  const command = [deno, "run", ...runtimeFlags, watchdog, entry, ...args];
  if (outlivesHangUp()) command.unshift("/bin/sh", "-c", 'trap "" HUP; exec "$@"', "ork");
  const child = spawn(command[0], command.slice(1), options);
  child.on("error", (error) => fail(`cannot start ${deno}: ${error.message}`));
  child.on("exit", (code, signal) => {
    process.exit(code ?? 128 + require("node:os").constants.signals[signal]);
  });
}

module.exports = { denoPath, fail, launch };
