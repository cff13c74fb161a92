// `ork diff` from start to end. `ork apply` starts the same way.
import { readManifests } from "../../apply/manifests.ts";
import { type Plan, planChanges, type PlanOptions } from "../../apply/plan.ts";
import { actionOf } from "../../apply/plan_step.ts";
import { planData } from "../../apply/plan_data.ts";
import { checkSkippedFiles, refuseSkippedOrphans } from "../../apply/skipped_files.ts";
import { checkNewText } from "../../apply/text_checks.ts";
import { ClosedPipeError, SilentExit, UsageError } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import type { Cli } from "../cli.ts";
import { renderPlan } from "./plan_text.ts";

export async function diff(
  cli: Cli,
  paths: readonly string[],
  options: PlanOptions,
): Promise<void> {
  const plan = await makePlan(cli, paths, options);
  const { steps, pruned = [] } = plan;
  const excess = excessOfPruning(plan);
  if (excess) await cli.messages.warn(`${excess}, so apply would need --prune-most`);
  const changed = pruned.length > 0 || steps.some((step) => actionOf(step) !== "unchanged");
  if (cli.output.format !== "text") await evenIfUnread(cli.output.print(planData(plan)));
  else if (changed) await evenIfUnread(cli.output.write(renderPlan(plan, cli.output.style)));
  else await cli.messages.note(`No changes in ${countOf(steps.length, "resource")}.`);
  if (changed) throw new SilentExit("changes");
}

export async function makePlan(
  cli: Cli,
  paths: readonly string[],
  options: PlanOptions,
): Promise<Plan> {
  if (options.prune && options.project === undefined) {
    throw new UsageError("--prune needs --project, which says whose resources may go");
  }
  const { manifests, skipped } = await readManifests(cli.input, paths);
  const declarations = options.prune ? await checkSkippedFiles(cli.input, skipped) : [];
  const plan = await planChanges(await cli.api(), manifests, options);
  await checkNewText(cli.input, plan.steps);
  refuseSkippedOrphans(declarations, plan.pruned ?? []);
  for (const warning of plan.warnings) await cli.messages.warn(warning);
  return plan;
}

/** Pruning more than is kept usually means that some of the manifests were not given. */
export function excessOfPruning({ pruned = [], kept }: Plan): string | undefined {
  if (pruned.length <= kept) return undefined;
  const total = countOf(pruned.length + kept, "resource");
  return `--prune would remove ${pruned.length} of the project's ${total}`;
}

// A reader that leaves early, as `head` does, must neither stop the work nor hide the exit code.
export async function evenIfUnread(writing: Promise<void>): Promise<void> {
  await writing.catch((error: unknown) => {
    if (!(error instanceof ClosedPipeError)) throw error;
  });
}
