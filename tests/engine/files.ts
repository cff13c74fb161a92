import { createHash } from "node:crypto";
import { posix } from "node:path";
import { type Call, limitOf, omit, refuseIf, type Routes, type Row } from "./http.ts";
import type { Sandbox } from "./sandbox.ts";
import type { Workspace } from "./workspace.ts";

const sha256Of = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

/** Only a file that an agent wrote in a `session` can be downloaded. */
function addFile({ files }: Workspace, { filename, bytes, mimeType, session }: Row): Row {
  return files.add({
    // The multipart parser drops folders.
    filename: posix.basename(filename),
    mime_type: mimeType || "application/octet-stream",
    size_bytes: bytes.length,
    sha256: sha256Of(bytes),
    downloadable: session !== undefined,
    scope_id: session ?? null,
    bytes,
  });
}

/** A changed file becomes another record of the same name. The turn does not wait for it. */
export function writeOutput({ log, indexed }: Sandbox, key: string, content: string | Uint8Array) {
  const { workspace, session } = log;
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const sha256 = sha256Of(bytes);
  if (indexed.get(key) === sha256) return;
  indexed.set(key, sha256);
  const index = () => {
    const file = addFile(workspace, { filename: key, bytes, session: session.id });
    const about = { file_id: file.id, key, sha256, size_bytes: bytes.length };
    // Alone among events, its id has no prefix.
    log.append({ id: crypto.randomUUID(), type: "session.output_indexed", ...about });
  };
  const { outputLagMs } = workspace.behaviour;
  if (outputLagMs === 0) index();
  else if (outputLagMs < Infinity) workspace.later(outputLagMs, index);
}

function show(file: Row, { beta }: Call): Row {
  const scope = file.scope_id && { type: "session", id: file.scope_id };
  return beta
    ? omit(file, "bytes", "type")
    : { ...omit(file, "bytes", "updated_at", "sha256", "scope_id"), scope };
}

function pageById(rows: Row[], call: Call) {
  const { query } = call;
  refuseIf(query.has("after_id") && query.has("before_id"), 400, "give after_id or before_id");
  const cursor = query.get("after_id") ?? query.get("before_id");
  const ordered = query.has("before_id") ? rows.toReversed() : rows;
  const start = cursor ? ordered.findIndex(({ id }) => id === cursor) + 1 : 0;
  refuseIf(cursor && start === 0, 400, "unknown cursor");
  const data = ordered.slice(start, start + limitOf(query, { usual: 20, most: 1000 }));
  if (query.has("before_id")) data.reverse();
  return {
    data: data.map((file) => show(file, call)),
    first_id: data[0]?.id ?? null,
    last_id: data.at(-1)?.id ?? null,
    has_more: start + data.length < rows.length,
  };
}

function scopeOf({ workspace, params, query }: Call) {
  return params.id ? workspace.sessions.get(params.id).id : query.get("scope_id");
}

function fileOf(call: Call) {
  const scope = scopeOf(call);
  return call.workspace.files.get(call.params.file, {
    where: (file) => !scope || file.scope_id === scope,
  });
}

const readRoutes = (path: string): Routes => ({
  [`GET ${path}`](call) {
    const { files } = call.workspace;
    const scope = scopeOf(call);
    return pageById(scope ? files.within(scope) : files.all(), call);
  },
  [`GET ${path}/:file`]: (call) => show(fileOf(call), call),
  [`DELETE ${path}/:file`]: (call) => call.workspace.files.delete(fileOf(call)),
  [`GET ${path}/:file/content`](call) {
    const { downloadable, bytes } = fileOf(call);
    refuseIf(!downloadable, 403, "an uploaded file cannot be downloaded");
    return new Response(bytes, { headers: { "content-type": "application/octet-stream" } });
  },
});

export const FILE_ROUTES: Routes = {
  ...readRoutes("/v1/files"),
  ...readRoutes("/v1/sessions/:id/files"),
  async "POST /v1/files"(call) {
    const file = (await call.form()).get("file");
    refuseIf(!(file instanceof File), 400, "a part named file is required");
    const { name: filename, type: mimeType } = file as File;
    const bytes = await (file as File).bytes();
    // An upload of bytes that the workspace has already gives the first upload's record.
    const sha256 = sha256Of(bytes);
    const equal = call.workspace.files.all().find((row) => !row.scope_id && row.sha256 === sha256);
    return show(equal ?? addFile(call.workspace, { filename, mimeType, bytes }), call);
  },
};
