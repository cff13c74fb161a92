// To `--prune`, a manifest that was emptied or is no longer recognised looks like one that was
// removed. So the files that gave no manifest are examined before anything is archived.
import { splitFrontMatter } from "../base/front_matter.ts";
import { MIB } from "../base/limits.ts";
import { type Input, sourceName } from "../system/input.ts";
import { nameKey, titleOf } from "./identity.ts";
import { MARKDOWN_FILE } from "./markdown.ts";
import { throwIfAny } from "./problems.ts";
import type { Pruned } from "./prune.ts";

const NAME_LINE = /^[ \t{-]*["']?name["']?[ \t]*:[ \t]*["']?([^"'#,\n]*)/gim;
const MANIFEST_LINE = /^[ \t{-]*["']?(kind|model|description|tools)["']?[ \t]*:/im;
/** How much of a file's start is searched for a name. */
const HEAD_LENGTH = 8192;

/** A path that was named or found, and gave no manifest. */
export interface Skipped {
  path: string;
  /** Whether it was read as manifests and held none. */
  isEmpty: boolean;
}

/** A name in a file that is not read as a manifest. */
export interface Declaration {
  path: string;
  name: string;
}

/** Throws for each file or directory that is empty, and resolves to the names in the others. */
export async function checkSkippedFiles(
  input: Input,
  skipped: readonly Skipped[],
): Promise<Declaration[]> {
  const problems: string[] = [];
  const declarations: Declaration[] = [];
  for (const { path, isEmpty } of skipped) {
    const head = isEmpty ? "" : await headOf(await input.resolve(path));
    const couldBeManifest = isEmpty || MARKDOWN_FILE.test(path);
    if (head === undefined || (head.trim() === "" && couldBeManifest)) {
      problems.push(
        `${sourceName(path)} ${head === undefined ? "cannot be read" : "holds no manifest"}, so ` +
          "--prune could archive what it once declared; restore or remove it",
      );
    } else if (MANIFEST_LINE.test(head)) {
      for (const [, name = ""] of head.matchAll(NAME_LINE)) declarations.push({ path, name });
    }
  }
  throwIfAny(problems);
  return declarations;
}

/** `undefined` for a file that cannot be read, such as a broken link. */
async function headOf(path: string): Promise<string | undefined> {
  try {
    const { isFile, size } = await Deno.stat(path);
    if (!isFile || size > MIB) return "(not examined)";
    const text = (await Deno.readTextFile(path)).slice(0, HEAD_LENGTH);
    const head = text.replace(/[\0\ufffd\ufeff]/g, "").replace(/\r\n?/g, "\n");
    // Further down, a README may show a manifest as an example.
    return MARKDOWN_FILE.test(path)
      ? splitFrontMatter(head)?.header ?? head.trim().split("\n\n")[0]
      : head;
  } catch {
    return undefined;
  }
}

export function refuseSkippedOrphans(
  declarations: readonly Declaration[],
  pruned: readonly Pruned[],
): void {
  throwIfAny(
    pruned.flatMap((orphan) =>
      declarations.filter(({ name }) => nameKey(name) === nameKey(orphan.name)).map(({ path }) =>
        `${path} names ${titleOf(orphan)}, which --prune would remove, but is not read as a ` +
        "manifest; check its extension, its --- lines and its kind, or remove it"
      )
    ),
  );
}
