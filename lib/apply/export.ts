// Turns what the server holds into manifests.
import { ambiguousName, unknownName } from "../api/names.ts";
import { OrkError, quote, UsageError } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { didYouMean, nearMatches } from "../base/near_matches.ts";
import { findSecret } from "../base/secret_patterns.ts";
import { listWords } from "../base/text.ts";
import { titleOf } from "./identity.ts";
import { type Kind, type Reference, referencesIn, withReferences } from "./kinds/kind.ts";
import { ALL_KINDS, KIND_NAMES, KINDS } from "./kinds/mod.ts";
import { textsIn } from "./pasted_secrets.ts";
import { describeFinding } from "./problems.ts";
import { withProject } from "./project.ts";
import { withholdSecrets } from "./url_secrets.ts";
import { validate } from "./validate.ts";
import { fieldsOf, idOf, isInUse, isManaged, nameOf, type Workspace } from "./workspace.ts";

export interface Exported {
  kind: Kind;
  name: string;
  row: Json;
  manifest: JsonObject;
}

export interface Export {
  resources: Exported[];
  /** What would keep a manifest from working in another workspace. */
  warnings: string[];
  /** The kinds that the server does not have. */
  skipped: Kind[];
  /** One line for each resource that no manifest can describe. */
  omissions: string[];
}

/** Takes `MemoryStore`, `memory-store` and `memory_stores` alike. */
export function parseKind(word: string): Kind {
  const wanted = word.toLowerCase().replace(/[-_ ]|s$/g, "");
  const kind = ALL_KINDS.find(({ name }) => name.toLowerCase() === wanted);
  if (kind) return kind;
  throw new UsageError(`${quote(word)} is not a kind; use ${listWords(KIND_NAMES, "or")}`, {
    hints: didYouMean(nearMatches(word, KIND_NAMES)),
  });
}

/** Everything, one kind, or one resource by its name or id, in an order that never varies. */
export async function exportResources(
  workspace: Workspace,
  { kind: only, name }: { kind: Kind | undefined; name: string | undefined },
): Promise<Export> {
  const kinds = only ? [only] : ALL_KINDS;
  await workspace.load(kinds, { optional: !only });
  const missing = only && workspace.missing(only.name);
  if (missing) throw missing;
  const result: Export = {
    resources: [],
    warnings: [],
    omissions: [],
    skipped: kinds.filter(({ name }) => workspace.missing(name)),
  };
  for (const kind of kinds) {
    const rows = name === undefined ? workspace.managed(kind) : [pick(workspace, { kind, name })];
    const keyOf = (row: Json): string => `${nameOf(kind, row)}\0${idOf(row)}`;
    for (const row of rows.sort((a, b) => keyOf(a) < keyOf(b) ? -1 : 1)) {
      const resource = { kind, row, name: nameOf(kind, row) };
      const manifest = manifestOf(workspace, resource);
      const obstacle = obstacleTo(
        { ...resource, manifest },
        name === undefined ? workspace : undefined,
      );
      if (obstacle) {
        result.omissions.push(`${titleOf(resource)} (${idOf(row)}): ${obstacle}`);
        continue;
      }
      const { safe, withheld } = withholdSecrets(manifest);
      result.resources.push({ ...resource, manifest: safe });
      result.warnings.push(
        ...withheld.map((finding) => `${titleOf(resource)}: ${describeFinding(finding)}`),
      );
      for (const reference of referencesIn(kind, manifest)) {
        const caveat = caveatOn(reference, workspace);
        const finding = caveat && describeFinding({ path: reference.path, message: caveat });
        if (finding) result.warnings.push(`${titleOf(resource)}: ${finding}`);
      }
    }
  }
  return result;
}

function pick(workspace: Workspace, { kind, name }: { kind: Kind; name: string }): Json {
  const { noun } = kind.collection;
  const byId = workspace.row(kind.name, name);
  const matches = byId ? [byId] : workspace.namesakes(kind.name, name);
  const [row, ...others] = matches.filter((row) => isManaged(kind, row));
  if (row && others.length === 0) return row;
  if (row) throw ambiguousName(kind.collection, name, [row, ...others].map(idOf));
  if (matches.length > 0) {
    const state = matches.some(isInUse) ? "does not belong to this workspace" : "is archived";
    throw new OrkError(`the ${noun} ${quote(name)} ${state}, so no manifest can describe it`);
  }
  const names = workspace.managed(kind).map((row) => nameOf(kind, row));
  throw unknownName(kind.collection, name, names);
}

function manifestOf(
  workspace: Workspace,
  { kind, name, row }: Omit<Exported, "manifest">,
): JsonObject {
  const fields = withReferences(
    kind,
    withProject(kind, fieldsOf(kind, row), undefined),
    ({ kind, target, version }) => ({
      target: workspace.label(kind, target),
      version: version === workspace.find(kind, target)?.version ? undefined : version,
    }),
  );
  const current = kind.normalise(fields, workspace.catalog(kind));
  const brief = Object.entries(kind.withoutDefaults?.(current) ?? current)
    .filter(([, value]) => value !== undefined);
  return { kind: kind.name, [kind.collection.naming.field]: name, ...Object.fromEntries(brief) };
}

/** Why apply would refuse the manifest. With `among`, sharing a name there is a reason too. */
function obstacleTo(
  { kind, name, manifest }: Exported,
  among: Workspace | undefined,
): string | undefined {
  const { kind: _, ...fields } = manifest;
  const secrets = textsIn(fields).flatMap(({ path, text }) => {
    const secret = findSecret(text);
    return secret ? [{ path, message: `holds ${secret.kind}, which belongs in a vault` }] : [];
  });
  const findings = [...validate(kind, fields), ...secrets];
  if (findings.length > 0) return findings.map(describeFinding).join("; ");
  const count = among?.matches(kind.name, name).length ?? 1;
  return count > 1 ? `${count} ${kind.collection.plural} have this name` : undefined;
}

function caveatOn({ kind, target, version }: Reference, workspace: Workspace): string | undefined {
  const { noun } = KINDS[kind].collection;
  const row = workspace.row(kind, target);
  if (!workspace.find(kind, target)) return `keeps the id ${target}, as that ${noun} is gone`;
  if (row) {
    const reason = isInUse(row) ? "has no name of its own" : "is archived";
    return `keeps the id ${target}, as that ${noun} ${reason}`;
  }
  if (version === undefined) return undefined;
  return `stays on version ${version} of ${quote(target)}, which another workspace may not have`;
}
