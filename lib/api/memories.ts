// The memories of one store, and what the engine asks of them.
import { OrkError, quote } from "../base/errors.ts";
import { didYouMean, nearMatches } from "../base/near_matches.ts";
import type { ApiClient } from "./client.ts";
import { itemPath, MEMORIES, MEMORY_VERSIONS } from "./collections.ts";
import { hasStatus } from "./errors.ts";
import { LARGEST_PAGE, listAll, pages, rowsIn } from "./paging.ts";
import type { MemoryBody } from "./resources/bodies.ts";
import type { Memory, MemoryVersion } from "./resources/memory.ts";
import type { Query } from "./url.ts";

/** In bytes of UTF-8. */
export const MEMORY_LIMITS = { content: 102_400, path: 1024 } as const;

/** An agent may rewrite a memory on every run, and each 100 versions cost a request. */
const MOST_VERSIONS = 500;

/** A memory as a listing shows it. `hash` is the SHA-256 of its content. */
export interface ListedMemory {
  id: string;
  path: string;
  hash: string;
}

/** Why the engine would refuse this path, if it would. */
export function memoryPathFault(path: string): string | undefined {
  const [root, ...parts] = path.split("/");
  if (root !== "" || parts.length === 0) return "its path does not start with /";
  if (parts.some((part) => ["", ".", ".."].includes(part))) {
    return "its path has an empty, . or .. part";
  }
  if (/[\p{Cc}\p{Cf}]/u.test(path)) return "its name holds a control or invisible character";
  if (new TextEncoder().encode(path).length > MEMORY_LIMITS.path) {
    return `its path is longer than the limit of ${MEMORY_LIMITS.path} bytes`;
  }
}

/** An update or a delete is refused with 409 unless the memory still has the hash that was listed. */
export class Memories {
  readonly storeId: string;
  readonly #api: ApiClient;

  constructor(api: ApiClient, storeId: string) {
    this.#api = api;
    this.storeId = storeId;
  }

  async list(): Promise<ListedMemory[]> {
    return (await this.#rows({})).map(({ id, path, content_sha256: hash }) => {
      if (id && path && hash) return { id, path, hash };
      throw new OrkError("cannot list memories: the reply has one without its id, path or hash");
    });
  }

  /** The engine has no look-up by path, so this lists the folder that holds it. */
  async idAt(given: string): Promise<string> {
    const path = given.normalize();
    const rows = await this.#rows({ path_prefix: path.replace(/[^/]*$/, ""), depth: 1 });
    const id = rows.find((row) => row.path === path)?.id;
    if (id) return id;
    throw new OrkError(`no memory has the path ${quote(path)}`, {
      kind: "not-found",
      hints: didYouMean(
        nearMatches(path, rows.flatMap((row) => row.id && row.path || [])).map(quote),
      ),
    });
  }

  async content({ id, path }: ListedMemory): Promise<string> {
    const action = `get memory ${quote(path)}`;
    const { content } = MEMORIES.read(
      await this.#api.json({ path: this.#pathOf(id), query: { view: "full" }, action }),
    );
    if (content === undefined) throw new OrkError(`cannot ${action}: the reply has no content`);
    return content;
  }

  /** The hashes of a memory's recent versions, newest first. A deleted or redacted one has none. */
  async history(id: string): Promise<(string | undefined)[]> {
    return (await this.#versions({ memory_id: id })).map(({ content_sha256 }) => content_sha256);
  }

  /** The id of the memory that was last deleted at each path, among the recent deletions. */
  async deletedIds(): Promise<Map<string, string>> {
    const deletions = await this.#versions({ operation: "deleted" });
    return new Map(
      deletions.toReversed().flatMap(({ path, memory_id: id }) => path && id ? [[path, id]] : []),
    );
  }

  async create(path: string, content: string): Promise<void> {
    await this.#api.json({
      method: "POST",
      path: MEMORIES.path(this.storeId),
      json: { path, content } satisfies MemoryBody,
      action: `create memory ${quote(path)}`,
    });
  }

  async update({ id, path, hash }: ListedMemory, content: string): Promise<void> {
    const precondition = { type: "content_sha256", content_sha256: hash } as const;
    await this.#api.json({
      method: "POST",
      path: this.#pathOf(id),
      json: { content, precondition } satisfies MemoryBody,
      action: `update memory ${quote(path)}`,
    });
  }

  async delete({ id, path, hash }: ListedMemory): Promise<void> {
    await this.#api.json({
      method: "DELETE",
      path: this.#pathOf(id),
      query: { expected_content_sha256: hash },
      action: `delete memory ${quote(path)}`,
    });
  }

  async #rows(filters: Query): Promise<Memory[]> {
    const path = MEMORIES.path(this.storeId);
    const query = { ...filters, limit: LARGEST_PAGE };
    return (await listAll(this.#api, { path, query, action: "list memories" })).map(MEMORIES.read);
  }

  async #versions(filters: Query): Promise<MemoryVersion[]> {
    const path = MEMORY_VERSIONS.path(this.storeId);
    const query = { ...filters, limit: LARGEST_PAGE };
    const versions: MemoryVersion[] = [];
    try {
      for await (const page of pages(this.#api, { path, query, action: "list memory versions" })) {
        if (versions.push(...rowsIn(page).map(MEMORY_VERSIONS.read)) >= MOST_VERSIONS) break;
      }
    } catch (error) {
      // Not every server keeps versions.
      if (!hasStatus(error, 404)) throw error;
    }
    return versions;
  }

  #pathOf(id: string): string {
    return itemPath(MEMORIES, this.storeId, id);
  }
}
