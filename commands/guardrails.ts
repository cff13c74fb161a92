import { GUARDRAIL_TYPES, GUARDRAILS } from "../lib/api/collections.ts";
import type { GuardrailBody } from "../lib/api/resources/bodies.ts";
import { enforced } from "../lib/api/resources/guardrail.ts";
import type { JsonObject } from "../lib/base/json.ts";
import { booleanOption } from "../lib/cli/parse/options.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { group } from "../lib/cli/parse/tree.ts";
import { UsageError } from "../lib/base/errors.ts";
import { form, hasWholeBody, textField } from "../lib/cli/resource/form.ts";
import { createCommand, updateCommand } from "../lib/cli/resource/form_commands.ts";
import { listCommand, wholeListCommand } from "../lib/cli/resource/list.ts";
import {
  DESCRIPTION_COLUMN,
  ID_COLUMN,
  NAME_COLUMN,
  resource,
} from "../lib/cli/resource/resource.ts";
import { archiveCommand, deleteCommand, getCommand } from "../lib/cli/resource/verbs.ts";

const PHASES_COLUMN = {
  header: "Phases",
  value: ({ phases }: { phases: string[] }): string => phases.join(", "),
} as const;

export const GUARDRAIL = resource({
  command: "guardrails",
  collection: GUARDRAILS,
  sample: "no-shell",
  view: {
    columns: [
      ID_COLUMN,
      NAME_COLUMN,
      {
        header: "State",
        value: (row) =>
          row.archived_at ? "archived" : row.enabled === false ? "disabled" : "active",
        kind: "status",
      },
      { header: "Scope", value: "scope" },
      { header: "Rule", value: (row) => row.rule.builtin ?? row.rule.expression },
      PHASES_COLUMN,
    ],
  },
});

const GUARDRAIL_TYPE = resource({
  ...GUARDRAIL,
  collection: GUARDRAIL_TYPES,
  view: {
    id: "name",
    columns: [{ ...NAME_COLUMN, kind: "id" }, PHASES_COLUMN, DESCRIPTION_COLUMN],
  },
});

export const GUARDRAIL_FORM = form({
  options: (chain) =>
    chain
      .option("--name <name>", "Name of the guardrail")
      .option("--description <text>", "What it guards against")
      .addOption(booleanOption("--enabled", "Enforce it; --enabled=false turns it off")),
  bodyFlag: "--config-json",
  fields(flags, { mode }): GuardrailBody {
    const changes = ["name", "description", "enabled", "metadata", "removeMetadata"];
    if (!hasWholeBody(flags) && (mode === "create" || !changes.some((key) => key in flags))) {
      const others = mode === "update" ? ", or a flag that sets a field" : "";
      throw new UsageError(`one of --config-json or --file is required${others}`);
    }
    return {
      name: textField(flags.name, mode),
      description: textField(flags.description, mode),
      enabled: flags.enabled,
    };
  },
  async repair({ status, reason }, { cli, body, stored }): Promise<JsonObject | undefined> {
    if (status !== 400 || body.phases || !reason.includes("no enforcement point")) return undefined;
    const phases = enforced(GUARDRAILS.read(await stored()).phases);
    await cli.messages.warn(
      `keeping only the phases that the engine enforces (${phases.join(", ")}), ` +
        "as it refuses any update with the others",
    );
    return { ...body, phases };
  },
  metadata: true,
  examples: {
    create: [
      "ork guardrails create -f no-shell.yaml",
      `ork guardrails create --name no-shell --config-json '{"scope":"explicit","rule":{"kind":"builtin","builtin":"block_tools","params":{"tools":["bash"]}}}'`,
    ],
    update: [
      "ork guardrails update no-shell --enabled=false",
      "ork guardrails update no-shell -f no-shell.yaml",
    ],
  },
});

export default function guardrails(): AnyCommand {
  return group({
    summary: "Manage guardrails, the rules that limit what agents may do",
    section: "Manage resources",
    examples: ["ork guardrails list", "ork guardrails list-types"],
    subcommands: {
      "list": listCommand(GUARDRAIL, { strictLimit: true }),
      "get": getCommand(GUARDRAIL),
      "create": createCommand(GUARDRAIL, GUARDRAIL_FORM, {
        details: "A guardrail applies to the whole workspace, unless its scope is explicit. Then " +
          "it applies to the agents that name it with --guardrail.",
      }),
      "update": updateCommand(GUARDRAIL, GUARDRAIL_FORM),
      "archive": archiveCommand(GUARDRAIL),
      "delete": deleteCommand(GUARDRAIL),
      "list-types": wholeListCommand(GUARDRAIL_TYPE, {
        summary: "List the built-in rules that a guardrail can use",
        examples: ["ork guardrails list-types", "ork guardrails list-types -o yaml"],
      }),
    },
  });
}
