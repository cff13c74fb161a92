import { ClosedPipeError, OrkError } from "../../lib/base/errors.ts";
import { countOf } from "../../lib/base/text.ts";
import { explainSecrets } from "../../lib/base/withheld.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { confirm } from "../../lib/cli/confirm.ts";
import { tableOf, type View } from "../../lib/cli/output/view.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import type { Comparison, Side } from "../../lib/memory/compare.ts";
import type { Action, SyncOptions, SyncStep } from "../../lib/memory/plan.ts";
import { compareSides, describeChanges, folderCommand } from "./shared.ts";

const CONFLICTS = "A path that both sides changed is a conflict: it is left as it is, the rest " +
  "is synced, and the exit code is 1. It asks before it destroys what may have no other " +
  "copy, or mixes the notes of two stores.";

export function pull(cli: Cli): AnyCommand {
  return syncCommand(cli, "folder", {
    summary: "Bring a store's changes into a folder",
    details: `It creates the folder if need be, and writes nothing outside it. ${CONFLICTS}`,
    examples: [
      "ork memory pull notes ./notes",
      "ork memory pull notes ./notes --force --only /oncall.md",
    ],
  });
}

export function push(cli: Cli): AnyCommand {
  return syncCommand(cli, "store", {
    summary: "Send a folder's changes to a store",
    details: `It checks every file's name, size and encoding before it writes. ${CONFLICTS}`,
    examples: ["ork memory push notes ./notes", "ork memory push notes ./notes --delete --dry-run"],
  });
}

function syncCommand(
  cli: Cli,
  target: Side,
  spec: { summary: string; details: string; examples: string[] },
): AnyCommand {
  const source = target === "store" ? "folder" : "store";
  return folderCommand({ effect: "destroys", ...spec })
    .addOption(booleanOption("--delete", `Delete from the ${target} what the ${source} deleted`))
    .addOption(booleanOption("--force", `Discard the ${target}'s own changes`))
    .addOption(booleanOption("--dry-run", "Show what would be done, and write nothing"))
    .action(async (store, directory, { only, dryRun = false, force = false, ...flags }) => {
      const { runSync } = await import("../../lib/memory/sync.ts");
      const mayBeNew = target === "folder";
      const comparison = await compareSides(cli, { store, directory, only, mayBeNew });
      const plan = await planFor(cli, comparison, {
        target,
        force,
        deleting: flags.delete ?? false,
      });
      await confirmRisks(cli, { comparison, plan, target, dryRun });
      const { steps, failure } = dryRun
        ? { steps: plan }
        : await runSync(comparison, plan, { target });
      const count = (action: Action): number => steps.filter((it) => it.action === action).length;
      const conflicts = count("conflict");
      const data = steps.map(({ path, action, changes, detail }) => ({
        path,
        action,
        changes,
        ...detail && { detail },
      }));
      await cli.output.print({ data, unchanged: comparison.same, dryRun }, stepsView(data))
        .catch((error) => {
          // A reader that has gone must not turn a failure into success.
          if (!(error instanceof ClosedPipeError)) throw error;
        });
      if (failure) throw failure;
      await cli.messages.note(
        `${dryRun ? "Would write" : "Wrote"} to the ${target}: ${count("create")} created, ` +
          `${count("update")} updated, ${count("delete")} deleted; ${comparison.same} the same.`,
      );
      if (count("kept") > 0) await cli.messages.hint("--delete deletes what was kept.");
      const withheld = steps.filter(({ action }) => action === "withheld");
      if (withheld.length > 0) {
        const message = `not sent, as it ${explainSecrets(withheld)}`;
        if (conflicts === 0) throw new OrkError(message);
        await cli.messages.warn(message);
      }
      if (conflicts > 0) throw conflictError(conflicts);
    });
}

async function planFor(
  cli: Cli,
  comparison: Comparison,
  flags: Pick<SyncOptions, "target" | "force" | "deleting">,
): Promise<SyncStep[]> {
  const { planSync } = await import("../../lib/memory/plan.ts");
  const options = { ...flags, os: cli.context.os };
  if (flags.target === "folder") return planSync(comparison, options);
  const { SecretRule } = await import("../../lib/system/secret_rule.ts");
  const { withRevertsAsConflicts } = await import("../../lib/memory/reverts.ts");
  const secrets = await SecretRule.forFolder(cli.input, comparison.folder.root);
  const plan = planSync(comparison, { ...options, secrets });
  return flags.force ? plan : await withRevertsAsConflicts(comparison, plan);
}

async function confirmRisks(
  cli: Cli,
  { comparison, plan, target, dryRun }: {
    comparison: Comparison;
    plan: SyncStep[];
    target: Side;
    dryRun: boolean;
  },
): Promise<void> {
  const { risksOf } = await import("../../lib/memory/risks.ts");
  const risks = await risksOf(comparison, plan, { target, context: cli.context });
  if (risks.length === 0) return;
  const action = risks.map(({ action }) => action).join(", and ");
  if (dryRun) return await cli.messages.warn(`this would ${action}, which asks or needs --yes`);
  const items = risks.flatMap(({ steps }) => steps.map(({ action, path }) => `${action} ${path}`));
  await confirm(cli, { action, items });
}

type Row = Pick<SyncStep, "path" | "action" | "changes" | "detail">;

function stepsView(rows: Row[]): View {
  const table = tableOf<Row>(rows, {
    headless: true,
    columns: [
      { header: "Action", value: "action", kind: "status" },
      { header: "Path", value: "path", kind: "id" },
      { header: "Why", value: (row) => row.detail ?? describeChanges(row) },
    ],
  });
  return { piped: "layout", layout: () => rows.length > 0 ? [{ table }] : [] };
}

function conflictError(count: number): OrkError {
  return new OrkError(`${countOf(count, "conflict")}, where nothing was overwritten`, {
    hints: [
      "`ork memory diff` shows both sides.",
      "To keep the file, push with --force --only PATH. To keep the memory, pull with the same.",
    ],
  });
}
