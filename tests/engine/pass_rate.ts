// Agents that answer differently each time, as real ones do.
import { createHash } from "node:crypto";

const turnCounts = new WeakMap<object, Map<string, number>>();

/**
 * True for about `rate` of the turns. The nth turn of one version on one prompt always draws the
 * same number for a seed, in whatever order the runs arrive.
 */
export function isRight(
  { workspace, agent, prompt },
  rate = agent.metadata?.pass_rate ?? 1,
): boolean {
  if (!turnCounts.has(workspace)) turnCounts.set(workspace, new Map());
  const counts = turnCounts.get(workspace)!;
  const key = JSON.stringify([workspace.behaviour.seed, agent.name, agent.version, prompt]);
  counts.set(key, (counts.get(key) ?? 0) + 1);
  const hash = createHash("sha256").update(`${key}${counts.get(key)}`).digest();
  return hash.readUInt32BE() / 2 ** 32 < Number(rate);
}
