import * as fc from "fast-check";
import { dirname, join } from "node:path";
import { differs, digestOf } from "../../../lib/system/file_versions.ts";
import { tempDir } from "../../support/files.ts";

export type Tree = Record<string, { bytes: Uint8Array; executable: boolean }>;

const LINES = ["a\n", "b\n", "c\r\n", "\n", "-- x\n", "++ y\n", "\\ z\n", "é\n", "tail", "\r"];

const content = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.array(fc.constantFrom(...LINES), { maxLength: 25, size: "max" })
      .map((lines) => new TextEncoder().encode(lines.join(""))),
  },
  fc.uint8Array({ maxLength: 200, size: "max" }),
  fc.constant(new TextEncoder().encode("the same in many files\n".repeat(3))),
);

/** Some of its names are a file in one tree and a folder in another. */
export const trees: fc.Arbitrary<Tree> = fc.dictionary(
  fc.constantFrom("a", "a/b", "a/c d.txt", 'q"x', "é/ü.md", "-n", "d/e/f", "d/e", " lead", "b/a b"),
  fc.record({ bytes: content, executable: fc.boolean() }),
  { noNullPrototype: true },
).map((tree) =>
  Object.fromEntries(
    Object.entries(tree).filter(([path]) =>
      !Object.keys(tree).some((other) => other.startsWith(`${path}/`))
    )
      .map(([path, file]) => [path, { ...file }]),
  )
);

export function writeTree(root: string, tree: Tree) {
  for (const [name, { bytes, executable }] of Object.entries(tree)) {
    Deno.mkdirSync(dirname(join(root, name)), { recursive: true });
    Deno.writeFileSync(join(root, name), bytes, { mode: executable ? 0o755 : 0o644 });
  }
}

export function readTree(root: string, prefix = ""): Tree {
  const tree: Tree = {};
  for (const { name, isDirectory, isFile } of Deno.readDirSync(root)) {
    const path = join(root, name);
    if (isDirectory && name !== ".git") Object.assign(tree, readTree(path, `${prefix}${name}/`));
    if (!isFile) continue;
    const executable = (Deno.statSync(path).mode! & 0o100) !== 0;
    tree[prefix + name] = { bytes: Deno.readFileSync(path), executable };
  }
  return tree;
}

/** The text of each file, with a star after the name of an executable one. */
export function textsIn(root: string): Record<string, string> {
  return Object.fromEntries(
    Object.entries(readTree(root))
      .map((
        [name, { bytes, executable }],
      ) => [executable ? `${name}*` : name, new TextDecoder().decode(bytes)]),
  );
}

/** The change from one tree to another. Use it with `await using`. */
export async function changeBetween(old: Tree, fresh: Tree) {
  const contents = await tempDir(Object.fromEntries(
    [...Object.values(old), ...Object.values(fresh)].map(({ bytes }) => [digestOf(bytes), bytes]),
  ));
  const version = (file) => file && { digest: digestOf(file.bytes), executable: file.executable };
  return {
    files: Object.keys({ ...old, ...fresh }).sort()
      .map((path) => ({ path, before: version(old[path]), after: version(fresh[path]) })).filter(
        differs,
      ),
    locate: (digest: string) => Promise.resolve(contents.join(digest)),
    [Symbol.asyncDispose]: contents[Symbol.asyncDispose],
  };
}
