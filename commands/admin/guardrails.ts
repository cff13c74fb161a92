import { ORGANIZATION_GUARDRAILS } from "../../lib/api/admin.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { group } from "../../lib/cli/parse/tree.ts";
import { createCommand, updateCommand } from "../../lib/cli/resource/form_commands.ts";
import { listCommand } from "../../lib/cli/resource/list.ts";
import { example } from "../../lib/cli/resource/resource.ts";
import { deleteCommand, getCommand } from "../../lib/cli/resource/verbs.ts";
import { GUARDRAIL, GUARDRAIL_FORM } from "../guardrails.ts";

const RESOURCE = { ...GUARDRAIL, command: "admin guardrails", collection: ORGANIZATION_GUARDRAILS };

export default function guardrails(): AnyCommand {
  return group({
    summary: "Manage the guardrails that hold in every workspace",
    details: "A workspace sees them, but cannot change or remove them.",
    examples: [example(RESOURCE, "list")],
    subcommands: {
      list: listCommand(RESOURCE, { strictLimit: true }),
      get: getCommand(RESOURCE),
      create: createCommand(RESOURCE, GUARDRAIL_FORM, {
        examples: [example(RESOURCE, "create -f no-shell.yaml")],
      }),
      update: updateCommand(RESOURCE, GUARDRAIL_FORM, {
        examples: [example(RESOURCE, "update no-shell --enabled=false")],
      }),
      delete: deleteCommand(RESOURCE),
    },
  });
}
