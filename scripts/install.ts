// Installs an `ork` command that runs a copy of the bundle with the Deno on PATH.
import { cp, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { runDeno } from "./release/deno.ts";
import { RUNTIME_FLAGS } from "./release/executable.ts";
import { BUNDLE } from "./release/paths.ts";
import { runScript } from "./release/script.ts";

function installRoot(): string {
  const root = resolve(Deno.env.get("DENO_INSTALL_ROOT") || join(homedir(), ".deno"));
  // Deno takes a root that ends in "bin" for the directory of commands itself.
  return basename(root) === "bin" ? dirname(root) : root;
}

await runScript({
  usage: "[DENO_INSTALL_ROOT=DIR] deno task install",
  async run(): Promise<string[]> {
    const root = installRoot();
    const commands = join(root, "bin");
    // `deno install` only points at a script, and the command has to outlive the checkout.
    const copy = join(root, "lib", "ork");
    await rm(copy, { recursive: true, force: true });
    await cp(BUNDLE, copy, { recursive: true });
    await runDeno([
      "install",
      ...RUNTIME_FLAGS,
      "--global",
      "--force",
      "--name=ork",
      `--root=${commands}`,
      join(copy, "main.js"),
    ], copy);
    return [`Installed ork in ${commands}. Both that directory and deno must be on PATH.`];
  },
});
