// The data directory as a stored format. The Go `ork` and every release of this one share it, so a
// file keeps its name and its meaning for good.
import { join } from "node:path";
import type { Context } from "../system/context.ts";
import { Input } from "../system/input.ts";
import { entriesOf, makePrivateDirectory } from "../system/directories.ts";
import { cannot, OrkError, quote, UsageError } from "../base/errors.ts";
import { statIfPresent, writeFileAtomically } from "../system/files.ts";

/** Raise it, here and in compose.yaml, only when an older release would harm the directory. */
const FORMAT = 1;

const PRIVATE = 0o600;
// Containers run as other users. The mode of `secrets/` keeps this machine's users out.
const MOUNTED = 0o644;

const FILES = {
  "compose.yaml": PRIVATE,
  "postgres-init.sql": MOUNTED,
  "rustfs-bootstrap.sh": MOUNTED,
  "gateway.yaml": MOUNTED,
  "registry-url": PRIVATE,
  "admin-url": PRIVATE,
  "secrets/session-jwt-private.pem": MOUNTED,
  "secrets/session-jwt-public.pem": MOUNTED,
  "secrets/internal-token": MOUNTED,
  "secrets/admin-api-key": PRIVATE,
  "secrets/platform-api-key": PRIVATE,
  "secrets/workspace-id": PRIVATE,
  "secrets/workspace-api-key": PRIVATE,
} as const;

export type StackFile = keyof typeof FILES;

const LOCK_FILE = ".ork.lock";
const OWN_ENTRIES = new Set(Object.keys(FILES).map((name) => name.replace(/\/.*/, "")));
const CHOOSE_ANOTHER = "Give --data-dir a directory of its own. ork has changed nothing here.";

export class DataDirectory {
  /** Absolute. */
  readonly path: string;
  readonly #input: Input;

  constructor(context: Context, path: string) {
    this.path = path;
    this.#input = new Input(context);
  }

  get lockPath(): string {
    return join(this.path, LOCK_FILE);
  }

  /** The user's own changes to the Compose file. ork never writes or removes it. */
  get overridePath(): string {
    return join(this.path, "ork.override.yaml");
  }

  pathOf(name: StackFile): string {
    return join(this.path, name);
  }

  /** A file's text without the space around it, or `undefined` when there is no such file. */
  async read(name: StackFile): Promise<string | undefined> {
    return (await this.#input.textIfPresent(this.pathOf(name)))?.trim();
  }

  /** Leaves the file with exactly this content, and with its proper mode whatever the umask. */
  async write(name: StackFile, content: string): Promise<void> {
    const path = this.pathOf(name);
    const bytes = new TextEncoder().encode(content);
    const present = await Deno.readFile(path).catch(() => undefined);
    // A container stays tied to the file that it mounted, so one that is right is not replaced.
    if (present?.join() === bytes.join()) await setMode(path, FILES[name]);
    else await writeFileAtomically(path, bytes, { mode: FILES[name] });
  }

  /** Whether it holds a stack. Throws if it holds another project, or a stack that is too new. */
  async isInitialized(): Promise<boolean> {
    const compose = await this.read("compose.yaml");
    if (compose === undefined) return false;
    const shown = quote(this.pathOf("compose.yaml"));
    const format = Number(/^x-ork-local-format: *(\d+)/m.exec(compose)?.[1] ?? FORMAT);
    if (format > FORMAT) {
      throw new OrkError(`${shown} has format version ${format}, from a newer ork`, {
        hints: ["Upgrade ork, or choose another --data-dir."],
      });
    }
    // The Go `ork`'s file has no marker but these variables, and is empty if it was interrupted.
    if (compose === "" || compose.includes("ORCA_LOCAL_")) return true;
    throw new UsageError(`${shown} was not written by ork`, { hints: [CHOOSE_ANOTHER] });
  }

  /** Makes the directory ready for a stack, unless that would overwrite files of the user's. */
  async claim(): Promise<void> {
    await makePrivateDirectory(this.path);
    const entries = await entriesOf(this.path).catch(cannot("read", this.path));
    const known = await this.isInitialized() || entries.includes(LOCK_FILE) ||
      await this.read("secrets/internal-token") !== undefined;
    const inTheWay = known ? undefined : entries.find((name) => OWN_ENTRIES.has(name));
    if (inTheWay) {
      throw new UsageError(`${quote(join(this.path, inTheWay))} was not written by ork`, {
        hints: [CHOOSE_ANOTHER],
      });
    }
    // A directory that also holds the user's own files keeps its mode.
    if (entries.every((name) => OWN_ENTRIES.has(name) || name === LOCK_FILE)) {
      await setMode(this.path, 0o700);
    }
  }

  async protectSecrets(): Promise<void> {
    const secrets = join(this.path, "secrets");
    await makePrivateDirectory(secrets);
    await setMode(secrets, 0o700);
  }

  /** Removes ork's own files and no others. compose.yaml goes last, so this can be run again. */
  async erase(): Promise<void> {
    const [compose, ...others] = Object.keys(FILES) as [StackFile, ...StackFile[]];
    for (const name of others) await removeFile(this.pathOf(name));
    // It stays if the user keeps something in it.
    await Deno.remove(join(this.path, "secrets")).catch(() => {});
    await removeFile(this.pathOf(compose));
  }
}

async function setMode(path: string, mode: number): Promise<void> {
  if (Deno.build.os !== "windows") await Deno.chmod(path, mode).catch(cannot("protect", path));
}

async function removeFile(path: string): Promise<void> {
  const failed = cannot("remove", path);
  if (await statIfPresent(path).catch(failed)) await Deno.remove(path).catch(failed);
}
