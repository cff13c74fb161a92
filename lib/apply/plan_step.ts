// What apply would do about one manifest.
import { quote } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { type Change, changesBetween, isUnder } from "./changes.ts";
import type { Finding, Kind, Manifest } from "./kinds/kind.ts";
import { checkRoomForProject, projectOf, withProject } from "./project.ts";
import type { SkillContent } from "./skill_content.ts";
import { fieldsOf, idOf, type Workspace } from "./workspace.ts";

export type Action = "create" | "update" | "replace" | "unchanged";

export interface PlanStep extends Manifest {
  write: "create" | "update" | "none";
  /** The resource that stays, unless one is created. */
  row: Json | undefined;
  /** The resources that this one replaces. */
  retired: Json[];
  /** The normal forms of what is there and of what is wanted. */
  current: JsonObject;
  desired: JsonObject;
  changes: Change[];
}

export interface Surroundings {
  workspace: Workspace;
  /** Set for a skill that has a path. */
  content: SkillContent | undefined;
  /** The project that claims what is applied. Without one, each resource stays in its own. */
  project: string | undefined;
}

export function actionOf({ write, retired }: PlanStep): Action {
  if (retired.length > 0) return "replace";
  return write === "none" ? "unchanged" : write;
}

export function needsReplacement(kind: Kind, change: Change): boolean {
  return kind.immutablePaths?.some((path) => isUnder(change, path)) ?? false;
}

export function fitsInPlace({ kind, changes }: PlanStep): boolean {
  return !changes.some((change) => needsReplacement(kind, change));
}

/** The step that would turn `row` into what the manifest describes, in place. */
export function compare(
  manifest: Manifest,
  row: Json,
  { workspace, content, project }: Surroundings,
): PlanStep {
  const { kind } = manifest;
  const fields = withProject(
    kind,
    kind.carryOver?.(manifest.fields, row) ?? manifest.fields,
    project ?? projectOf(kind, manifest.fields) ?? projectOf(kind, row),
  );
  const current = workspace.normalise(kind, { ...fieldsOf(kind, row), ...content?.current });
  const written = workspace.normalise(kind, { ...fields, ...content?.desired });
  const desired = kind.fillOmitted?.(written, current) ?? written;
  const changes = changesBetween(current, desired);
  const write = changes.length > 0 ? "update" : "none";
  return { ...manifest, fields, write, row, retired: [], current, desired, changes };
}

/** `candidates` has a comparison for each resource with the manifest's name, newest first. */
export function chooseStep(
  manifest: Manifest,
  candidates: readonly PlanStep[],
  { workspace, content, project }: Surroundings,
): PlanStep {
  const [newest, ...older] = candidates;
  const rowsOf = (steps: readonly PlanStep[]): Json[] => steps.map(({ row }) => row ?? null);
  if (newest && fitsInPlace(newest)) return { ...newest, retired: rowsOf(older) };
  if (newest) return { ...newest, write: "create", row: undefined, retired: rowsOf(candidates) };
  const { kind } = manifest;
  const fields = withProject(kind, manifest.fields, project ?? projectOf(kind, manifest.fields));
  const desired = workspace.normalise(kind, { ...fields, ...content?.desired });
  const changes = changesBetween({}, desired).filter(({ after }) => !isEmptyList(after));
  return {
    ...manifest,
    fields,
    write: "create",
    row: undefined,
    retired: [],
    current: {},
    desired,
    changes,
  };
}

function isEmptyList(value: Json | undefined): boolean {
  return Array.isArray(value) && value.length === 0;
}

/**
 * Two resources with one name are an error, except for what a replacement leaves when it stops
 * halfway: a new one that fits the manifest, and an old one that cannot be made to.
 */
function isAmbiguous([newest, ...older]: readonly PlanStep[]): boolean {
  if (!newest || older.length === 0) return false;
  return older.length > 1 || !fitsInPlace(newest) || older.some(fitsInPlace);
}

/** Why the step cannot be carried out, apart from its references. */
export async function problemsWith(
  step: PlanStep,
  candidates: readonly PlanStep[],
  workspace: Workspace,
): Promise<Finding[]> {
  const { kind, name, fields, write } = step;
  const { noun, plural, naming } = kind.collection;
  const missing = workspace.missing(kind.name);
  if (missing) return [{ path: ["kind"], message: missing.message }];
  if (isAmbiguous(candidates)) {
    const ids = candidates.map(({ row }) => idOf(row)).join(", ");
    const message = `${candidates.length} ${plural} on the server are named ${quote(name)}: ` +
      `${ids}; rename or remove all but one`;
    return [{ path: [naming.field], message }];
  }
  if (write === "none") return [];
  // An agent keeps its harness when a manifest leaves it out, and `desired` knows which that is.
  const findings = await kind.checkBeforeWrite?.({ ...fields, metadata: step.desired.metadata }, {
    isCreate: write === "create",
    catalog: workspace.catalog(kind),
    apiGroups: () => workspace.api.groups(),
    harnesses: () => workspace.harnesses(),
  }) ?? [];
  const [archived] = write === "create" && kind.keepsNameWhenArchived
    ? workspace.namesakes(kind.name, name)
    : [];
  if (archived) {
    const message = `the archived ${noun} ${idOf(archived)} still has this name; ` +
      "delete it, or choose another name";
    findings.push({ path: [naming.field], message });
  }
  return [...findings, ...checkRoomForProject(kind, step.desired)];
}

/** What follows from the step that its changed fields do not make plain. */
export function effectsOf(step: PlanStep): string[] {
  const { kind, current, desired, retired, write, notes } = step;
  const [before, after] = [projectOf(kind, current), projectOf(kind, desired)];
  return [
    ...write === "none" ? [] : [...notes, ...kind.effects?.(step) ?? []],
    ...before && before !== after ? [`it leaves the project ${quote(before)}`] : [],
    ...retired.flatMap((old) => kind.lostWith?.(old) ?? []),
  ];
}
