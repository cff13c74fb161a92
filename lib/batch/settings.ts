// What must stay the same for the results of two processes to belong together.
//
// Approvals and handlers are left out, so that a run which waits for one can be given it later.
import { join } from "node:path";
import { quote, UsageError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import type { Goals, Mount, PlacedFolder, RunPlan, RunSettings } from "../runs/mod.ts";
import type { Input } from "../system/input.ts";
import { digestOf, digestOfContent } from "./digest.ts";

/** Of what the agent gets to see. Where it is on this machine does not matter. */
export async function digestOfMounts(
  input: Input,
  { ready, folders }: { ready: readonly Mount[]; folders: readonly PlacedFolder[] },
): Promise<string> {
  const parts: Json[] = [];
  for (const mount of ready) {
    if (mount.type === "repository") parts.push([mount.url, mount.checkout ?? null]);
    for (const { mountPath, source } of mount.type === "files" ? mount.files : []) {
      if (typeof source !== "string" && source.content.size === undefined) {
        throw new UsageError(`a batch cannot mount ${quote(source.filename)}: it is a pipe`, {
          hints: ["Save it in a file first."],
        });
      }
      parts.push([
        mountPath,
        typeof source === "string" ? source : await digestOfContent(source.content),
      ]);
    }
  }
  for (const { root, mountPath, files } of folders) {
    for (const name of files) {
      const content = await input.upload(join(root, name));
      parts.push([`${mountPath}/${name}`, await digestOfContent(content)]);
    }
  }
  return await digestOf(parts);
}

export function digestOfSettings(
  { settings, plan, goals, mounts, mountsDigest }: {
    settings: Omit<RunSettings, "agent">;
    plan: RunPlan;
    goals: Goals;
    mounts: readonly Mount[];
    mountsDigest: string;
  },
): Promise<string> {
  return digestOf({
    environment: plan.request.environmentId,
    vaults: plan.request.vaultIds,
    model: settings.model,
    system: settings.system,
    maxCostUsd: settings.budget?.maxCostUsd,
    maxTokens: settings.budget?.maxTokens,
    denied: settings.deny?.map(({ text }) => text).sort(),
    tools: [...settings.declaredTools ?? []],
    rubric: goals.rubric,
    schema: goals.schema?.schema,
    stores: mounts.flatMap((mount) =>
      mount.type === "memory" ? [[mount.storeId, mount.readOnly]] : []
    ),
    mounts: mountsDigest,
  });
}
