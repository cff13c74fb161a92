// Guardrails as a resource. What they do to a turn is in enforcement.ts.
import * as z from "zod";
import { GUARDRAIL_TYPES, paramsOf } from "./guardrail_types.ts";
import {
  type Call,
  METADATA,
  METADATA_PATCH,
  pageById,
  parse,
  patched,
  refuseIf,
  type Routes,
  type Row,
  text,
} from "./http.ts";
import { usualRoutes, type Workspace } from "./workspace.ts";

const CREATE = z.strictObject({
  name: text(200),
  description: z.string().max(1024).nullish(),
  enabled: z.boolean().optional(),
  scope: z.enum(["workspace", "explicit", "organization"]).optional(),
  phases: z.array(z.enum(["request", "tool_call", "tool_result", "llm_request"])).min(1).optional(),
  rule: z.discriminatedUnion("kind", [
    z.strictObject({
      kind: z.literal("builtin"),
      builtin: z.enum(GUARDRAIL_TYPES.map(({ name }) => name)),
      params: z.looseObject({}).optional(),
    }),
    z.strictObject({
      kind: z.literal("expression"),
      expression: text(),
      on_false: z.enum(["ask", "deny"]),
      reason: z.string().optional(),
    }),
  ]),
  metadata: METADATA.optional(),
});
const UPDATE = CREATE.partial().extend({ metadata: METADATA_PATCH.optional() });

function checkBuiltin(type: Row, { rule: { params = {} }, phases, scope }: Row) {
  const { name, requireAtLeastOneOf: needed, allowedScopes } = type;
  parse(paramsOf(name), params);
  refuseIf(
    needed?.every((key) => [params[key] ?? []].flat().length === 0),
    400,
    `${name} needs one of ${needed}`,
  );
  refuseIf(allowedScopes?.includes(scope) === false, 400, `${name} cannot have the scope ${scope}`);
  const stray = phases.find((phase) => !type.phases.includes(phase));
  refuseIf(stray, 400, `${name} does not fire on ${stray}`);
}

function revised(old: Row, given: Row, { asAdmin = false } = {}): Row {
  const next = { enabled: true, scope: "workspace", archived_at: null, ...old, ...given };
  if (asAdmin) refuseIf(next.scope !== "organization", 400, "scope must be organization");
  else refuseIf([old.scope, next.scope].includes("organization"), 403, "organization guardrail");
  const type = GUARDRAIL_TYPES.find(({ name }) => name === next.rule.builtin);
  // An update checks the stored phases as if they had been sent, so a default can be refused.
  refuseIf(
    next.phases?.includes("llm_request"),
    400,
    "phases: no enforcement point fires llm_request",
  );
  next.phases ??= type?.phases;
  if (type) checkBuiltin(type, next);
  refuseIf(!next.phases, 400, "phases is required for an expression");
  const cannotAsk = next.rule.on_false === "ask" &&
    next.phases.some((phase) => phase !== "tool_call");
  refuseIf(cannotAsk, 400, "ask needs a phase with an approval step");
  const metadata = patched(old.metadata, given.metadata);
  return { ...next, description: next.description ?? "", metadata };
}

function refuseIfInUse({ id }: Row, { agents }: Workspace) {
  refuseIf(agents.all().some((agent) => agent.guardrail_ids.includes(id)), 409, "in use");
}

const GROUP = "/apis/policy.runorca.ai/v1";

export const GUARDRAIL_ROUTES: Routes = {
  ...usualRoutes(`${GROUP}/guardrails`, ({ guardrails }) => guardrails, {
    beforeDelete(row, workspace) {
      refuseIf(row.scope === "organization", 403, "organization guardrail");
      refuseIfInUse(row, workspace);
    },
  }),
  [`POST ${GROUP}/guardrails`]: ({ workspace, body }) =>
    Response.json(workspace.guardrails.add(revised({}, parse(CREATE, body))), { status: 201 }),
  [`POST ${GROUP}/guardrails/:id`]({ workspace: { guardrails }, params, body }) {
    const old = guardrails.get(params.id);
    return guardrails.update(old, revised(old, parse(UPDATE, body)));
  },
  [`GET ${GROUP}/guardrailtypes`]: () => ({ data: GUARDRAIL_TYPES }),
};

const organizationGuardrail = ({ workspace, params }: Call) =>
  workspace.guardrails.get(params.id, { where: ({ scope }) => scope === "organization" });

/** Paths are below /v1/organizations. */
export const ADMIN_GUARDRAIL_ROUTES: Routes = {
  "GET /guardrails": ({ workspace, query }) =>
    pageById(workspace.guardrails.within("organization"), query),
  "POST /guardrails"({ workspace, body }) {
    const row = revised({ scope: "organization" }, parse(CREATE, body), { asAdmin: true });
    return Response.json(workspace.guardrails.add(row), { status: 201 });
  },
  "GET /guardrails/:id": organizationGuardrail,
  "PATCH /guardrails/:id"(call) {
    const old = organizationGuardrail(call);
    const row = revised(old, parse(UPDATE, call.body), { asAdmin: true });
    return call.workspace.guardrails.update(old, row);
  },
  "DELETE /guardrails/:id"(call) {
    refuseIfInUse(organizationGuardrail(call), call.workspace);
    return call.workspace.guardrails.delete(organizationGuardrail(call));
  },
};
