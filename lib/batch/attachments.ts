// The files that a batch gives its runs. Each goes up once, when the first run needs it.
import { basename } from "node:path";
import { quote, UsageError } from "../base/errors.ts";
import { describeLimit } from "../base/limits.ts";
import {
  fileMount,
  MAX_FILE_BYTES,
  type Mount,
  MOUNT_LIMITS,
  type Runs,
  Uploads,
  UPLOADS_DIRECTORY,
} from "../runs/mod.ts";
import type { Input } from "../system/input.ts";
import { atLine, type Case, type CaseFile } from "./cases/mod.ts";
import { digestOfContent } from "./digest.ts";

interface CaseAttachment {
  mounts: Mount[];
  digest: string;
}

function mountPathOf(path: string): string {
  return `${UPLOADS_DIRECTORY}/${basename(path)}`;
}

export class Attachments {
  /** What every run gets. */
  #shared: readonly Mount[] = [];
  readonly #cases: CaseFile;
  readonly #byPath = new Map<string, CaseAttachment>();
  readonly #uploaded = new Map<readonly Mount[], Promise<Mount[]>>();

  private constructor(cases: CaseFile) {
    this.#cases = cases;
  }

  /** Reads each file that a case names. It sends nothing. */
  static async read(input: Input, file: CaseFile): Promise<Attachments> {
    const attachments = new Attachments(file);
    for (const item of file.cases) {
      for (const path of item.files) {
        if (attachments.#byPath.has(path)) continue;
        attachments.#byPath.set(path, await atLine(file, item, () => readAttachment(input, path)));
      }
    }
    attachments.share([]);
    return attachments;
  }

  /** Gives these to every run. Throws if a case's own files do not fit beside them. */
  share(mounts: readonly Mount[]): void {
    this.#shared = mounts;
    const taken = mounts.flatMap((mount) =>
      mount.type === "files" ? mount.files.map(({ mountPath }) => mountPath) : ""
    );
    for (const item of this.#cases.cases.filter(({ files }) => files.length > 0)) {
      atLine(this.#cases, item, () => checkRoom([...taken, ...item.files.map(mountPathOf)]));
    }
  }

  /** The names and contents of a case's files. Where they are on this machine does not matter. */
  digestsOf({ files }: Case): string[] {
    return files.map((path) => `${basename(path)} ${this.#byPath.get(path)?.digest}`);
  }

  async uploadShared(runs: Runs): Promise<void> {
    await this.#upload(runs, this.#shared);
  }

  async mountsFor(runs: Runs, { files }: Case): Promise<Mount[]> {
    const groups = [this.#shared, ...files.map((path) => this.#byPath.get(path)?.mounts ?? [])];
    const mounts: Mount[] = [];
    for (const group of groups) mounts.push(...await this.#upload(runs, group));
    return mounts;
  }

  #upload(runs: Runs, mounts: readonly Mount[]): Promise<Mount[]> {
    const known = this.#uploaded.get(mounts);
    if (known) return known;
    const sent = new Uploads(runs).send(mounts).catch((error: unknown) => {
      this.#uploaded.delete(mounts);
      throw error;
    });
    this.#uploaded.set(mounts, sent);
    return sent;
  }
}

async function readAttachment(input: Input, path: string): Promise<CaseAttachment> {
  const content = await input.upload(path);
  if (content.size === undefined) throw new UsageError(`${quote(path)} is not a plain file`);
  if (content.size > MAX_FILE_BYTES) {
    throw new UsageError(`${quote(path)} is larger than ${describeLimit(MAX_FILE_BYTES)}`);
  }
  const mount = fileMount(mountPathOf(path), { filename: basename(path), content });
  return { mounts: [mount], digest: await digestOfContent(content) };
}

/** A mount that is no file has an empty path. */
function checkRoom(paths: readonly string[]): void {
  if (paths.length > MOUNT_LIMITS.resources) {
    throw new UsageError(
      `this case would have ${paths.length} mounts, and a run has room for ${MOUNT_LIMITS.resources}`,
    );
  }
  const twice = paths.find((path, index) => path !== "" && paths.indexOf(path) < index);
  if (twice) throw new UsageError(`two files would be mounted at ${quote(twice)}`);
}
