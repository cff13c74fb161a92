// Which files of a folder go to an agent.
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { unreadable } from "../base/errors.ts";
import { withFile } from "./chunks.ts";
import { entriesOf } from "./directories.ts";

export interface Folder {
  /** With its links resolved. */
  root: string;
  /** Relative, with forward slashes, sorted. */
  files: string[];
  /** What was left out although no `.gitignore` says so. */
  skipped: { path: string; reason: "secret" | "link" | "unusable" }[];
}

const SECRET_NAME = new RegExp(
  String.raw`^(.*\.env|\.env\..*|\.envrc|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|` +
    String
      .raw`\.(ssh|aws|gnupg|kube)|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|.*\.(key|p12|pfx|jks|keystore|ppk|tfstate))$`,
  "i",
);
const SAMPLE_NAME = /\.(example|sample|template|dist)$/i;
/** The key's own text must follow, so that a program which only mentions the heading is sent. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\[rn])+(Proc-Type:|Version:|Comment:|[A-Za-z0-9+/]{20})/;
/** A key may follow a chain of certificates. */
const SNIFFED_BYTES = 16 * 1024;

/** The patterns of one `.gitignore`, which hold below `base`. */
interface IgnoreFile {
  base: string;
  patterns: Ignore;
}

export async function readFolder(path: string): Promise<Folder> {
  const root = await Deno.realPath(path);
  const folder: Folder = { root, files: [], skipped: [] };
  const links: string[] = [];
  const nameOf = (absolute: string): string => slashed(relative(root, absolute));

  async function walk(directory: string, inherited: readonly IgnoreFile[]): Promise<void> {
    const rules = [...inherited, ...await ignoreFile(directory, ".gitignore")];
    for (const entry of await entriesOf(directory)) {
      const absolute = join(directory, entry);
      const info = await Deno.lstat(absolute);
      if (entry === ".git" || isIgnored(absolute, { rules, isDirectory: info.isDirectory })) {
        continue;
      }
      const path = nameOf(absolute);
      if (isSecretName(entry)) {
        folder.skipped.push({ path, reason: "secret" });
      } else if (/\p{Cc}/u.test(entry)) folder.skipped.push({ path, reason: "unusable" });
      else if (info.isSymlink) links.push(absolute);
      else if (info.isDirectory) await walk(absolute, rules);
      else if (!info.isFile) folder.skipped.push({ path, reason: "unusable" });
      else if (await holdsPrivateKey(absolute, path)) {
        folder.skipped.push({ path, reason: "secret" });
      } else folder.files.push(path);
    }
  }
  await walk(root, await rulesAbove(root));

  // A link is followed only to a file that is sent anyway.
  const sent = new Set(folder.files);
  for (const link of links) {
    const target = await Deno.realPath(link).then(nameOf, () => "");
    if (sent.has(target)) folder.files.push(nameOf(link));
    else folder.skipped.push({ path: nameOf(link), reason: "link" });
  }
  folder.files.sort();
  return folder;
}

function slashed(path: string): string {
  return path.split(sep).join("/");
}

async function ignoreFile(base: string, name: string): Promise<IgnoreFile[]> {
  const path = join(base, name);
  try {
    const text = new TextDecoder().decode(await Deno.readFile(path));
    return [{ base, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }];
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return [];
    }
    throw unreadable(path, error);
  }
}

/** The rules of the repository that holds `root`, outermost first. */
async function rulesAbove(root: string): Promise<IgnoreFile[]> {
  const rules: IgnoreFile[] = [];
  for (let directory = root;; directory = dirname(directory)) {
    if (directory !== root) rules.unshift(...await ignoreFile(directory, ".gitignore"));
    if (await Deno.lstat(join(directory, ".git")).then(Boolean, () => false)) {
      rules.unshift(...await ignoreFile(directory, ".git/info/exclude"));
      // Whoever names an ignored folder, such as a build's output, wants what is in it.
      return rules.filter((rule) =>
        rule.base === root || !isIgnored(root, { rules: [rule], isDirectory: true })
      );
    }
    if (dirname(directory) === directory) return [];
  }
}

/** As in Git, the innermost file that says anything of a path decides. */
function isIgnored(
  absolute: string,
  { rules, isDirectory }: { rules: readonly IgnoreFile[]; isDirectory: boolean },
): boolean {
  for (const { base, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(
      slashed(relative(base, absolute)) + (isDirectory ? "/" : ""),
    );
    if (ignored || unignored) return ignored;
  }
  return false;
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !SAMPLE_NAME.test(name);
}

export async function holdsPrivateKey(absolute: string, shown: string): Promise<boolean> {
  const start = new Uint8Array(SNIFFED_BYTES);
  const length = await withFile(absolute, { read: true }, (file) => file.read(start))
    .catch((error: unknown) => Promise.reject(unreadable(shown, error)));
  return PRIVATE_KEY.test(new TextDecoder().decode(start.subarray(0, length ?? 0)));
}
