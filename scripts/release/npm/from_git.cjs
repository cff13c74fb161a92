#!/usr/bin/env node
// The `ork` command of `npm install --global git+URL`, which installs the source. Its first run
// builds the bundle. An install script cannot: npm prepares a git package that has one with the
// --global flag still set, which links the temporary clone in place of the package.
// deno-lint-ignore-file explicit-function-return-type
"use strict";
const { existsSync, statSync } = require("node:fs");
const { join, resolve } = require("node:path");
const process = require("node:process");
const { denoPath, fail, launch } = require("./launcher.cjs");

const ROOT = join(__dirname, "../../..");

/** In the user's cache, since the package may belong to root. Each install gets a new one. */
function bundleDirectory() {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const cache = XDG_CACHE_HOME || LOCALAPPDATA || join(require("node:os").homedir(), ".cache");
  // Whole seconds, because the layer of a container image keeps no more.
  const installedAt = Math.floor(statSync(join(ROOT, "package.json")).mtimeMs / 1000);
  const name = encodeURIComponent(ROOT).slice(-200);
  return resolve(cache, "ork", name, String(installedAt));
}

function build(directory) {
  process.stderr.write("Building ork for its first run...\n");
  const { status } = require("node:child_process").spawnSync(
    denoPath(),
    ["run", "--quiet", "--allow-all", "scripts/release/npm/build.ts", directory],
    // Stdin and stdout belong to the command that follows.
    { cwd: ROOT, stdio: ["ignore", 2, 2], env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" } },
  );
  if (status !== 0) {
    fail("cannot build ork\n  Its first run downloads libraries from the npm registry. Try again.");
  }
}

const directory = bundleDirectory();
const flagsFile = join(directory, "runtime_flags.json");
if (!existsSync(flagsFile)) build(directory);
launch(join(directory, "main.js"), require(flagsFile));
