// Triggers are stored and checked. The stand-in never fires one.
import * as z from "zod";
import { AGENT_REFERENCE, agentAt } from "./agents.ts";
import {
  type Call,
  METADATA,
  METADATA_PATCH,
  page,
  parse,
  patched,
  type Routes,
  type Row,
  text,
} from "./http.ts";
import type { Workspace } from "./workspace.ts";

const SOURCE = z.strictObject({
  type: z.literal("cron"),
  schedule: z.string().transform((schedule) => schedule.trim().replace(/\s+/g, " "))
    .refine((schedule) => /^([\d*,/-]+( |$)){5}$/.test(schedule), "must be five numeric fields"),
  timezone: text().optional(),
  payload: text(),
});
const SESSION = z.strictObject({
  environment_id: text(),
  title_template: text().nullish(),
  metadata: METADATA.optional(),
  vault_ids: z.array(text()).optional(),
});
const CREATE = z.strictObject({
  name: text(256),
  agent: AGENT_REFERENCE,
  session_mode: z.enum(["SESSION_PER_EVENT", "SHARED"]),
  source: SOURCE,
  session: SESSION,
  replicas: z.literal(1).default(1),
  paused: z.boolean().optional(),
});
const UPDATE = z.strictObject({
  name: text(256),
  source: SOURCE.partial({ schedule: true, payload: true }),
  session: SESSION.partial().extend({ metadata: METADATA_PATCH.optional() }),
  replicas: z.literal(1),
}).partial();

function revised({ environments, vaults }: Workspace, old: Row, given: Row): Row {
  const session = { title_template: null, vault_ids: [], ...old.session, ...given.session };
  environments.get(session.environment_id, { live: true });
  for (const id of session.vault_ids) vaults.get(id, { live: true });
  return {
    ...given,
    source: { timezone: "Etc/UTC", ...old.source, ...given.source },
    session: { ...session, metadata: patched(old.session?.metadata, given.session?.metadata) },
  };
}

const triggerOf = ({ workspace, params }: Call) => workspace.triggers.get(params.id);
const setStatus = (status: string) => (call: Call) =>
  call.workspace.triggers.update(triggerOf(call), { status });

export const TRIGGER_ROUTES: Routes = {
  "GET /v1/triggers": ({ workspace, query }) =>
    page(
      workspace.triggers.listed(query)
        .filter(({ agent }) => agent.id === (query.get("agent_id") ?? agent.id)),
      query,
    ),
  "POST /v1/triggers"({ workspace, body }) {
    const { paused, ...given } = parse(CREATE, body);
    const { id, version } = agentAt(workspace, given.agent);
    return workspace.triggers.add({
      ...revised(workspace, {}, given),
      agent: { type: "agent", id, version },
      status: paused ? "paused" : "active",
      next_fire_at: null,
      last_fired_at: null,
      error: null,
      archived_at: null,
    });
  },
  "GET /v1/triggers/:id": triggerOf,
  "POST /v1/triggers/:id": (call) =>
    call.workspace.triggers.update(
      triggerOf(call),
      revised(call.workspace, triggerOf(call), parse(UPDATE, call.body)),
    ),
  "POST /v1/triggers/:id/pause": setStatus("paused"),
  "POST /v1/triggers/:id/unpause": setStatus("active"),
  "DELETE /v1/triggers/:id": (call) => call.workspace.triggers.delete(triggerOf(call)),
  "GET /v1/triggers/:id/sessions": (call) => triggerOf(call) && page([], call.query),
};
