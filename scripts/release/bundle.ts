import { rm } from "node:fs/promises";
import { join } from "node:path";
import { entriesOf } from "../../lib/system/directories.ts";
import { runDeno } from "./deno.ts";

// For Deno's own platform, the bundler adds an import of `node:module` that every command would
// pay for. The browser's also picks the ES modules of packages that have both kinds.
const PLATFORM = ["--platform", "browser", "--external", "node:*"];

/** Replaces `directory` with ork's `main.js` and the chunks that it loads on demand. */
export async function bundleInto(directory: string): Promise<void> {
  // Chunks are named by their content, so old ones would pile up.
  await rm(directory, { recursive: true, force: true });
  await runDeno([
    "bundle",
    "--quiet",
    // Deno does not look for it inside node_modules, where npm puts an install from git.
    "--config=deno.json",
    ...PLATFORM,
    "--code-splitting",
    "--outdir",
    directory,
    "main.ts",
  ]);
  for (const name of await entriesOf(directory)) {
    const path = join(directory, name);
    await Deno.writeTextFile(path, withLazyChunksHidden(await Deno.readTextFile(path)));
  }
}

/** Deno reads every chunk that a literal `import()` names before it runs the first line. */
function withLazyChunksHidden(code: string): string {
  return code.replace(/\bimport\(("\.\/[^"]+\.js")\)/g, "import(String($1))");
}
