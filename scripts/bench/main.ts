// `deno task bench [case...]`. See docs/performance.md.
import { cpus } from "node:os";
import { scratchDirectory } from "../release/scratch.ts";
import { say } from "../say.ts";
import { CASES } from "./cases.ts";
import { writeData } from "./data.ts";
import { startServer } from "./server.ts";

/** Resolves to whether every target was met. */
async function bench(names: readonly string[], directory: string): Promise<boolean> {
  await say(`Deno ${Deno.version.deno}, ${Deno.build.target}, ${cpus()[0]?.model}`);
  await writeData(directory);
  await using server = startServer(directory);
  const setting = { origin: `http://127.0.0.1:${server.addr.port}`, directory };
  let allMet = true;
  for (const [name, run] of Object.entries(CASES).filter(([name]) => names.includes(name))) {
    await say(name);
    const results = await run(setting).catch((error: Error) => [[error.message, false] as const]);
    for (const [figure, met] of results) {
      await say(`  ${met ? "met   " : "MISSED"}  ${figure}`);
      allMet &&= met;
    }
  }
  return allMet;
}

const known = Object.keys(CASES);
if (Deno.args.some((name) => !known.includes(name))) {
  await say(`Usage: deno task bench [${known.join("|")}]...`);
  Deno.exit(2);
}
await using scratch = await scratchDirectory();
Deno.exitCode = await bench(Deno.args.length > 0 ? Deno.args : known, scratch.path) ? 0 : 1;
