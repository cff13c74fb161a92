import { dirname, join } from "node:path";

/** A temporary directory that holds `files`. Use it with `await using`. */
export async function tempDir(files: Record<string, string | Uint8Array> = {}) {
  const path = await Deno.realPath(await Deno.makeTempDir({ prefix: "ork-test-" }));
  for (const [name, content] of Object.entries(files)) {
    await Deno.mkdir(dirname(join(path, name)), { recursive: true });
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    await Deno.writeFile(join(path, name), bytes);
  }
  return {
    path,
    join: (...names: string[]) => join(path, ...names),
    read: (name: string) => Deno.readTextFile(join(path, name)),
    list: (name = ".") => [...Deno.readDirSync(join(path, name))].map(({ name }) => name).sort(),
    [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }),
  };
}
