// What the agent is told about the user's code. The note's opening tag and its list of files are
// read back from the log by later commands, on any machine, so their form must stay readable.
import { shellWord } from "../../base/shell.ts";
import { countOf } from "../../base/text.ts";
import { OUTPUTS_DIRECTORY, UPLOADS_DIRECTORY } from "./mounts.ts";

/** ork's own folder among the uploads and among the outputs. */
export const WORK_FOLDER = ".ork-work";

/** A folder or repository whose changes come back. */
export interface WorkingCopy {
  /** Unique in its run, and safe in a path or a command. */
  name: string;
  /** A folder is mounted as separate `files` or as one `archive`. */
  kind: "files" | "archive" | "repository";
  /** The mount path of the folder or repository. An archive's has `.tar.gz` after it. */
  path: string;
  /** Where its changed files go below the outputs folder: empty, or ending in a slash. */
  prefix: string;
  /** The digest of the folder's listing. Empty for a repository. */
  sent: string;
  /** The digest of each file by its path, if the kind is `files`. */
  files: ReadonlyMap<string, string>;
}

type Named = Pick<WorkingCopy, "name">;

export function scriptPath({ name }: Named): string {
  return `${UPLOADS_DIRECTORY}/${WORK_FOLDER}/${name}.sh`;
}

/** The archive that gives a new sandbox the changes of earlier turns. */
export function earlierChangesPath({ name }: Named): string {
  return `${UPLOADS_DIRECTORY}/${WORK_FOLDER}/${name}.earlier.tar.gz`;
}

/** The output in which the script keeps its manifest and the originals. */
export function savedStateName({ name }: Named): string {
  return `${WORK_FOLDER}/${name}.tar.gz`;
}

/** The output in which an agent with no bash lists the files to delete. */
export function deletionsName({ name }: Named): string {
  return `${WORK_FOLDER}/${name}.deleted`;
}

/** Relative, because `/mnt` does not exist in the shell of the engine's `local` runtime. */
function scriptCommand({ name }: Named): string {
  return `bash ${shellWord(`../uploads/${WORK_FOLDER}/${name}.sh`)}`;
}

export function noteOn(copy: WorkingCopy, { hasScript }: { hasScript: boolean }): string {
  const { name, kind, path, prefix, sent } = copy;
  const attributes = Object.entries({ name, kind, path, prefix, sent })
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const body = kind === "repository"
    ? repositoryText(copy, hasScript)
    : folderText(copy, hasScript);
  return [`<working-copy ${attributes.join(" ")}>`, ...body, "</working-copy>"].join("\n");
}

function usageText(copy: WorkingCopy): string[] {
  return [
    `\n${scriptCommand(copy)} 'COMMAND'\n`,
    "or, for several lines or awkward quoting:",
    `\n${scriptCommand(copy)} - <<'END_OF_SCRIPT'\nCOMMANDS\nEND_OF_SCRIPT\n`,
    "Give the script's path as it is, with no cd before it.",
  ];
}

function folderText(copy: WorkingCopy, hasScript: boolean): string[] {
  const { kind, path, prefix, files } = copy;
  const outputs = `${OUTPUTS_DIRECTORY}/${prefix}`;
  const place = kind === "files"
    ? `The user's folder is at ${path}, read-only.`
    : "The user's folder is in an archive. Do not unpack it yourself.";
  const withScript = [
    "Run every shell command that reads or changes it through this script:",
    ...usageText(copy),
    "The command starts at the top of a writable copy. The files that it edits, adds, moves or " +
    "deletes are saved: your later commands see the changes, and the user gets them as a patch.",
    "The copy's own path changes each time, so use relative paths. It is no Git repository: " +
    '`diff -ru "$ORIGINAL" .` shows your changes.',
    "Links, and new files that .gitignore names (node_modules, build output), last for one " +
    "command only, so install and test in the same command.",
  ];
  const withFileTools = [
    `${hasScript ? "File tools work too, and are all that you need if the shell fails. " : ""}To ` +
    `change or add a file, write all of it to ${outputs}RELATIVE/PATH, with the line ends that it ` +
    "had. A file that you have changed is there to read and edit" +
    (kind === "files" ? ", while the read-only folder keeps the original." : "."),
    "To delete files that way, write their relative paths, one on each line, to " +
    `${OUTPUTS_DIRECTORY}/${deletionsName(copy)}`,
  ];
  return [
    place,
    ...hasScript ? withScript : [],
    ...withFileTools,
    `Every file in ${outputs} joins the user's folder, so write no patch or scratch file there.`,
    ...kind === "files"
      ? [
        // File tools can read each mounted file, but cannot list the folder that holds them.
        `Its ${countOf(files.size, "file")}, each after its checksum:`,
        ...[...files].map(([file, digest]) => `${digest} ${file}`),
      ]
      : [],
  ];
}

function repositoryText(copy: WorkingCopy, hasScript: boolean): string[] {
  const place = `The user's repository is checked out in ${copy.path}.`;
  if (!hasScript) return [`${place} Without a shell, changes to it cannot reach the user.`];
  return [
    `${place} That checkout is discarded after your turn, and only changes that this script has ` +
    "saved reach the user, as a patch. So run every shell command through it:",
    ...usageText(copy),
    "The command starts at the top of the checkout, and all changes so far are saved when it ends. " +
    "You need not commit. If you change a file in any other way, such as with a file tool, run " +
    "the script again before you end your turn, with `true` as the command if you have no other.",
  ];
}

const RESTART_TAG = "<working-copy-restored>";

/** For a later turn, whose sandbox is new. `unmounted` are files that there was no room for. */
export function restartNoteOn(copy: WorkingCopy, unmounted: readonly string[]): string {
  const how = copy.kind === "repository"
    ? `Run \`${scriptCommand(copy)} true\` before anything else: it puts your earlier changes ` +
      `back into ${copy.path}, uncommitted.`
    : `The user's folder (${copy.name}) now includes your earlier changes, and the outputs folder ` +
      "is empty. Go on in the same way as before, and do not repeat those changes.";
  const absent = unmounted.length > 0
    ? ` The user has these files of yours, but your file tools cannot read them: ${
      unmounted.join(", ")
    }`
    : "";
  return `${RESTART_TAG}\nThis turn has a new sandbox. ${how}${absent}\n</working-copy-restored>`;
}

export function isRestartNote(text: string): boolean {
  return text.startsWith(RESTART_TAG);
}

/** `undefined` for any other text. */
export function readNote(text: string): WorkingCopy | undefined {
  const tag = /^<working-copy( .*)>\n/.exec(text)?.[1] ?? "";
  const { name = "", kind, path, prefix, sent = "" }: Record<string, string> = Object.fromEntries(
    tag.matchAll(/ (\w+)=("(?:[^"\\\p{Cc}]|\\["\\])*")/gu)
      .map(([, key, value]) => [key, JSON.parse(value!)]),
  );
  if (kind !== "files" && kind !== "archive" && kind !== "repository") return undefined;
  if (name !== safeName(name) || path === undefined || prefix === undefined) return undefined;
  const listed = text.matchAll(/(?<=\n)([\da-f]{16}) ([^\n]+)/g);
  const files = new Map(listed.map(([, digest, file]) => [file!, digest!]));
  return { name, kind, path, prefix, sent, files };
}

export function safeName(text: string): string {
  return text.replace(/[^\p{L}\p{N}_.-]|^[.-]/gu, "_") || "root";
}
