// Whether an agent argument means a manifest. Only the argument and the server's names decide, so a
// file that appears in the folder cannot change what a command line means.
import { isAgentName } from "../api/agent_versions.ts";
import type { Names } from "../api/names.ts";

export interface DraftReference {
  /** As it was typed. Summaries, results and runs name the draft by it. */
  label: string;
  path: string;
  /** What follows the `#`. */
  name: string | undefined;
}

const MANIFEST = /^(.+?\.(?:ya?ml|md))(?:#(.*))?$/is;
const EXPLICIT_PATH = /^\.{0,2}[\\/]/;

function parseDraftReference(text: string): DraftReference | undefined {
  const label = text.trim();
  const [, path, name] = MANIFEST.exec(label) ?? [];
  return path === undefined ? undefined : { label, path, name };
}

/** A published agent called `notes.md` wins, and `./notes.md` is always the file. */
export async function draftReferenceIn(
  names: Names,
  text: string,
): Promise<DraftReference | undefined> {
  const reference = parseDraftReference(text);
  if (!reference || EXPLICIT_PATH.test(reference.path)) return reference;
  return await isAgentName(names, reference.label, { liveOnly: true }) ? undefined : reference;
}
