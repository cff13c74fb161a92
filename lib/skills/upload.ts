// Turns what a user points at into the parts of a skill upload. What the engine would take as it is
// goes up as it is, and what ork cannot make sense of is left for the engine to judge.
import { basename, dirname, join } from "node:path";
import type { Part } from "../api/multipart.ts";
import { contentTypeOf } from "../base/content_type.ts";
import { quote, UsageError } from "../base/errors.ts";
import { ALLOW_FILE } from "../base/withheld.ts";
import { isDirectory } from "../system/directories.ts";
import { type Input, sourceName, type Upload } from "../system/input.ts";
import { isZip, unzip } from "./archive.ts";
import { declaredName, fitsName } from "./declaration.ts";
import { listSkillFiles, MANIFEST, pathWithin, type SkillFile } from "./directory.ts";
import { secretsAmong, withoutSecrets } from "./secrets.ts";
import {
  findSkillFolder,
  fromDisk,
  noSkillIn,
  NOT_A_SKILL_FILE,
  openPacked,
  readManifest,
  readPacked,
  type SourceFile,
  zipSkill,
} from "./source.ts";

const FIELD = "files[]";
const ZIP_TYPE = "application/zip";

export type FilePart = Extract<Part, { filename: string }>;

interface UploadOptions {
  /** For all files but `SKILL.md`. */
  contentType: string | undefined;
  warn(message: string): Promise<void>;
}

/**
 * The `files[]` parts for one archive, or for files and directories with a `SKILL.md` at their
 * root. Every local check is made before this returns.
 */
export async function skillParts(
  input: Input,
  paths: readonly string[],
  options: UploadOptions,
): Promise<FilePart[]> {
  const [only = ""] = paths;
  const isPacked = paths.length === 1 && basename(only) !== MANIFEST &&
    !await isDirectory(await input.resolve(only));
  return isPacked
    ? [await packedPart(input, only, options)]
    : await looseParts(input, paths, options);
}

async function packedPart(
  input: Input,
  path: string,
  { contentType, warn }: UploadOptions,
): Promise<FilePart> {
  const bytes = await readPacked(input, path);
  const skill = await openPacked(bytes, path);
  const isNamedZip = /\.zip$/i.test(path);
  const filename = basename(sourceName(path)) + (isNamedZip ? "" : ".zip");
  const asItIs = {
    name: FIELD,
    filename,
    contentType: contentType ?? ZIP_TYPE,
    content: inMemory(bytes),
  };
  if (!skill) {
    if (isNamedZip) return asItIs;
    throw noSkillIn(path, NOT_A_SKILL_FILE);
  }
  const name = declaredName(await readManifest(skill.files), skill.manifestName);
  const { soleFolder } = skill;
  const folder = dirname(await input.resolve(path));
  const isReady = isZip(bytes) && soleFolder && (!name || fitsName(soleFolder, name));
  if (isReady && await isFreeOfSecrets(input, { zip: bytes, folder })) return asItIs;
  if (skill.leftOut.length > 0) {
    await warn(`hidden files and links are left out: ${skill.leftOut.join(", ")}`);
  }
  const files = await withoutSecrets(input, { folder, files: skill.files, warn });
  return await zipPart(name ?? "skill", files);
}

/** A zip that goes up as it is takes its hidden files along, so every entry is checked. */
async function isFreeOfSecrets(
  input: Input,
  { zip, folder }: { zip: Uint8Array; folder: string },
): Promise<boolean> {
  let entries;
  try {
    entries = unzip(zip, ({ name }) => name.replace(/^[^/]*\//, ""));
  } catch {
    return false;
  }
  const files = entries.map(({ name, bytes }) => ({ name, read: () => Promise.resolve(bytes) }));
  return (await secretsAmong(input, { folder, files })).length === 0;
}

async function looseParts(
  input: Input,
  given: readonly string[],
  { contentType, warn }: UploadOptions,
): Promise<FilePart[]> {
  const { root, onDisk } = await gather(input, given, warn);
  const files = onDisk.map(fromDisk);
  const manifest = await readManifest(files);
  const name = declaredName(manifest, join(root, MANIFEST));
  const folder = !name || fitsName(basename(root), name) ? basename(root) : name;
  // Only a zip keeps the bit that lets a script run.
  if (files.some(({ executable }) => executable)) return [await zipPart(folder, files)];

  const isMarkdown = (name: string): boolean => /(^|\/)skill\.md$/i.test(name);
  if (contentType && files.every(({ name }) => isMarkdown(name))) {
    await warn(`--content-type is ignored: ${MANIFEST} is always text/markdown`);
  }
  const parts: FilePart[] = [];
  for (const { name, path } of onDisk) {
    parts.push({
      name: FIELD,
      filename: `${folder}/${name}`,
      contentType: isMarkdown(name) ? "text/markdown" : contentType ?? contentTypeOf(name),
      content: name === MANIFEST ? inMemory(manifest) : await input.upload(path),
    });
  }
  return parts;
}

/** The files that the paths stand for. The last directory or `SKILL.md` among them is the root. */
async function gather(
  input: Input,
  paths: readonly string[],
  warn: UploadOptions["warn"],
): Promise<{ root: string; onDisk: SkillFile[] }> {
  const named = new Set(await Promise.all(paths.map((path) => input.resolve(path))));
  // `place` is where a file stands in the skill, as an absolute path with links unresolved.
  const found: (Omit<SkillFile, "name"> & { place: string; shown: string })[] = [];
  let root: string | undefined;
  for (const path of paths) {
    const place = await input.resolve(path);
    if (!await isDirectory(place)) {
      const { size = 0 } = await input.upload(path);
      found.push({ path: place, place, shown: path, size, executable: false });
      if (basename(place) === MANIFEST) root = dirname(place);
      continue;
    }
    const folder = root = join(place, await findSkillFolder(place, path));
    const { files, hidden } = await listSkillFiles(folder);
    const left = hidden.filter((name) => name !== ALLOW_FILE && !named.has(join(folder, name)));
    if (left.length > 0) await warn(`hidden files are left out: ${left.join(", ")}`);
    const unnamed = files
      .map((file) => ({
        ...fromDisk(file),
        ...file,
        place: join(folder, file.name),
        shown: file.path,
      }))
      .filter((file) => !named.has(file.place));
    found.push(...await withoutSecrets(input, { folder, files: unnamed, warn }));
  }
  if (root === undefined) throw noSkillIn(paths.join(", "));
  const onDisk = found.map((file) => {
    const name = pathWithin(root, file.place);
    if (name) return { ...file, name };
    throw new UsageError(`${quote(file.shown)} is outside ${quote(root)}, which holds ${MANIFEST}`);
  });
  return { root, onDisk };
}

export async function zipPart(folder: string, files: readonly SourceFile[]): Promise<FilePart> {
  const content = inMemory(await zipSkill(folder, files));
  return { name: FIELD, filename: `${folder}.zip`, contentType: ZIP_TYPE, content };
}

function inMemory(bytes: Uint8Array): Upload {
  return { size: bytes.length, open: () => ReadableStream.from([bytes]) };
}
