// Makes a draft runnable without publishing it. The draft is planned as `apply` would plan it. What
// a session's overrides can express becomes overrides, and the rest becomes temporary resources.
import type { NamedCollection } from "../api/collections.ts";
import { readAgent } from "../api/resources/agent.ts";
import { readGuardrail } from "../api/resources/guardrail.ts";
import { temporaryName } from "../api/temporary.ts";
import { isSame } from "../apply/changes.ts";
import { identityOf, titleOf } from "../apply/identity.ts";
import { harnessOf, modelOf } from "../apply/kinds/agent_model.ts";
import { LATEST } from "../apply/kinds/fields.ts";
import { type Reference, referencesIn, withReferences } from "../apply/kinds/kind.ts";
import { KINDS } from "../apply/kinds/mod.ts";
import { isMcpToolset } from "../apply/kinds/toolsets.ts";
import { type Plan, planChanges } from "../apply/plan.ts";
import type { PlanStep } from "../apply/plan_step.ts";
import { locate, placeOf } from "../apply/problems.ts";
import { withProject } from "../apply/project.ts";
import { checkNewText } from "../apply/text_checks.ts";
import { type Resolved, resolvedFrom, type Workspace } from "../apply/workspace.ts";
import { write } from "../apply/writes.ts";
import { sha256Hex } from "../base/crypto.ts";
import type { JsonObject } from "../base/json.ts";
import { listWords } from "../base/text.ts";
import { DRAFT_KEY, type RunAgent, type Runs } from "../runs/mod.ts";
import type { Input } from "../system/input.ts";
import { OWNER_KEY } from "./clean_up.ts";
import { digestOf, type Draft } from "./read.ts";

export interface StageOptions {
  input: Input;
  /** Marks the temporary resources. */
  owner: string;
  /** Whether its runs will deny tools. */
  hasDenials: boolean;
  /** Called before each temporary resource is created. */
  onCreate(collection: NamedCollection): void;
}

export interface StagedAgent extends RunAgent {
  /** Changes with the draft's files, and with anything published that it depends on. */
  fingerprint: string;
}

export interface StagedDraft {
  agent: StagedAgent;
  /** What differs from the published agent, and what the file's fields became. */
  notes: string[];
}

const OVERRIDABLE = ["model", "system", "tools", "mcp_servers", "skills"];

export async function stageDraft(
  runs: Runs,
  draft: Draft,
  options: StageOptions,
): Promise<StagedDraft> {
  const { steps, workspace } = await planChanges(runs.api, draft.manifests);
  await checkNewText(options.input, steps);
  const fingerprint = await fingerprintOf(draft, { steps, workspace });
  const copies = new Copies(workspace, options);
  const own = steps.find(({ source }) => source === draft.agent.source)!;
  const edited: string[] = [];
  for (const step of steps) {
    for (const warning of warningsAbout(step)) await runs.warn(warning);
    if (step === own || (step.write === "none" && copies.usedBy(step).length === 0)) continue;
    await copies.create(step);
    edited.push(`${titleOf(step)} (${step.source.file})`);
  }
  const changed = [...new Set([...own.changes.map(({ path }) => path[0]!), ...copies.usedBy(own)])];
  const isOverridden = own.row !== undefined && canOverride(own, { changed, ...options });
  const { id = "", version } = isOverridden
    ? resolvedFrom(own.kind, own.row!)
    : await copies.create(own);
  const overrides = isOverridden ? overridesOf(copies.fieldsOf(own), changed) : {};
  const metadata = {
    [DRAFT_KEY]: `${draft.label}@${draft.digest}`,
    ...copies.size > 0 && { [OWNER_KEY]: options.owner },
  };
  const effects = steps.filter(({ write }) => write !== "none").flatMap((step) =>
    step.kind === KINDS.Agent ? [...step.notes, ...step.kind.effects?.(step) ?? []] : []
  );
  return {
    agent: { id, version: Number(version), draft: { overrides, metadata }, fingerprint },
    notes: [summaryOf(draft, own, [...changed, ...edited]), ...effects],
  };
}

/** It leaves out the ids of copies, which differ for each command. */
async function fingerprintOf(
  draft: Draft,
  { steps, workspace }: Pick<Plan, "steps" | "workspace">,
): Promise<string> {
  const local = new Set(steps.map(({ kind, name }) => identityOf(kind.name, name)));
  const published = steps.map(({ kind, fields, desired }) => [
    // A manifest may leave the effort and the harness to the published agent.
    modelOf(desired),
    harnessOf(desired),
    referencesIn(kind, fields).map((reference) => {
      const { name = "", id, version } = workspace.find(reference.kind, reference.target) ?? {};
      const isFixed = (reference.version ?? LATEST) !== LATEST;
      return isFixed || local.has(identityOf(reference.kind, name)) ? null : [id, version];
    }),
  ]);
  // A skill's files are read again, since they may have been edited while the draft waited its turn.
  return (await sha256Hex(JSON.stringify([await digestOf(draft.manifests), published]))).slice(
    0,
    16,
  );
}

/** The temporary copies of one draft's resources. */
class Copies {
  readonly #workspace: Workspace;
  readonly #options: StageOptions;
  readonly #made = new Map<string, Resolved>();

  constructor(workspace: Workspace, options: StageOptions) {
    this.#workspace = workspace;
    this.#options = options;
  }

  get size(): number {
    return this.#made.size;
  }

  async create(step: PlanStep): Promise<Resolved> {
    const { kind, name } = step;
    const fields = {
      ...withProject(kind, this.fieldsOf(step), undefined),
      [kind.collection.naming.field]: temporaryName(name, this.#options.owner),
      // With the default scope, it would bind every run in the workspace.
      ...kind === KINDS.Guardrail && { scope: "explicit" },
    };
    this.#options.onCreate(kind.collection);
    const row = await write({ ...step, fields, row: undefined, write: "create" }, this.#workspace);
    const copy = resolvedFrom(kind, row);
    this.#made.set(identityOf(kind.name, name), copy);
    return copy;
  }

  /** The fields of a step that refer to a copy. */
  usedBy({ kind, fields }: PlanStep): string[] {
    return referencesIn(kind, fields).flatMap((reference) =>
      this.#copyOf(reference) ? String(reference.path[0]) : []
    );
  }

  /** The fields as `apply` would leave them, with each reference as an id at one version. */
  fieldsOf({ kind, fields, desired }: PlanStep): JsonObject {
    if (kind !== KINDS.Agent) return fields;
    const skills = readAgent(fields).skills.map((skill) =>
      skill.type === "custom" && skill.version === LATEST ? { ...skill, version: undefined } : skill
    );
    // The normal form has the effort and the harness that a manifest leaves to the published agent.
    const whole = { ...fields, skills, model: desired.model, metadata: desired.metadata };
    return withReferences(kind, whole, (reference) => {
      const found = this.#copyOf(reference) ??
        this.#workspace.find(reference.kind, reference.target);
      return {
        target: found?.id ?? reference.target,
        version: reference.version ?? found?.version,
      };
    });
  }

  #copyOf({ kind, target, version }: Reference): Resolved | undefined {
    const name = this.#workspace.find(kind, target)?.name ?? target;
    return version === undefined ? this.#made.get(identityOf(kind, name)) : undefined;
  }
}

function canOverride(
  { current, desired }: PlanStep,
  { changed, hasDenials }: { changed: readonly string[]; hasDenials: boolean },
): boolean {
  // Only a coordinator reads an agent's description.
  if (!changed.every((field) => [...OVERRIDABLE, "description"].includes(field))) return false;
  // A denial makes all tools of an MCP server ask, and ork then approves those that the stored
  // agent runs unasked. So a draft that differs on that needs a stored agent of its own.
  const published = readAgent(current).tools;
  return readAgent(desired).tools.filter(isMcpToolset).every((toolset) => {
    const old = published.find(({ mcp_server_name }) =>
      mcp_server_name === toolset.mcp_server_name
    );
    return old ? isSame(old, toolset) : !hasDenials;
  });
}

function overridesOf(fields: JsonObject, changed: readonly string[]): JsonObject {
  const body = KINDS.Agent.bodyOf!(fields);
  // The engine checks tools and servers against each other.
  const withTools = changed.includes("tools") || changed.includes("mcp_servers");
  return {
    ...changed.includes("model") && { model: body.model },
    ...changed.includes("system") && { system: body.system || null },
    ...withTools && { tools: body.tools, mcp_servers: body.mcp_servers },
    ...changed.includes("skills") && { skills: body.skills },
  };
}

function warningsAbout(step: PlanStep): string[] {
  const { kind, source, row, write, desired } = step;
  const warnings = (kind.setupWarnings?.(desired) ?? []).map((finding) => locate(source, finding));
  const stillBinds = kind === KINDS.Guardrail && write !== "none" &&
    readGuardrail(row).scope === "workspace";
  if (!stillBinds) return warnings;
  return [`${placeOf(source)}: the published ${titleOf(step)} binds every run, the draft's too`];
}

function summaryOf({ label }: Draft, { name, row, retired }: PlanStep, changes: string[]): string {
  const published = row ?? retired[0];
  if (!published) return `draft ${label} is not published yet`;
  const other = `${name}@${readAgent(published).version}`;
  return changes.length > 0
    ? `draft ${label} differs from ${other} in ${listWords(changes, "and")}`
    : `draft ${label} equals ${other}`;
}
