// Builds the bundle for from_git.cjs, and removes those of earlier installs beside it.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { OrkError, quote, reasonOf } from "../../../lib/base/errors.ts";
import { entriesOf } from "../../../lib/system/directories.ts";
import { bundleInto } from "../bundle.ts";
import { RUNTIME_FLAGS } from "../executable.ts";
import { runScript } from "../script.ts";

await runScript({
  usage: "deno run -A scripts/release/npm/build.ts DIRECTORY",
  positionals: ["directory"],
  async run({ directory }): Promise<string[]> {
    const parent = dirname(directory);
    const scratch = await mkdir(parent, { recursive: true })
      .then(() => mkdtemp(join(parent, "building-")))
      .catch((error) => {
        throw new OrkError(`cannot write to ${quote(parent)}: ${reasonOf(error)}`, {
          hints: ["Set XDG_CACHE_HOME to a directory that you can write to."],
        });
      });
    try {
      await bundleInto(scratch);
      await writeFile(join(scratch, "runtime_flags.json"), JSON.stringify(RUNTIME_FLAGS));
      // Several first runs may build at once. The first to finish wins.
      await rename(scratch, directory).catch((error) => {
        if (!existsSync(join(directory, "runtime_flags.json"))) throw error;
      });
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
    for (const name of await entriesOf(parent)) {
      if (!/^\d+$/.test(name) || name === basename(directory)) continue;
      await rm(join(parent, name), { recursive: true, force: true });
    }
    return [];
  },
});
