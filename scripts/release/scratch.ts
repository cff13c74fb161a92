export interface Scratch extends AsyncDisposable {
  path: string;
}

/** A temporary directory. Use it with `await using`. */
export async function scratchDirectory(): Promise<Scratch> {
  const path = await Deno.makeTempDir({ prefix: "ork-" });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}
