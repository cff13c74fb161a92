// Bundles ork into dist/main.js and the chunks that it loads on demand.
import { fileURLToPath } from "node:url";
import { statIfPresent } from "../lib/files.ts";

const root = fileURLToPath(new URL("..", import.meta.url));

// Chunks are named by their content, so old ones would pile up.
if (await statIfPresent(`${root}dist`)) await Deno.remove(`${root}dist`, { recursive: true });
const { code } = await new Deno.Command(Deno.execPath(), {
  args: ["bundle", "--quiet", "--code-splitting", "--outdir", "dist", "main.ts"],
  cwd: root,
}).spawn().status;
Deno.exit(code);
