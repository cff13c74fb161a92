// Bundles ork into dist/main.js and the chunks that it loads on demand.
import { join } from "node:path";
import { statIfPresent } from "../lib/files.ts";
import { deferLoading } from "./defer_loading.ts";
import { joinStartupChunks } from "./join_startup.ts";
import { BUNDLE, ROOT } from "./paths.ts";

async function bundle(...args: string[]): Promise<void> {
  const { code } = await new Deno.Command(Deno.execPath(), {
    args: ["bundle", "--quiet", ...args],
    cwd: ROOT,
  }).spawn().status;
  if (code !== 0) Deno.exit(code);
}

// Chunks are named by their content, so old ones would pile up.
if (await statIfPresent(BUNDLE)) await Deno.remove(BUNDLE, { recursive: true });
await bundle("--code-splitting", "--outdir", "dist", "main.ts");

const chunks = new Map<string, string>();
for await (const { name } of Deno.readDir(BUNDLE)) {
  chunks.set(name, await Deno.readTextFile(join(BUNDLE, name)));
}
for (const [name, text] of deferLoading(chunks)) await Deno.writeTextFile(join(BUNDLE, name), text);

await joinStartupChunks(
  BUNDLE,
  (entry, output) => bundle("--no-config", "--output", output, entry),
);
