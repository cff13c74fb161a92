// An agent's model, whose defaults depend on the model itself and on the harness.
import * as z from "zod";
import { readAgent } from "../../api/resources/agent.ts";
import { DEFAULT_HARNESS } from "../../api/setup_warnings.ts";
import { quote } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { compact, unlessDefault } from "./fields.ts";
import type { Finding, Update } from "./kind.ts";
import { filledText, object, optional } from "./schemas.ts";

const EFFORT = z.enum(["low", "medium", "high", "xhigh", "max", "ultra"]);

export const MODEL = z.union([
  filledText(),
  object({
    id: filledText(),
    provider: optional(filledText(), "By default, that of the harness."),
    speed: optional(z.enum(["standard", "fast"]), "Standard by default."),
    effort: optional(z.union([EFFORT, object({ type: EFFORT })]), "By default, the model's own."),
  }),
]);

type Model = Record<"id" | "provider" | "speed" | "effort", string | undefined>;

export function modelOf(fields: Json | undefined): Model {
  const { id, provider, speed, effort } = readAgent(fields).model;
  return { id, provider, speed: speed === "standard" ? undefined : speed, effort: effort.type };
}

export function normalModel(fields: Json): JsonObject {
  return compact(modelOf(fields));
}

/** Claude Code's word for the model of the conversation that calls a subagent. */
export const INHERIT = "inherit";

/** The model that a new agent gets for each of Claude Code's aliases. The engine takes only ids. */
export const MODEL_ALIASES: ReadonlyMap<string, string> = new Map([
  [INHERIT, "claude-sonnet-5"],
  ["sonnet", "claude-sonnet-5"],
  ["opus", "claude-opus-5-5"],
  ["haiku", "claude-haiku-4-5"],
  ["fable", "claude-fable-5"],
]);

/** An agent keeps a model that its alias could mean, so a newer ork changes no agent's model. */
export function modelForAlias(fields: JsonObject, row: Json): Json | undefined {
  const { model_alias: alias, model } = fields;
  const { id } = modelOf(row);
  if (!alias || !id || (alias !== INHERIT && !id.split("-").includes(String(alias)))) return model;
  return compact({ ...modelOf(fields), id });
}

export function describeAlias(fields: JsonObject): string[] {
  const { model_alias: alias } = fields;
  return alias ? [`model: ${alias} -> ${modelOf(fields).id}, which later applies keep`] : [];
}

export function harnessOf(fields: Json): string {
  return readAgent(fields).metadata.harness ?? DEFAULT_HARNESS;
}

// The API does not publish these. The `provider` of a listed harness names its runner, such as
// "codex-sdk", and is no provider of models.
const DEFAULT_PROVIDERS = new Map([
  [DEFAULT_HARNESS, "anthropic"],
  ["claude_agent_sdk_persistent", "anthropic"],
  ["codex_sdk", "openai"],
  ["pi_sdk", "openai"],
  ["dsh_sdk", "deepseek"],
]);

export function defaultProvider(fields: JsonObject): string | undefined {
  return DEFAULT_PROVIDERS.get(harnessOf(fields));
}

// From the engine's source. The API publishes no defaults, and reports one that it filled in just
// like one that was chosen.
const DEFAULT_EFFORTS = new Map([
  ["claude-fable-5", "high"],
  ["claude-opus-4-5", "high"],
  ["claude-opus-4-6", "high"],
  ["claude-opus-4-7", "high"],
  ["claude-opus-4-8", "high"],
  ["claude-opus-5", "high"],
  ["claude-opus-5-5", "medium"],
  ["claude-sonnet-4-6", "high"],
  ["claude-sonnet-5", "high"],
]);

/** These harnesses fill in no effort, even for a Claude model. */
const HARNESSES_WITHOUT_DEFAULTS = ["pi_sdk", "dsh_sdk"];

export function withoutDate(modelId = ""): string {
  return modelId.replace(/-\d{8}$/, "");
}

/** Whether ork knows the model's settings. One that is newer than its tables may take any. */
export function isKnownModel(modelId: string | undefined): boolean {
  return DEFAULT_EFFORTS.has(withoutDate(modelId));
}

function knownDefaultEffort(fields: JsonObject): string | undefined {
  if (HARNESSES_WITHOUT_DEFAULTS.includes(harnessOf(fields))) return undefined;
  return DEFAULT_EFFORTS.get(withoutDate(modelOf(fields).id));
}

/**
 * Whether an effort stays when a manifest leaves it out. One that is or may be a default does: a
 * manifest may lack it only because an export took it for one.
 */
function effortStays({ id, effort = "" }: Model): boolean {
  if (!id?.startsWith("claude-")) return true;
  return (id === "claude-sonnet-4-6" ? ["high"] : ["medium", "high", "xhigh"]).includes(effort);
}

export function withOmittedModelFields(
  desired: JsonObject,
  current: JsonObject,
): JsonObject {
  const [wanted, held] = [modelOf(desired), modelOf(current)];
  const provider = defaultProvider(current) ?? held.provider;
  // The engine gives another model its own default effort.
  const omittedEffort = wanted.id !== held.id
    ? knownDefaultEffort({ ...current, ...desired })
    : effortStays(held)
    ? held.effort
    : undefined;
  return compact({
    ...wanted,
    provider: wanted.provider ?? (held.provider === provider ? provider : undefined),
    effort: wanted.effort ?? omittedEffort,
  });
}

export function warnAboutEffort(fields: JsonObject, current: JsonObject): Finding[] {
  const [wanted, held] = [modelOf(fields), modelOf(current)];
  if (wanted.id !== held.id || wanted.effort || !held.effort || !effortStays(held)) return [];
  const known = knownDefaultEffort(current);
  if (held.effort === (known ?? (held.id?.startsWith("claude-") && "high"))) return [];
  const remark = known
    ? `although this model's default is ${quote(known)}`
    : "which may or may not be this model's default";
  const message = `the effort stays ${quote(held.effort)}, ${remark}; set model.effort to be sure`;
  return [{ path: ["model"], message }];
}

export function modelWithoutDefaults(current: JsonObject): Json | undefined {
  const held = modelOf(current);
  const model = compact({
    ...held,
    provider: unlessDefault(defaultProvider(current), held.provider),
    effort: unlessDefault(knownDefaultEffort(current), held.effort),
  });
  return Object.keys(model).length > 1 ? model : model.id;
}

/** The server keeps a speed or an effort that is left out, and resets one that is null. */
export function modelUpdate({ body, current, changed }: Update): JsonObject {
  const { id, provider, speed, effort } = modelOf(body);
  const reset = (field: string): null | undefined => changed(`model.${field}`) ? null : undefined;
  return {
    id,
    provider: provider ?? defaultProvider(current),
    speed: speed ?? reset("speed"),
    effort: effort ?? reset("effort"),
  };
}
