import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import * as z from "zod";
import {
  type Call,
  createdWithin,
  matching,
  METADATA,
  METADATA_PATCH,
  omit,
  page,
  parse,
  patched,
  pick,
  Refusal,
  refuseIf,
  type Routes,
  type Row,
  text,
} from "./http.ts";
import { usualRoutes } from "./workspace.ts";

const STORE = z.object({
  name: text(255),
  description: z.string().max(1024).nullish(),
  metadata: METADATA.optional(),
});
const STORE_UPDATE = STORE.partial().extend({ metadata: METADATA_PATCH.nullish() });

const MEMORY = z.object({ path: z.string(), content: z.string() });
const MEMORY_UPDATE = MEMORY.partial().extend({
  precondition: z.object({ type: z.literal("content_sha256"), content_sha256: text() }).optional(),
});

function showStore(store: Row, { beta }: Call): Row {
  const description = store.description || (beta ? null : "");
  return { ...beta ? omit(store, "type") : store, description };
}

function viewed({ query }: Call, usual = "basic") {
  return (row: Row) => (query.get("view") ?? usual) === "full" ? row : { ...row, content: null };
}

function inStore({ workspace, params }: Call, { writing = false } = {}) {
  const store = workspace.memoryStores.get(params.id);
  refuseIf(writing && store.archived_at, 409, "the memory store is archived");
  return (row: Row) => row.memory_store_id === store.id;
}

const memoryOf = (call: Call) =>
  call.workspace.memories.get(call.params.memory, { where: inStore(call) });
const versionOf = (call: Call) =>
  call.workspace.memoryVersions.get(call.params.version, { where: inStore(call) });

function contentFields(call: Call, { path, content }: Row, self?: Row): Row {
  const isCanonical = /^(\/(?!\.\.?(\/|$))[^/\p{Cc}\p{Cf}]+)+$/u.test(path) &&
    path === path.normalize();
  refuseIf(!isCanonical || Buffer.byteLength(path) > 1024, 400, "invalid memory path");
  refuseIf(Buffer.byteLength(content) > 102_400, 413, "the content is too large");
  const other = call.workspace.memories.all().filter(inStore(call, { writing: true }))
    .find((memory) => memory.path === path && memory !== self);
  if (other) {
    throw new Refusal(409, "a memory already has this path", {
      type: "memory_path_conflict_error",
      conflicting_memory_id: other.id,
      conflicting_path: path,
    });
  }
  return {
    path,
    content,
    content_sha256: createHash("sha256").update(content).digest("hex"),
    content_size_bytes: Buffer.byteLength(content),
  };
}

function expectHash(memory: Row, hash: string | null | undefined) {
  if (!hash || hash === memory.content_sha256) return;
  throw new Refusal(409, "the content has changed", { type: "memory_precondition_failed_error" });
}

function record({ workspace }: Call, memory: Row, operation: string): Row {
  const version = workspace.memoryVersions.add({
    memory_id: memory.id,
    operation,
    ...pick(memory, "memory_store_id", "path", "content", "content_sha256", "content_size_bytes"),
    ...operation === "deleted" && { content: null, content_sha256: null, content_size_bytes: null },
    redacted_at: null,
  });
  return Object.assign(memory, { memory_version_id: version.id });
}

const limits = ({ query }: Call) => ({ usual: 20, most: query.get("view") === "full" ? 20 : 100 });
const STORES = "/v1/memory_stores";

export const MEMORY_ROUTES: Routes = {
  ...usualRoutes(STORES, ({ memoryStores }) => memoryStores, { show: showStore }),
  [`GET ${STORES}`](call) {
    const stores = call.workspace.memoryStores.listed(call.query).filter(createdWithin(call.query));
    return page(stores.map((store) => showStore(store, call)), call.query, { usual: 20 });
  },
  [`POST ${STORES}`](call) {
    const given = parse(STORE, call.body);
    const fields = { ...given, metadata: patched(given.metadata), archived_at: null };
    return showStore(call.workspace.memoryStores.add(fields), call);
  },
  [`POST ${STORES}/:id`](call) {
    const { memoryStores } = call.workspace;
    const store = memoryStores.get(call.params.id);
    const given = parse(STORE_UPDATE, call.body);
    const metadata = patched(store.metadata, given.metadata);
    return showStore(memoryStores.update(store, { ...given, metadata }), call);
  },
  [`GET ${STORES}/:id/memories`](call) {
    const prefix = call.query.get("path_prefix") ?? "/";
    refuseIf(!/^\/(.*\/)?$/s.test(prefix), 400, "path_prefix must start and end with /");
    const rows = new Map<string, Row>();
    for (const memory of call.workspace.memories.all().filter(inStore(call))) {
      if (!memory.path.startsWith(prefix)) continue;
      const end = call.query.get("depth") === "1" ? memory.path.indexOf("/", prefix.length) : -1;
      const path = end < 0 ? memory.path : memory.path.slice(0, end + 1);
      rows.set(path, end < 0 ? viewed(call)(memory) : { type: "memory_prefix", path });
    }
    const sorted = [...rows.keys()].sort().map((path) => rows.get(path)!);
    return page(sorted, call.query, { ...limits(call), key: ({ path }) => path });
  },
  [`POST ${STORES}/:id/memories`](call) {
    const fields = contentFields(call, parse(MEMORY, call.body));
    const memory = call.workspace.memories.add({ memory_store_id: call.params.id, ...fields });
    return viewed(call)(record(call, memory, "created"));
  },
  [`GET ${STORES}/:id/memories/:memory`]: (call) => viewed(call, "full")(memoryOf(call)),
  [`POST ${STORES}/:id/memories/:memory`](call) {
    const memory = memoryOf(call);
    const given = parse(MEMORY_UPDATE, call.body);
    const fields = contentFields(call, { ...memory, ...given }, memory);
    if (fields.path !== memory.path || fields.content !== memory.content) {
      expectHash(memory, given.precondition?.content_sha256);
      record(call, call.workspace.memories.update(memory, fields), "modified");
    }
    return viewed(call)(memory);
  },
  [`DELETE ${STORES}/:id/memories/:memory`](call) {
    const memory = memoryOf(call);
    expectHash(memory, call.query.get("expected_content_sha256"));
    return call.workspace.memories.delete(record(call, memory, "deleted"));
  },
  [`GET ${STORES}/:id/memory_versions`]: (call) =>
    page(
      call.workspace.memoryVersions.all().filter(inStore(call)).filter(createdWithin(call.query))
        .filter(matching(call.query, "memory_id", "operation")).map(viewed(call)),
      call.query,
      limits(call),
    ),
  [`GET ${STORES}/:id/memory_versions/:version`]: (call) => viewed(call, "full")(versionOf(call)),
  [`POST ${STORES}/:id/memory_versions/:version/redact`]: (call) =>
    Object.assign(versionOf(call), {
      path: null,
      content: null,
      content_sha256: null,
      content_size_bytes: null,
      redacted_at: call.workspace.now(),
    }),
};
