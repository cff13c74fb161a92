// Compares skills' files with the server's. Only the files that differ stay in memory.
import { Buffer, isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import pLimit from "p-limit";
import type { ApiClient } from "../api/client.ts";
import { readSkill } from "../api/resources/skill.ts";
import { asString, type Json, type JsonObject } from "../base/json.ts";
import { MIB } from "../base/limits.ts";
import { downloadSkill } from "../skills/download.ts";
import { openSkill } from "../skills/source.ts";
import { isDirectory } from "../system/directories.ts";
import type { Manifest } from "./kinds/kind.ts";
import { CONCURRENT_READS } from "./workspace.ts";

/** A longer text is shown by its digest, as a binary file is. */
const LONGEST_TEXT_BYTES = 128 * 1024;
/** Past this much text in one plan, the rest is shown by digests too. */
const MOST_TEXT_BYTES = 8 * MIB;
/** Skills larger than this are compared one at a time. */
const SMALL_SKILL_BYTES = MIB;

/** The `files` and `executable` fields of a skill's two sides. */
export interface SkillContent {
  desired: JsonObject;
  current: JsonObject;
}

/** The content of each skill that has a `path`. `rowOf` gives the server's skill, if any. */
export async function compareSkills(
  api: ApiClient,
  manifests: readonly Manifest[],
  rowOf: (manifest: Manifest) => Json | undefined,
): Promise<Map<Manifest, SkillContent>> {
  const contents = new Map<Manifest, SkillContent>();
  const show = textsWithinBudget();
  const [anySkill, largeSkill] = [pLimit(CONCURRENT_READS), pLimit(1)];
  await anySkill.map(manifests, async (manifest) => {
    const location = asString(manifest.fields.location);
    if (!location) return;
    const compare = (): Promise<SkillContent> =>
      compareSkill(api, { location, row: rowOf(manifest), show });
    contents.set(manifest, await (await isSmallFolder(location) ? compare() : largeSkill(compare)));
  }).finally(() => [anySkill, largeSkill].forEach((limit) => limit.clearQueue()));
  return contents;
}

// An archive's size is not known until it is unpacked.
async function isSmallFolder(location: string): Promise<boolean> {
  if (!await isDirectory(location)) return false;
  const { files } = await openSkill(location);
  return files.reduce((sum, { size }) => sum + size, 0) <= SMALL_SKILL_BYTES;
}

type Show = (bytes: Uint8Array) => string;

async function compareSkill(
  api: ApiClient,
  { location, row, show }: { location: string; row: Json | undefined; show: Show },
): Promise<SkillContent> {
  const { files } = await openSkill(location);
  const stored = row ? (await downloadSkill(api, readSkill(row))).files : [];
  // macOS may hand back a name in another Unicode form than it was given.
  const differing = new Map(stored.map(({ name, bytes }) => [name.normalize(), bytes]));
  const wanted = new Map<string, string>();
  for (const file of files) {
    const name = file.name.normalize();
    const [bytes, held] = [await file.read(), differing.get(name)];
    if (held && Buffer.compare(bytes, held) === 0) differing.delete(name);
    else wanted.set(name, show(bytes));
    release(bytes);
  }
  const held = [...differing].map(([name, bytes]) => [name, show(bytes)]);
  for (const { bytes } of stored) release(bytes);
  return {
    desired: {
      files: Object.fromEntries(wanted),
      executable: executablesIn(files),
    },
    current: { files: Object.fromEntries(held), executable: executablesIn(stored) },
  };
}

/** Frees a file's bytes now. The garbage collector would let hundreds of megabytes pile up. */
function release({ buffer, byteLength }: Uint8Array): void {
  // A file that is stored uncompressed may share its archive's buffer.
  if (byteLength > 0 && byteLength === buffer.byteLength) (buffer as ArrayBuffer).transfer(0);
}

function executablesIn(
  files: readonly { name: string; executable: boolean | undefined }[],
): string[] | undefined {
  if (files.some(({ executable }) => executable === undefined)) return undefined;
  return files.filter(({ executable }) => executable).map(({ name }) => name.normalize()).sort();
}

function textsWithinBudget(): Show {
  let budget = MOST_TEXT_BYTES;
  return (bytes) => {
    if (
      bytes.length > Math.min(budget, LONGEST_TEXT_BYTES) || !isUtf8(bytes) || bytes.includes(0)
    ) {
      return `${bytes.length} bytes, sha256 ${createHash("sha256").update(bytes).digest("hex")}`;
    }
    budget -= bytes.length;
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  };
}
