import { MEMORY_STORES } from "../../lib/api/collections.ts";
import { Memories } from "../../lib/api/memories.ts";
import { quote, unreadable, UsageError } from "../../lib/base/errors.ts";
import { countOf, shorten } from "../../lib/base/text.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { Argument } from "../../lib/cli/parse/argument.ts";
import type { Command } from "../../lib/cli/parse/command.ts";
import { completedWith, listOption } from "../../lib/cli/parse/options.ts";
import { command, type RunnableSpec } from "../../lib/cli/parse/tree.ts";
import { requireText } from "../../lib/cli/parse/values.ts";
import { referenceArgument } from "../../lib/cli/resource/resource.ts";
import type { Comparison, Difference } from "../../lib/memory/compare.ts";
import { statIfPresent } from "../../lib/system/files.ts";
import { StateStore } from "../../lib/system/state.ts";

// Nobody expects these to be synced, so they are left out without a word.
const EXPECTED_HIDDEN = /\/\.(ork-memory\.json|orkallow|git|gitignore|gitattributes|DS_Store)$/;

export function folderCommand(
  spec: RunnableSpec & { examples: readonly string[] },
): Command<[string, string], { only?: string[] }> {
  return command({ prints: ["text", "json", "yaml"], ...spec })
    .addArgument(referenceArgument(MEMORY_STORES))
    .addArgument(completedWith(new Argument("<directory>", "The folder"), "files"))
    .addOption(listOption("--only <path>", "Only this memory or folder, such as /ops"));
}

export interface Sides {
  store: string;
  directory: string;
  only: string[] | undefined;
  /** Whether a folder that does not exist counts as an empty one. */
  mayBeNew: boolean;
}

/** Compares the two, and warns of what is left out. */
export async function compareSides(cli: Cli, sides: Sides): Promise<Comparison> {
  const { store, directory, mayBeNew } = sides;
  requireText("the directory", directory);
  const only = sides.only?.map((path) => requireText("--only", path));
  const [{ Folder }, { compare }] = await Promise.all([
    import("../../lib/memory/folder.ts"),
    import("../../lib/memory/compare.ts"),
  ]);
  const root = await cli.input.resolve(directory);
  const info = await statIfPresent(root).catch((error) =>
    Promise.reject(unreadable(directory, error))
  );
  if (info ? !info.isDirectory : !mayBeNew) {
    throw new UsageError(`${quote(directory)} ${info ? "is not a directory" : "does not exist"}`);
  }
  const memories = new Memories(await cli.api(), await cli.names.idOf(MEMORY_STORES, store));
  const machine = new StateStore(cli.context);
  const comparison = await compare(new Folder(root), memories, { only, machine });
  const { folder, store: stored } = comparison.hidden;
  const hidden = [...new Set([...folder.filter((path) => !EXPECTED_HIDDEN.test(path)), ...stored])];
  if (hidden.length > 0) {
    const names = shorten(hidden.join(", "), 300);
    await cli.messages.warn(`left out ${countOf(hidden.length, "hidden path")}: ${names}`);
  }
  return comparison;
}

/** "modified in the folder, deleted in the store" */
export function describeChanges({ changes }: Pick<Difference, "changes">): string {
  return Object.entries(changes).filter(([, change]) => change !== "unchanged")
    .map(([side, change]) => `${change} in the ${side}`).join(", ");
}
