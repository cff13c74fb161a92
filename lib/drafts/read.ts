// A draft as it is on disk: an agent's manifest, and the local manifests of all that it names.
import { createHash } from "node:crypto";
import type { Names } from "../api/names.ts";
import { sortKeys } from "../apply/changes.ts";
import { identityOf, nameKey } from "../apply/identity.ts";
import { type Kind, type Manifest, type Reference, referencesIn } from "../apply/kinds/kind.ts";
import { KINDS } from "../apply/kinds/mod.ts";
import { readManifests } from "../apply/manifests.ts";
import { withNearMatches } from "../apply/problems.ts";
import { idOf, nameOf } from "../apply/workspace.ts";
import { OrkError, quote, UsageError } from "../base/errors.ts";
import { asString } from "../base/json.ts";
import { listWords } from "../base/text.ts";
import { openSkill } from "../skills/source.ts";
import { statIfPresent } from "../system/files.ts";
import type { Input } from "../system/input.ts";
import { Neighbours } from "./neighbours.ts";
import type { DraftReference } from "./reference.ts";

export interface Draft {
  label: string;
  /** The absolute path of its file. */
  path: string;
  agent: Manifest;
  /** The agent, and the skills, guardrails and roster members that have a manifest here. */
  manifests: Manifest[];
  /** Changes with any edit of those manifests, their prompts or their skills' files. */
  digest: string;
}

/** It needs the server only for a reference that is an id. */
export async function readDraft(
  { label, path, name }: DraftReference,
  { input, names }: { input: Input; names: Names },
): Promise<Draft> {
  const absolute = await input.resolve(path);
  if (!await statIfPresent(absolute).catch(() => true)) {
    throw new OrkError(`there is no manifest ${quote(path)}, and no agent has that name`, {
      kind: "not-found",
    });
  }
  const { manifests: inFile } = await readManifests(input, [path]);
  const agent = chooseAgent(inFile, { path, name });
  const neighbours = new Neighbours(input);
  const find = async (kind: Kind, name: string): Promise<Manifest | undefined> =>
    declaredIn(inFile, kind, name) ?? await neighbours.find(agent, kind, name);
  const manifests = await withDependencies(agent, { names, find });
  return { label, path: absolute, agent, manifests, digest: await digestOf(manifests) };
}

export function declaredIn(
  manifests: readonly Manifest[],
  kind: Kind,
  name: string,
): Manifest | undefined {
  return manifests.find((one) => one.kind === kind && nameKey(one.name) === nameKey(name));
}

/** The agent, and each manifest that `find` has for something that it names, directly or not. */
export async function withDependencies(
  agent: Manifest,
  { names, find }: {
    names: Names;
    find(kind: Kind, name: string): Promise<Manifest | undefined> | Manifest | undefined;
  },
): Promise<Manifest[]> {
  const found = new Map<string, Manifest | undefined>([[identityOf("Agent", agent.name), agent]]);
  // The loop also visits the entries that it adds.
  for (const manifest of found.values()) {
    for (const reference of manifest ? referencesIn(manifest.kind, manifest.fields) : []) {
      // A version names something that is published.
      if (reference.version !== undefined) continue;
      const target = await nameBehind(reference, names);
      const key = identityOf(reference.kind, target);
      if (!found.has(key)) found.set(key, await find(KINDS[reference.kind], target));
    }
  }
  return [...found.values()].filter((manifest) => manifest !== undefined);
}

function chooseAgent(
  manifests: readonly Manifest[],
  { path, name }: Pick<DraftReference, "path" | "name">,
): Manifest {
  const agents = manifests.filter(({ kind }) => kind === KINDS.Agent);
  const known = agents.map((agent) => agent.name);
  const [chosen, other] = agents.filter((agent) =>
    name === undefined || nameKey(agent.name) === nameKey(name)
  );
  if (chosen && !other) return chosen;
  if (agents.length === 0) throw new UsageError(`${path} declares no Agent`);
  const problem = name === undefined
    ? `${path} declares several agents`
    : withNearMatches(`${path} declares no agent ${quote(name)}`, { typed: name, known });
  throw new UsageError(problem, {
    hints: [`Choose ${listWords(known.map((one) => quote(`${path}#${one}`)), "or")}.`],
  });
}

async function nameBehind({ kind, target }: Reference, names: Names): Promise<string> {
  const { collection } = KINDS[kind];
  if (!collection.naming.idPrefixes.some((prefix) => target.startsWith(prefix))) return target;
  const row = (await names.rows(collection)).find((row) => idOf(row) === target);
  return row ? nameOf(KINDS[kind], row) : target;
}

export async function digestOf(manifests: readonly Manifest[]): Promise<string> {
  const hash = createHash("sha256");
  for (const { fields: { location, path: _, ...fields } } of manifests) {
    hash.update(JSON.stringify(sortKeys(fields)));
    const folder = asString(location);
    const files = folder ? (await openSkill(folder)).files : [];
    for (const { name, executable, read } of files.toSorted((a, b) => a.name < b.name ? -1 : 1)) {
      const bytes = await read();
      hash.update(JSON.stringify([name, executable ?? false, bytes.length])).update(bytes);
    }
  }
  return hash.digest("hex").slice(0, 12);
}
