// The server's flags. `config` takes them too, and writes them into the set-up.
import { ENVIRONMENTS, VAULTS } from "../../lib/api/collections.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyOption } from "../../lib/cli/parse/option.ts";
import { booleanOption, completedWith, listOption } from "../../lib/cli/parse/options.ts";
import { atMostOneOf } from "../../lib/cli/parse/values.ts";
import { referenceListOption, referenceOption } from "../../lib/cli/resource/reference_flags.ts";
import {
  type LimitFlags,
  limitOptions,
  type ToolFlags,
  toolOptions,
} from "../../lib/cli/runs/options.ts";
import { readSetup } from "../../lib/cli/runs/setup.ts";
import { Roots } from "../../lib/mcp/roots.ts";
import type { ServerSettings } from "../../lib/mcp/settings.ts";

export interface ServerFlags extends Pick<ToolFlags, "approve" | "deny">, LimitFlags {
  readOnly?: boolean;
  root?: string[];
  environment?: string;
  vaultId?: string[];
}

export function serverOptions(): AnyOption[] {
  return [
    booleanOption("--read-only", "Offer only the tools that change nothing"),
    completedWith(listOption("--root <folder>", "Let files in this folder be sent"), "files"),
    referenceOption("--environment <environment>", {
      what: "The one place where runs start",
      collection: ENVIRONMENTS,
    }),
    referenceListOption("--vault-id <vault>", { what: "A vault for new runs", collection: VAULTS }),
    ...toolOptions().filter(({ long }) => long === "--approve" || long === "--deny"),
    ...limitOptions(),
  ];
}

export async function settingsOf(cli: Cli, flags: ServerFlags): Promise<ServerSettings> {
  const { readOnly = false, root, approve, environment, vaultId, maxCost, maxTokens } = flags;
  const forRuns = {
    root,
    approve,
    environment,
    "vault-id": vaultId,
    "max-cost": maxCost,
    "max-tokens": maxTokens,
  };
  for (const [flag, value] of Object.entries(forRuns)) {
    atMostOneOf({ "--read-only": readOnly || undefined, [`--${flag}`]: value });
  }
  const { settings } = await readSetup(cli, flags);
  return {
    readOnly,
    rules: { approve: settings.approve ?? [], deny: settings.deny ?? [] },
    budget: settings.budget ?? {},
    roots: await Roots.open(cli.input, { given: root ?? [], context: cli.context }),
    environment: settings.environment,
    vaults: settings.vaults ?? [],
  };
}

/** The flags that give a server these settings, with its roots spelt as given. */
export function argumentsFor(settings: ServerSettings, roots: readonly string[]): string[] {
  const { readOnly, rules: { approve, deny }, budget, environment, vaults } = settings;
  const repeated = {
    "--root": roots,
    "--approve": approve.map(({ text }) => text),
    "--deny": deny.map(({ text }) => text),
    "--environment": [environment],
    "--vault-id": vaults,
    "--max-cost": [budget.maxCostUsd],
    "--max-tokens": [budget.maxTokens],
  };
  return [
    ...readOnly ? ["--read-only"] : [],
    ...Object.entries(repeated).flatMap(([flag, values]) =>
      values.flatMap((value) => value ? [flag, String(value)] : [])
    ),
  ];
}
