// Folders and repositories as mounts, each with the script and the note that bring its changes back.
// A folder goes file by file where the engine has room for that, and else as one archive.
import { join, posix } from "node:path";
import { quote, UsageError } from "../../base/errors.ts";
import { shellQuote } from "../../base/shell.ts";
import { countOf } from "../../base/text.ts";
import type { Input } from "../../system/input.ts";
import type { RunContext } from "../context.ts";
import { readActivity } from "./activity.ts";
import {
  checkDistinct,
  checkSizes,
  type FilesMount,
  isReplacedBy,
  LARGE_FOLDER_HINT,
  type Mount,
  MOUNT_LIMITS,
  type MountedFile,
  type PlacedFolder,
  resourceCount,
} from "./mounts.ts";
import { type Recipient, whyNoBash } from "./recipient.ts";
import { remember, type Snapshot, snapshotOf } from "./snapshot.ts";
import SCRIPT from "./work.sh" with { type: "text" };
import {
  earlierChangesPath,
  noteOn,
  safeName,
  scriptPath,
  WORK_FOLDER,
  type WorkingCopy,
} from "./working_copy.ts";

/** The script, and the archive of earlier changes that a later turn adds. */
const SCRIPT_MOUNTS = 2;

export interface FolderMounts {
  input: Input;
  /** The other mounts of the same message, repositories included. */
  mounts: readonly Mount[];
  folders: readonly PlacedFolder[];
  recipient: Recipient;
  /** Whether it is an error if a repository's changes cannot come back. */
  needsPatch?: boolean | undefined;
}

/** `mounts` and the folders, within the engine's limits. */
export async function withFolders(
  context: RunContext,
  { input, mounts, folders, recipient, needsPatch }: FolderMounts,
): Promise<Mount[]> {
  checkDistinct(mounts, folders);
  const repositories = mounts.filter((mount) => mount.type === "repository");
  const session = "id" in recipient.to ? recipient.to : undefined;
  const hasCode = folders.length + repositories.length > 0;
  const noBash = hasCode ? await whyNoBash(context, recipient) : undefined;
  if (noBash && needsPatch && repositories.length > 0) {
    throw new UsageError(`a repository's changes take bash to come back, and ${noBash.reason}`, {
      hints: ["Send a small folder with --dir.", noBash.hint],
    });
  }
  const hasScript = noBash === undefined;
  const existing = session?.resources ?? [];
  const earlier = session && hasCode
    ? [...(await readActivity(context, session.id)).copies.values()]
    : [];
  const places = placesOf({ folders, repositories, earlier });
  const replacing = [...places.values()].map((place) => emptyMount(place));
  const staying = existing.filter((old) => !isReplacedBy([...mounts, ...replacing], old));
  const taken = resourceCount(mounts) + (hasScript ? SCRIPT_MOUNTS * places.size : 0);
  // Each folder needs one place at least. The smallest get the first claim on the rest.
  let room = MOUNT_LIMITS.resources - staying.length - taken - folders.length;
  if (room < 0) {
    throw new UsageError(
      `a run has room for ${MOUNT_LIMITS.resources} files, repositories and stores`,
      { hints: ["A folder can hold any number of files."] },
    );
  }
  const all = [...mounts];
  for (const { mountPath } of repositories) {
    const place = places.get(mountPath)!;
    const copy: WorkingCopy = { ...place, kind: "repository", sent: "", files: new Map() };
    const files = hasScript ? [scriptFor(copy, [])] : [];
    const origin = { name: copy.name, sent: copy.sent };
    all.push({ ...emptyMount(place), files, note: noteOn(copy, { hasScript }), origin });
  }
  for (const folder of folders.toSorted((a, b) => a.files.length - b.files.length)) {
    const fits = folder.files.length - 1 <= room;
    if (fits) room -= folder.files.length - 1;
    else if (noBash) {
      throw new UsageError(
        `${quote(folder.root)} has ${countOf(folder.files.length, "file")}, so it goes as an ` +
          `archive that takes bash to open, and ${noBash.reason}`,
        {
          hints: [
            `Send at most ${countOf(room + 1, "file")}, such as a subfolder.`,
            noBash.hint,
            LARGE_FOLDER_HINT,
          ],
        },
      );
    }
    const place = places.get(folder.mountPath)!;
    const snapshot = await snapshotOf(folder);
    const digests = fits
      ? [...snapshot.files].map(([path, { digest }]) => [path, digest] as const)
      : [];
    const kind = fits ? "files" : "archive";
    const copy: WorkingCopy = { ...place, kind, sent: snapshot.digest, files: new Map(digests) };
    const files = fits ? await fileByFile(input, folder) : [await asArchive(folder)];
    if (hasScript) files.push(scriptFor(copy, fits ? executablesIn(snapshot) : []));
    const mount = { ...emptyMount(place), files, note: noteOn(copy, { hasScript }) };
    checkSizes([mount]);
    await remember(context.state, folder.root, snapshot);
    all.push({ ...mount, origin: { name: copy.name, sent: copy.sent, root: folder.root } });
  }
  return all;
}

type Place = Pick<WorkingCopy, "name" | "path" | "prefix">;

/** By mount path. What is sent again to the same path keeps its name and its prefix. */
function placesOf(
  { folders, repositories, earlier }: {
    folders: readonly PlacedFolder[];
    repositories: readonly { mountPath: string }[];
    earlier: readonly WorkingCopy[];
  },
): Map<string, Place> {
  const all: Place[] = [...earlier];
  const places = new Map<string, Place>();
  for (const mount of [...folders, ...repositories]) {
    const path = mount.mountPath;
    let place = all.find((other) => other.path === path);
    if (!place) {
      const wanted = safeName(posix.basename(path));
      let name = wanted;
      for (let n = 2; all.some((other) => other.name === name); n++) name = `${wanted}-${n}`;
      // The outputs of a folder whose prefix is empty leave no room for others but in ork's own folder.
      const prefix = !("root" in mount) || all.some((other) => other.prefix === "")
        ? `${WORK_FOLDER}/${name}/`
        : folders.length === 1 && all.every((other) => other.prefix.startsWith(WORK_FOLDER))
        ? ""
        : `${name}/`;
      all.push(place = { name, path, prefix });
    }
    places.set(path, { name: place.name, path, prefix: place.prefix });
  }
  return places;
}

/** It takes the place of all that an earlier message mounted for this working copy. */
function emptyMount(place: Place): FilesMount {
  const replaces = [
    `${place.path}/`,
    `${place.path}.tar.gz`,
    scriptPath(place),
    earlierChangesPath(place),
  ];
  return { type: "files", files: [], note: "", replaces };
}

/** A mount loses its file's mode. */
function executablesIn({ files }: Snapshot): string[] {
  return [...files].flatMap(([path, { executable }]) => executable ? path : []);
}

function scriptFor(copy: WorkingCopy, executables: readonly string[]): MountedFile {
  const { name, kind, path, prefix } = copy;
  const source = kind === "archive" ? `${path}.tar.gz` : path;
  const settings = Object.entries({ name, kind, source, prefix })
    .map(([key, value]) => `${key}=${shellQuote(value)}`);
  const bytes = new TextEncoder().encode(
    [...settings, `executables=(${executables.map(shellQuote).join(" ")})`, SCRIPT].join("\n"),
  );
  const content = { size: bytes.length, open: () => ReadableStream.from([bytes]) };
  return { mountPath: scriptPath(copy), source: { filename: `${name}.sh`, content } };
}

async function fileByFile(
  input: Input,
  { root, files, mountPath }: PlacedFolder,
): Promise<MountedFile[]> {
  const mounted = [];
  for (const file of files) {
    const content = await input.upload(join(root, file));
    mounted.push({
      mountPath: `${mountPath}/${file}`,
      source: { filename: posix.basename(file), content },
    });
  }
  return mounted;
}

async function asArchive(folder: PlacedFolder): Promise<MountedFile> {
  const mountPath = `${folder.mountPath}.tar.gz`;
  const content = await (await import("./archive.ts")).pack(folder);
  return { mountPath, source: { filename: posix.basename(mountPath), content } };
}
