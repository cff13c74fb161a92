import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** What `deno task build` writes. */
export const BUNDLE = join(ROOT, "dist");

/** What `deno task release` writes. */
export const RELEASE = join(ROOT, "release");
