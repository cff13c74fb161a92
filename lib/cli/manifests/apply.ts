// `ork apply` from start to end.
import { executePlan } from "../../apply/execute.ts";
import { titleOf } from "../../apply/identity.ts";
import type { Plan, PlanOptions } from "../../apply/plan.ts";
import { actionOf, effectsOf, needsReplacement, type PlanStep } from "../../apply/plan_step.ts";
import { formatPath, placeOf } from "../../apply/problems.ts";
import { idOf } from "../../apply/workspace.ts";
import { UsageError } from "../../base/errors.ts";
import { countOf, listWords, safeLine } from "../../base/text.ts";
import type { Cli } from "../cli.ts";
import { confirm, confirmIfProtected } from "../confirm.ts";
import { ApplyReport } from "./apply_report.ts";
import { excessOfPruning, makePlan } from "./diff.ts";
import { renderPlan } from "./plan_text.ts";

export interface ApplyOptions extends PlanOptions {
  replace?: boolean | undefined;
  /** Prunes even when more would go than stay. */
  pruneMost?: boolean | undefined;
}

export async function apply(
  cli: Cli,
  paths: readonly string[],
  options: ApplyOptions,
): Promise<void> {
  const plan = await makePlan(cli, paths, options);
  if (!options.replace) refuseReplacements(plan.steps);
  if (!options.pruneMost) refusePruningMost(plan);
  if (plan.pruned?.length && !cli.flags.yes) await confirmPruning(cli, plan);
  else {
    for (const step of plan.steps) {
      for (const effect of effectsOf(step)) await cli.messages.warn(`${titleOf(step)}: ${effect}`);
    }
  }
  // The client would ask at the first write, in the middle of the progress report.
  if (plan.pruned?.length || plan.steps.some((step) => actionOf(step) !== "unchanged")) {
    await confirmIfProtected(cli, { action: "apply the plan" });
  }
  const progress = new ApplyReport(cli, plan);
  try {
    await executePlan(plan, { progress, sleep: (ms) => cli.context.clock.sleep(ms, cli.signal) });
  } catch (error) {
    throw await progress.failure(error);
  }
  await progress.success();
}

async function confirmPruning(cli: Cli, plan: Plan): Promise<void> {
  const { pruned = [] } = plan;
  if (cli.interactive) await cli.context.stderr.write(renderPlan(plan, cli.messages.style));
  await confirm(cli, {
    action: `apply the plan and prune ${countOf(pruned.length, "resource")} for good`,
    items: pruned.map((orphan) => `${titleOf(orphan)} (${idOf(orphan.row)})`),
  });
}

function refusePruningMost(plan: Plan): void {
  const excess = excessOfPruning(plan);
  if (!excess) return;
  const lines = (plan.pruned ?? []).map((orphan) => safeLine(titleOf(orphan)));
  throw new UsageError([`${excess}, so nothing was changed:`, ...lines].join("\n"), {
    hints: ["Does -f give all of the project's manifests? If so, --prune-most goes ahead."],
  });
}

function refuseReplacements(steps: readonly PlanStep[]): void {
  const reasons = steps.filter((step) => actionOf(step) === "replace").map((step) => {
    const fields = step.changes.filter((change) => needsReplacement(step.kind, change));
    const reason = step.row
      ? `shares its name with the older ${step.retired.map(idOf).join(", ")}`
      : `cannot change ${listWords(fields.map(({ path }) => formatPath(path)), "and")} in place`;
    return safeLine(`${placeOf(step.source, fields[0]?.path)}: ${titleOf(step)} ${reason}`);
  });
  if (reasons.length === 0) return;
  const need = countOf(reasons.length, "resource needs", "resources need");
  throw new UsageError([`${need} replacement, so nothing was changed:`, ...reasons].join("\n"), {
    hints: ["`ork diff` shows the plan. With --replace, apply carries it out."],
  });
}
