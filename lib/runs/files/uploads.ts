// Uploading a run's files, and deleting those that nothing else needs. The engine keeps one file for
// all uploads with the same bytes, and the only sign of that is the first upload's name in the reply.
import { FILES, itemPath } from "../../api/collections.ts";
import { hasStatus } from "../../api/errors.ts";
import { createdId } from "../../api/names.ts";
import type { StoredFile } from "../../api/resources/file.ts";
import { quote, reasonOf } from "../../base/errors.ts";
import type { RecordKind, StateStore } from "../../system/state.ts";
import type { RunContext } from "../context.ts";
import { sessionPages } from "../list.ts";
import { eachAtOnce, filesIn, type LocalFile, type Mount, type MountedFile } from "./mounts.ts";

const OWN_NAME = /^ork-[\da-f]{8}-/;

/** The ids of files that ork made for a run, and that somebody has since uploaded by hand. */
const SPARED: RecordKind<true> = { name: "spared-uploads", keepDays: 3650, read: () => true };

/** Call it with the reply to an upload by hand. */
export async function spareUpload(
  state: StateStore,
  { id, filename = "" }: StoredFile,
): Promise<void> {
  if (id && OWN_NAME.test(filename)) await state.set(SPARED, id, true);
}

/** Whether a file was made for a run, and not by hand or as an output. */
export function isRunUpload({ filename = "", downloadable }: StoredFile): boolean {
  return OWN_NAME.test(filename) && !downloadable;
}

export class Uploads {
  readonly #context: RunContext;
  /** Starts each name that this object gives. The sandbox sees only mount paths. */
  readonly #mark = `ork-${crypto.randomUUID().slice(0, 8)}-`;
  readonly #ids = new Map<LocalFile, string>();
  /** The files that this object created, and that no run is known to use. */
  readonly #created = new Set<string>();
  readonly #kept = new Set<string>();

  constructor(context: RunContext) {
    this.#context = context;
  }

  /** The mounts with ids in place of their local files. If one upload fails, the others are deleted. */
  async send(mounts: readonly Mount[]): Promise<Mount[]> {
    const local = filesIn(mounts)
      .flatMap(({ source }) => typeof source === "string" || this.#ids.has(source) ? [] : source);
    if (local.length > 0) {
      const { contentTypeOf } = await import("../../base/content_type.ts");
      const api = this.#context.api.paced();
      await eachAtOnce(local, async (file) => {
        const filename = this.#mark + file.filename;
        const reply = await api.json({
          method: "POST",
          path: FILES.path(),
          multipart: [{ name: "file", ...file, filename, contentType: contentTypeOf(filename) }],
          action: `upload ${quote(file.filename)}`,
          signal: this.#context.signal,
        });
        const id = createdId(reply, FILES);
        this.#ids.set(file, id);
        // A server that gives no name back is not this engine, and makes a file for each upload.
        const stored = FILES.read(reply).filename ?? filename;
        if (stored.startsWith(this.#mark) && !this.#kept.has(id)) this.#created.add(id);
      }).catch(async (error: unknown) => {
        await this.discard();
        throw error;
      });
    }
    const withId = ({ mountPath, source }: MountedFile): MountedFile => ({
      mountPath,
      source: typeof source === "string" ? source : this.#ids.get(source) ?? source,
    });
    return mounts.map((mount) =>
      mount.type === "files" ? { ...mount, files: mount.files.map(withId) } : mount
    );
  }

  /** Spares what has been uploaded from `discard`, since a run uses it. */
  keep(): void {
    for (const id of this.#created) this.#kept.add(id);
    this.#created.clear();
    this.#ids.clear();
  }

  /** Deletes what this object created, and the files `also`, even after Ctrl-C. */
  async discard(
    { keptToo = false, also = [] }: { keptToo?: boolean; also?: readonly string[] } = {},
  ): Promise<void> {
    const ids = [...this.#created, ...keptToo ? this.#kept : [], ...also];
    this.#created.clear();
    this.#ids.clear();
    const { warn } = this.#context;
    const api = this.#context.api.forCleanUp();
    const unused = await unusedAmong({ ...this.#context, api, signal: undefined }, ids, new Set())
      .catch(async (error: unknown) => {
        await warn(`the run's files are kept, since others may use them: ${reasonOf(error)}`);
        return [];
      });
    const remaining: string[] = [];
    await eachAtOnce(unused, (id) =>
      api.json({ method: "DELETE", path: itemPath(FILES, id) })
        .catch((error: unknown) => hasStatus(error, 404) || remaining.push(id)));
    if (remaining.length > 0) await warn(`could not delete ${remaining.join(", ")}`);
  }
}

/** Those of the files that nobody has spared, and that no session mounts but those that are `going`. */
export async function unusedAmong(
  context: RunContext,
  files: readonly string[],
  going: ReadonlySet<string>,
): Promise<string[]> {
  const unused = new Set(files);
  for (const id of unused) if (await context.state.get(SPARED, id)) unused.delete(id);
  if (unused.size === 0) return [];
  for await (const { sessions } of sessionPages(context, {})) {
    for (const { resources } of sessions.filter(({ id }) => !going.has(id))) {
      for (const { file_id: id = "" } of resources) unused.delete(id);
    }
  }
  return [...unused];
}
