// What ork remembers on this machine. Every operation tolerates a folder that is missing or
// read-only, as in a container, so callers must take the safe side when a record is absent.
import { sha256Hex } from "../base/crypto.ts";
import { type Json, parseJson } from "../base/json.ts";
import { DAY_MS } from "./clock.ts";
import type { Context } from "./context.ts";
import { writeFileAtomically } from "./files.ts";
import { withLock } from "./lock.ts";

/** A kind of record. Each has a folder, with a file for each key. */
export interface RecordKind<T extends Json = Json> {
  name: string;
  /** A record is removed this long after it was last written. */
  keepDays: number;
  /** `undefined` for a value that is no such record. */
  read(value: Json): T | undefined;
}

type Machine = Pick<Context, "env" | "os" | "clock">;

/** Each version has its own folder, so an older ork never misreads a newer one's records. */
const VERSION = "v1";
const SWEEP_MARKER = ".swept";

/** `undefined` for a user with no home. */
export function stateDirectory({ env, os }: Pick<Machine, "env" | "os">): string | undefined {
  const [xdg, home] = [env("XDG_STATE_HOME"), env("HOME")];
  // The XDG specification has a relative path ignored.
  const base = xdg?.startsWith("/")
    ? xdg
    : os === "windows"
    ? env("LOCALAPPDATA")
    : home && `${home}/${os === "darwin" ? "Library/Application Support" : ".local/state"}`;
  return base && `${base}/ork`;
}

export class StateStore {
  readonly #machine: Machine;
  readonly #prepared = new Map<string, { at: number; isUsable: Promise<boolean> }>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  async get<T extends Json>(kind: RecordKind<T>, key: Json): Promise<T | undefined> {
    const folder = this.#folderOf(kind);
    return folder ? await readRecord(kind, `${folder}/${await fileNameOf(key)}.json`) : undefined;
  }

  /** Whether the record was saved. */
  async set<T extends Json>(kind: RecordKind<T>, key: Json, value: T): Promise<boolean> {
    const path = await this.pathFor(kind, key);
    return path !== undefined &&
      await writeFileAtomically(`${path}.json`, JSON.stringify(value), { mode: 0o600 })
        .then(() => true, () => false);
  }

  async delete(kind: RecordKind, key: Json): Promise<void> {
    const path = await this.pathFor(kind, key);
    if (path) await Deno.remove(`${path}.json`).catch(() => {});
  }

  /**
   * A path for a file or folder of the caller's own, which expires like a record. The caller may
   * add an extension. `undefined` if nothing can be kept.
   */
  async pathFor(kind: RecordKind, key: Json): Promise<string | undefined> {
    const folder = this.#folderOf(kind);
    if (!folder) return undefined;
    const now = this.#machine.clock.now();
    let prepared = this.#prepared.get(folder);
    // A process that runs for weeks has to remove expired records too.
    if (!prepared || now - prepared.at > DAY_MS) {
      this.#prepared.set(folder, prepared = { at: now, isUsable: this.#prepare(folder, kind) });
    }
    return await prepared.isUsable ? `${folder}/${await fileNameOf(key)}` : undefined;
  }

  /** Runs `work` while no other process holds this key. Without a state folder it runs unlocked. */
  async withLock<T>(
    { kind, key, signal }: { kind: RecordKind; key: Json; signal: AbortSignal | undefined },
    work: () => Promise<T>,
  ): Promise<T> {
    const path = await this.pathFor(kind, key);
    // Writing the lock file also keeps it from expiring while it is in use.
    const usable = path !== undefined &&
      await Deno.writeTextFile(`${path}.lock`, "", { mode: 0o600 }).then(() => true, () => false);
    if (!usable) return await work();
    return await withLock(`${path}.lock`, { clock: this.#machine.clock, signal }, work);
  }

  #folderOf({ name }: RecordKind): string | undefined {
    const root = stateDirectory(this.#machine);
    return root && `${root}/${VERSION}/${name}`;
  }

  /** Creates the folder, and removes its expired records at most once a day. */
  async #prepare(folder: string, { keepDays }: RecordKind): Promise<boolean> {
    const ageOf = async (name: string): Promise<number> =>
      this.#machine.clock.now() - Number((await Deno.lstat(`${folder}/${name}`)).mtime);
    try {
      await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
      if (await ageOf(SWEEP_MARKER).catch(() => Infinity) < DAY_MS) return true;
      await Deno.writeTextFile(`${folder}/${SWEEP_MARKER}`, "");
      for await (const { name } of Deno.readDir(folder)) {
        // Another process may be sweeping too.
        if (await ageOf(name).catch(() => 0) <= keepDays * DAY_MS) continue;
        await Deno.remove(`${folder}/${name}`, { recursive: true }).catch(() => {});
      }
      return true;
    } catch {
      return false;
    }
  }
}

/** Hashed, because a key may hold any text, and may be private. */
function fileNameOf(key: Json): Promise<string> {
  return sha256Hex(JSON.stringify(key));
}

async function readRecord<T extends Json>(
  kind: RecordKind<T>,
  path: string,
): Promise<T | undefined> {
  try {
    return kind.read(parseJson(await Deno.readTextFile(path)));
  } catch {
    return undefined;
  }
}
