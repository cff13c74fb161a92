// Writes the archives of a release, and their checksums, to release/.
import { RELEASE } from "./paths.ts";
import { compileExecutable } from "./release/executable.ts";
import { packageRelease } from "./release/package.ts";
import { runScript } from "./release/script.ts";
import { parseCheckoutTag } from "./release/tag.ts";

await runScript({
  usage: "deno task release TAG",
  positionals: ["tag"],
  run: ({ tag }) =>
    packageRelease(parseCheckoutTag(tag), { directory: RELEASE, compile: compileExecutable }),
});
