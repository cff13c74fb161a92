// Guardrails that ork attaches to single runs. They apply only where they are named.
import { GUARDRAILS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { createdId } from "../api/names.ts";
import { LARGEST_PAGE, listAll } from "../api/paging.ts";
import type { Agent } from "../api/resources/agent.ts";
import type { Guardrail } from "../api/resources/guardrail.ts";
import { isRetryable } from "../api/retry.ts";
import { ownerInName } from "../api/temporary.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { fetchAgent } from "./agents.ts";
import { cached, type RunContext } from "./context.ts";

export interface RunGuardrail {
  name: string;
  builtin: string;
  params: JsonObject;
  phases: string[];
}

/** Those in force. A server that has no guardrails gives none. */
export function listGuardrails(context: RunContext): Promise<Guardrail[]> {
  return cached(context, "guardrails", async ({ api }) => {
    // Asking for the API groups first would cost a round trip, and a 404 says the same.
    const request = { path: GUARDRAILS.path(), ungated: true, retryIf: isRetryable };
    const rows = await listAll(api, {
      ...request,
      query: { limit: LARGEST_PAGE },
      action: "list guardrails",
    })
      .catch((error: unknown) => hasStatus(error, 404) ? [] : Promise.reject(error));
    return rows.map(GUARDRAILS.read).filter(({ archived_at, enabled }) => !archived_at && enabled);
  });
}

/** The wanted guardrails that bind this version of an agent: its own, and those of wider scopes. */
export async function agentGuardrails(
  context: RunContext,
  version: Pick<Agent, "id" | "version">,
  isWanted: (guardrail: Guardrail) => boolean,
): Promise<Guardrail[]> {
  const wanted = (await listGuardrails(context)).filter(isWanted);
  // A session does not show the guardrails that its agent names.
  const own = wanted.some(({ scope }) => scope === "explicit")
    ? (await fetchAgent(context, version)).agent.guardrail_ids
    : [];
  return wanted.filter(({ id = "", scope }) => scope !== "explicit" || own.includes(id));
}

/** The ids of these guardrails. Each is created unless one with the very same rule exists. */
export async function ensureGuardrails(
  context: RunContext,
  wanted: readonly RunGuardrail[],
): Promise<string[]> {
  const existing = await listGuardrails(context);
  return await Promise.all(wanted.map(async (guardrail) => {
    const id = existing.findLast((found) => isSame(found, guardrail))?.id;
    if (id) return id;
    const { name, builtin, params, phases } = guardrail;
    const reply = await context.api.json({
      method: "POST",
      path: GUARDRAILS.path(),
      json: {
        name,
        description: "Made by ork, which names it in the runs that need it.",
        scope: "explicit",
        phases,
        rule: { kind: "builtin", builtin, params },
      },
      action: `create the guardrail "${name}"`,
      signal: context.signal,
    });
    existing.push(GUARDRAILS.read(reply));
    return createdId(reply, GUARDRAILS);
  }));
}

function isSame({ name, scope, rule, phases }: Guardrail, wanted: RunGuardrail): boolean {
  // A draft's guardrail is removed with the draft, and the engine then skips it without an error.
  if (ownerInName(name)) return false;
  const sorted = (params: JsonObject): string => JSON.stringify(Object.entries(params).sort());
  return scope === "explicit" && rule.builtin === wanted.builtin &&
    sorted(asObject(rule.params)) === sorted(wanted.params) &&
    String(phases.toSorted()) === String(wanted.phases.toSorted());
}
