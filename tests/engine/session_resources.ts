import * as z from "zod";
import { type Call, omit, page, parse, type Routes, type Row, text } from "./http.ts";
import type { Workspace } from "./workspace.ts";

const common = {
  access: z.enum(["read_only", "read_write"]).optional(),
  instructions: z.string().max(4096).nullish(),
};
const mountable = { ...common, mount_path: text().optional() };

export const RESOURCE = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("file"), file_id: text(), ...mountable }),
  z.strictObject({ type: z.literal("memory_store"), memory_store_id: text(), ...common }),
  z.strictObject({
    type: z.literal("github_repository"),
    url: z.url(),
    authorization_token: text(),
    checkout: z.looseObject({ type: z.enum(["branch", "commit"]) }).optional(),
    ...mountable,
  }),
]);

const UPDATE = z.strictObject({
  ...mountable,
  authorization_token: text().optional(),
  mount_strategy: text().optional(),
}).refine((fields) => Object.keys(fields).length > 0, "nothing to update");

/** Refuses a resource whose file or memory store does not exist. */
export function withMountPath({ files, memoryStores }: Workspace, resource: Row): Row {
  const mount_path = resource.file_id
    ? `/mnt/session/uploads/${files.get(resource.file_id).id}`
    : resource.memory_store_id
    ? `/mnt/memory/${memoryStores.get(resource.memory_store_id, { live: true }).name}/`
    : `/workspace/${resource.url.split("/").at(-1)}/`;
  return { mount_path, ...resource };
}

export function showResource(resource: Row, { beta }: { beta: boolean }): Row {
  const nameless = resource.type === "memory_store" && !beta;
  return omit(resource, "session", "authorization_token", ...nameless ? ["id"] : []);
}

export function resourcesOf({ sessionResources }: Workspace, { id }: Row): Row[] {
  return sessionResources.all().filter(({ session }) => session === id);
}

const sessionOf = ({ workspace, params }: Call) => workspace.sessions.get(params.id);
const resourceOf = (call: Call) =>
  call.workspace.sessionResources.get(call.params.resource, {
    where: ({ session }) => session === sessionOf(call).id,
  });

const PATH = "/v1/sessions/:id/resources";

export const RESOURCE_ROUTES: Routes = {
  [`GET ${PATH}`](call) {
    const listed = page(resourcesOf(call.workspace, sessionOf(call)), call.query, {
      lenient: true,
    });
    return { ...listed, data: listed.data.map((resource) => showResource(resource, call)) };
  },
  [`POST ${PATH}`](call) {
    const fields = withMountPath(call.workspace, parse(RESOURCE, call.body));
    const added = call.workspace.sessionResources.add({ ...fields, session: sessionOf(call).id });
    return showResource(added, call);
  },
  [`GET ${PATH}/:resource`]: (call) => showResource(resourceOf(call), call),
  [`POST ${PATH}/:resource`]: (call) =>
    showResource(
      call.workspace.sessionResources.update(resourceOf(call), parse(UPDATE, call.body)),
      call,
    ),
  [`DELETE ${PATH}/:resource`]: (call) => call.workspace.sessionResources.delete(resourceOf(call)),
};
