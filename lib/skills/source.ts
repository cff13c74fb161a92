// A skill as it is found on disk: a folder, an archive, or its SKILL.md alone under any name. In a
// folder or an archive it may lie some levels down, as it does in a download of a repository.
import { dirname, join, posix } from "node:path";
import { OrkError, quote, reasonOf, unreadable, UsageError } from "../base/errors.ts";
import { describeLimit, MAX_REPLY_BYTES, readLimited } from "../base/limits.ts";
import { listWords } from "../base/text.ts";
import { entriesOf } from "../system/directories.ts";
import { type Input, sourceName } from "../system/input.ts";
import {
  type ArchiveEntry,
  openArchive,
  type Unpack,
  type UnpackedFile,
  zipEntries,
} from "./archive.ts";
import { declaredName, tidied } from "./declaration.ts";
import {
  isLeftOut,
  isLitter,
  isManifestName,
  listSkillFiles,
  MANIFEST,
  manifestAmong,
  type SkillFile,
} from "./directory.ts";

const DEEPEST_SKILL = 4;
const MOST_FOLDERS_SEARCHED = 2000;
const MOST_NAMED = 5;

export interface SourceFile {
  /** Below the skill's folder, with `/` between the parts. */
  name: string;
  size: number;
  /** Unknown where the source holds no file modes. */
  executable: boolean | undefined;
  read(): Promise<Uint8Array>;
}

export interface SkillSource {
  /** One of them is `SKILL.md`. */
  files: SourceFile[];
  /** What messages call that one. */
  manifestName: string;
  /** Hidden files, and an archive's links. */
  leftOut: string[];
}

export interface FoundSkill extends SkillSource {
  /** The skill's own folder, or the one that holds its archive. */
  folder: string;
}

export const NOT_A_SKILL_FILE =
  `it is no archive, nor a ${MANIFEST} that starts with a name between --- lines`;

export function noSkillIn(path: string, problem = `it has no ${MANIFEST}`): UsageError {
  return new UsageError(
    `cannot upload the skill in ${quote(sourceName(path))}: ${problem}`,
    {
      hints: [`Give the skill's directory, one archive, or each file with ${MANIFEST} among them.`],
    },
  );
}

/** Throws `UsageError` unless the absolute `path` holds exactly one skill, within the engine's limits. */
export async function openSkill(path: string, shown = path): Promise<FoundSkill> {
  const info = await Deno.stat(path).catch((cause: unknown) => {
    throw new UsageError(`cannot upload the skill in ${quote(shown)}: ${reasonOf(cause)}`, {
      cause,
    });
  });
  if (info.isDirectory) {
    const below = await findSkillFolder(path, shown);
    const { files, hidden } = await listSkillFiles(join(path, below));
    return {
      files: files.map(fromDisk),
      manifestName: join(shown, below, MANIFEST),
      leftOut: hidden,
      folder: join(path, below),
    };
  }
  if (info.size > MAX_REPLY_BYTES) throw tooLarge(shown);
  const source = info.isFile && await openPacked(await readFile(path), shown);
  if (!source) throw noSkillIn(shown, NOT_A_SKILL_FILE);
  return { ...source, folder: dirname(path) };
}

export function fromDisk({ name, path, size, executable }: SkillFile): SourceFile {
  return {
    name,
    size,
    executable: Deno.build.os === "windows" ? undefined : executable,
    read: async () => name === MANIFEST ? tidied(await readFile(path)) : await readFile(path),
  };
}

function readFile(path: string): Promise<Uint8Array> {
  return Deno.readFile(path).catch((cause: unknown) => {
    throw unreadable(path, cause);
  });
}

function fromMemory({ name, bytes, executable }: UnpackedFile): SourceFile {
  const content = name === MANIFEST ? tidied(bytes) : bytes;
  return { name, size: content.length, executable, read: () => Promise.resolve(content) };
}

export async function readManifest(files: readonly SourceFile[]): Promise<Uint8Array> {
  return await files.find(({ name }) => name === MANIFEST)?.read() ?? new Uint8Array();
}

/** The files as the engine takes them: in a folder of the skill's name, with executable bits. */
export async function zipSkill(folder: string, files: readonly SourceFile[]): Promise<Uint8Array> {
  const entries: ArchiveEntry[] = [];
  for (const { name, executable = false, read } of files) {
    entries.push({ name: `${folder}/${name}`, executable, bytes: await read() });
  }
  return zipEntries(entries);
}

/** The way from `directory` to its skill: none if it has a `SKILL.md`, else to the only one below. */
export async function findSkillFolder(directory: string, path: string): Promise<string> {
  const found: string[] = [];
  const queue = [{ folder: "", depth: 0 }];
  for (const { folder, depth } of queue) {
    const absolute = join(directory, folder);
    const names = await entriesOf(absolute).catch((cause: unknown) => {
      if (depth > 0) return [];
      throw unreadable(path, cause);
    });
    const manifest = manifestAmong(names);
    if (manifest && depth === 0) return folder;
    if (manifest) {
      const file = join(absolute, manifest);
      const isFile = (await Deno.stat(file).catch(() => undefined))?.isFile;
      if (isFile && declaredName(await readFile(file), join(path, folder, manifest))) {
        found.push(folder);
      }
    } else if (depth < DEEPEST_SKILL) {
      for (const name of names.filter((name) => !isLitter(name) && name !== "node_modules")) {
        const isFolder = (await Deno.lstat(join(absolute, name)).catch(() => undefined))
          ?.isDirectory;
        if (isFolder) queue.push({ folder: join(folder, name), depth: depth + 1 });
      }
    }
    if (queue.length > MOST_FOLDERS_SEARCHED) throw noSkillIn(path);
  }
  return onlyOne(found, { path, advice: "Give the folder of the one you mean." });
}

function onlyOne(
  folders: readonly string[],
  { path, advice }: { path: string; advice: string },
): string {
  const [folder] = folders;
  if (folder === undefined) throw noSkillIn(path);
  if (folders.length === 1) return folder;
  const rest = folders.length - MOST_NAMED;
  const named = [...folders.slice(0, MOST_NAMED).map(quote), ...rest > 0 ? [`${rest} more`] : []];
  throw new UsageError(
    `${quote(sourceName(path))} holds ${folders.length} skills: ${listWords(named, "and")}`,
    {
      hints: [advice],
    },
  );
}

export async function readPacked(input: Input, path: string): Promise<Uint8Array> {
  const { size = 0, open } = await input.upload(path);
  if (size > MAX_REPLY_BYTES) throw tooLarge(path);
  return await readLimited(open(), MAX_REPLY_BYTES, () => tooLarge(path));
}

function tooLarge(path: string): UsageError {
  return new UsageError(`${sourceName(path)} is larger than ${describeLimit(MAX_REPLY_BYTES)}`);
}

export interface PackedSkill extends SkillSource {
  /** Set when an archive is one folder of this name, with an untouched `SKILL.md` in it. */
  soleFolder?: string | undefined;
}

/** The skill in the content of one file, or nothing when that is neither an archive nor a skill. */
export async function openPacked(
  bytes: Uint8Array,
  path: string,
): Promise<PackedSkill | undefined> {
  const manifestName = sourceName(path);
  try {
    const unpack = await openArchive(bytes);
    if (unpack) return fromArchive(unpack, path);
  } catch (cause) {
    if (cause instanceof UsageError) throw cause;
    const problem = cause instanceof OrkError ? cause.message : `bad archive: ${reasonOf(cause)}`;
    throw new UsageError(`cannot upload the skill in ${quote(manifestName)}: ${problem}`, {
      cause,
    });
  }
  if (!declaredName(bytes, manifestName)) return undefined;
  return {
    files: [fromMemory({ name: MANIFEST, bytes, executable: false })],
    manifestName,
    leftOut: [],
  };
}

function fromArchive(unpack: Unpack, path: string): PackedSkill {
  // Windows writes backslashes, and `tar -C folder .` starts each name with "./".
  const clean = (name: string): string => name.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
  const given: string[] = [];
  unpack(({ name }) => void given.push(name));
  const names = given.map(clean).filter((name) => !isLitter(name));
  const folders = new Set(
    names.filter((name) => isManifestName(posix.basename(name))).map((name) =>
      name.slice(0, -MANIFEST.length)
    ),
  );
  // A skill may hold samples of others. Once sorted, those come straight after it.
  const outermost: string[] = [];
  for (const folder of [...folders].sort()) {
    const last = outermost.at(-1);
    if (last === undefined || !folder.startsWith(last)) outermost.push(folder);
  }
  const root = onlyOne(outermost, {
    path,
    advice: "Unpack it, and give the folder of the one you mean.",
  });
  const below = names.filter((name) => name.startsWith(root)).map((name) =>
    name.slice(root.length)
  );
  const manifest = manifestAmong(below);

  const leftOut: string[] = [];
  const files = unpack(({ name: entry, isLink }) => {
    const name = clean(entry).slice(root.length);
    if (!clean(entry).startsWith(root) || isLitter(name)) return undefined;
    if (isLink || isLeftOut(name)) return void leftOut.push(name);
    return name === manifest ? MANIFEST : name;
  });
  const held = files.find(({ name }) => name === MANIFEST)?.bytes;
  if (!held) throw noSkillIn(path);
  const isUntouched = manifest === MANIFEST && tidied(held) === held && /^[^/]+\/$/.test(root) &&
    given.every((name) => name.startsWith(root));
  return {
    files: files.map(fromMemory),
    manifestName: `${sourceName(path)}/${root}${manifest}`,
    leftOut,
    soleFolder: isUntouched ? root.slice(0, -1) : undefined,
  };
}
