import { quote } from "../base/errors.ts";
import { nameKey } from "./identity.ts";
import { type Manifest, type Reference, referencesIn } from "./kinds/kind.ts";
import { ALL_KINDS } from "./kinds/mod.ts";
import { locate } from "./problems.ts";

/**
 * The manifests by kind and then as written, each after those that it refers to, and a problem for
 * each circle of references. `nameOf` gives the name of what a reference points at.
 */
export function inDependencyOrder(
  manifests: readonly Manifest[],
  nameOf: (reference: Reference) => string = ({ target }) => target,
): { ordered: Manifest[]; cycles: string[] } {
  const ordered = new Set<Manifest>();
  const cycles: string[] = [];
  for (const kind of ALL_KINDS) {
    const ofKind = manifests.filter((manifest) => manifest.kind === kind);
    const byName = new Map(ofKind.map((manifest) => [nameKey(manifest.name), manifest]));
    const trail: Manifest[] = [];
    const visit = (manifest: Manifest): void => {
      if (ordered.has(manifest)) return;
      trail.push(manifest);
      for (const reference of referencesIn(kind, manifest.fields)) {
        const needed = reference.kind === kind.name && byName.get(nameKey(nameOf(reference)));
        if (!needed) continue;
        if (!trail.includes(needed)) visit(needed);
        else cycles.push(describeCycle(trail.slice(trail.indexOf(needed)), manifest, reference));
      }
      trail.pop();
      ordered.add(manifest);
    };
    ofKind.forEach(visit);
  }
  return { ordered: [...ordered], cycles };
}

function describeCycle(circle: readonly Manifest[], last: Manifest, { path }: Reference): string {
  const names = [last, ...circle].map(({ name }) => quote(name)).join(" -> ");
  const advice = circle.length === 1 ? "; a coordinator names itself with {type: self}" : "";
  return locate(last.source, { path, message: `circular reference: ${names}${advice}` });
}
