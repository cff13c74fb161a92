// Bundles ork into dist/main.js and the chunks that it loads on demand.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { statIfPresent } from "../lib/files.ts";
import { deferLoading } from "./defer_loading.ts";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

// Chunks are named by their content, so old ones would pile up.
if (await statIfPresent(dist)) await Deno.remove(dist, { recursive: true });
const { code } = await new Deno.Command(Deno.execPath(), {
  args: ["bundle", "--quiet", "--code-splitting", "--outdir", "dist", "main.ts"],
  cwd: root,
}).spawn().status;
if (code !== 0) Deno.exit(code);

const chunks = new Map<string, string>();
for await (const { name } of Deno.readDir(dist)) {
  chunks.set(name, await Deno.readTextFile(join(dist, name)));
}
for (const [name, text] of deferLoading(chunks)) await Deno.writeTextFile(join(dist, name), text);
