import { type Call, limitOf, omit, refuseIf, type Routes, type Row } from "./http.ts";
import type { Workspace } from "./workspace.ts";

/** Only a file that an agent wrote in a `session` can be downloaded. */
export function addFile({ files }: Workspace, file: File, session?: string): Row {
  return files.add({
    filename: file.name,
    mime_type: file.type || "application/octet-stream",
    size_bytes: file.size,
    downloadable: session !== undefined,
    scope: session ? { type: "session", id: session } : null,
    blob: file,
  });
}

function show(file: Row, { beta }: Call): Row {
  return beta
    ? { ...omit(file, "blob", "type", "scope"), scope_id: file.scope?.id ?? null }
    : omit(file, "blob", "updated_at");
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

function inScope({ workspace, params, query }: Call) {
  const scope = params.id ? workspace.sessions.get(params.id).id : query.get("scope_id");
  return (file: Row) => !scope || file.scope?.id === scope;
}

const fileOf = (call: Call) => call.workspace.files.get(call.params.file, { where: inScope(call) });

const readRoutes = (path: string): Routes => ({
  [`GET ${path}`]: (call) => pageById(call.workspace.files.all().filter(inScope(call)), call),
  [`GET ${path}/:file`]: (call) => show(fileOf(call), call),
  [`DELETE ${path}/:file`]: (call) => call.workspace.files.delete(fileOf(call)),
  [`GET ${path}/:file/content`](call) {
    const { downloadable, blob } = fileOf(call);
    refuseIf(!downloadable, 403, "an uploaded file cannot be downloaded");
    return new Response(blob, { headers: { "content-type": "application/octet-stream" } });
  },
});

export const FILE_ROUTES: Routes = {
  ...readRoutes("/v1/files"),
  ...readRoutes("/v1/sessions/:id/files"),
  async "POST /v1/files"(call) {
    const file = (await call.form()).get("file");
    refuseIf(!(file instanceof File), 400, "a part named file is required");
    return show(addFile(call.workspace, file as File), call);
  },
};
