// Guardrails are stored and checked. The stand-in enforces none.
import * as z from "zod";
import {
  METADATA,
  METADATA_PATCH,
  parse,
  patched,
  refuseIf,
  type Routes,
  type Row,
  text,
} from "./http.ts";
import { usualRoutes } from "./workspace.ts";

const builtin = (name: string, phases: string[], properties: Row) => ({
  name,
  title: name.replaceAll("_", " "),
  description: "A sample type of the stand-in engine.",
  phases,
  stateful: false,
  verdicts: ["allow", "deny"],
  paramsSchema: { type: "object", properties },
});

const TYPES = [
  builtin("block_tools", ["tool_call"], { tools: { type: "array" } }),
  builtin("sample_budget", ["request", "tool_call"], { usd: { type: "number", default: 10 } }),
];

const CREATE = z.strictObject({
  name: text(200),
  description: z.string().nullish(),
  enabled: z.boolean().optional(),
  scope: z.enum(["workspace", "explicit", "organization"]).optional(),
  phases: z.array(z.enum(["request", "tool_call", "tool_result"])).min(1).optional(),
  rule: z.discriminatedUnion("kind", [
    z.strictObject({
      kind: z.literal("builtin"),
      builtin: z.enum(TYPES.map(({ name }) => name)),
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

function revised(old: Row, given: Row): Row {
  const next = { enabled: true, scope: "workspace", archived_at: null, ...old, ...given };
  refuseIf([old.scope, next.scope].includes("organization"), 403, "organization guardrail");
  next.phases ??= TYPES.find(({ name }) => name === next.rule.builtin)?.phases;
  refuseIf(!next.phases, 400, "phases is required for an expression");
  const cannotAsk = next.rule.on_false === "ask" && next.phases.includes("tool_result");
  refuseIf(cannotAsk, 400, "ask needs a phase with an approval step");
  const metadata = patched(old.metadata, given.metadata);
  return { ...next, description: next.description ?? "", metadata };
}

const GROUP = "/apis/policy.runorca.ai/v1";

export const GUARDRAIL_ROUTES: Routes = {
  ...usualRoutes(`${GROUP}/guardrails`, ({ guardrails }) => guardrails, {
    beforeDelete({ id }, { agents }) {
      refuseIf(agents.all().some((agent) => agent.guardrail_ids.includes(id)), 409, "in use");
    },
  }),
  [`POST ${GROUP}/guardrails`]: ({ workspace, body }) =>
    Response.json(workspace.guardrails.add(revised({}, parse(CREATE, body))), { status: 201 }),
  [`POST ${GROUP}/guardrails/:id`]({ workspace: { guardrails }, params, body }) {
    const old = guardrails.get(params.id);
    return guardrails.update(old, revised(old, parse(UPDATE, body)));
  },
  [`GET ${GROUP}/guardrailtypes`]: () => ({ data: TYPES }),
};
