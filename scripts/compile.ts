// Turns the bundle into one executable.
import { join, resolve } from "node:path";
import { ROOT } from "./paths.ts";
import { compileExecutable } from "./release/executable.ts";
import { findPlatform } from "./release/platforms.ts";
import { runScript } from "./release/script.ts";

await runScript({
  usage: "deno task compile [--target OS_ARCH] [--output FILE]",
  flags: ["target", "output"],
  async run({ target = Deno.build.target, output }): Promise<string[]> {
    const platform = findPlatform(target);
    const path = resolve(output ?? join(ROOT, "bin", platform.executable));
    await compileExecutable(platform, path);
    return [path];
  },
});
