import { WORKSPACES } from "../../lib/api/admin.ts";
import { quote } from "../../lib/base/errors.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { confirm } from "../../lib/cli/confirm.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { group } from "../../lib/cli/parse/tree.ts";
import { requireText } from "../../lib/cli/parse/values.ts";
import { form, textField } from "../../lib/cli/resource/form.ts";
import { createCommand } from "../../lib/cli/resource/form_commands.ts";
import { listCommand } from "../../lib/cli/resource/list.ts";
import {
  actionOn,
  CREATED_COLUMN,
  example,
  ID_COLUMN,
  locate,
  NAME_COLUMN,
  referenceArgument,
  resource,
  resourceCommand,
  STATE_COLUMN,
} from "../../lib/cli/resource/resource.ts";
import { archiveCommand, getCommand } from "../../lib/cli/resource/verbs.ts";

const WORKSPACE = resource({
  command: "admin workspaces",
  collection: WORKSPACES,
  sample: "support",
  view: { columns: [ID_COLUMN, NAME_COLUMN, STATE_COLUMN, CREATED_COLUMN] },
});

const WORKSPACE_FORM = form({
  options: (chain) => chain.option("--name <name>", "Name of the workspace"),
  fields: ({ name }, { mode }): { name: string | undefined } => ({ name: textField(name, mode) }),
  required: { name: "--name" },
  advice: ({ status }) => status === 409 ? "An archived workspace keeps its name too." : undefined,
  examples: { create: [example(WORKSPACE, "create --name support")], update: [] },
});

export default function workspaces(): AnyCommand {
  return group({
    summary: "Manage workspaces, each of which has its own agents, runs and keys",
    examples: [example(WORKSPACE, "list")],
    subcommands: {
      list: listCommand(WORKSPACE, { strictLimit: true }),
      get: getCommand(WORKSPACE),
      create: createCommand(WORKSPACE, WORKSPACE_FORM),
      rename,
      archive: archiveCommand(WORKSPACE, {
        details: "It archives all of the workspace's keys and sessions too. It asks for the " +
          "workspace's name, or needs --yes.",
        before: confirmArchive,
      }),
    },
  });
}

function rename(cli: Cli): AnyCommand {
  return resourceCommand(WORKSPACE, {
    effect: "writes",
    summary: "Rename a workspace",
    examples: [example(WORKSPACE, "rename support helpdesk")],
  })
    .addArgument(referenceArgument(WORKSPACES))
    .argument("<new-name>", "Its new name")
    .action(async (reference, name, flags) => {
      const json = { name: requireText("the new name", name) };
      const path = await locate(cli, WORKSPACE, { reference, flags });
      const action = actionOn(WORKSPACE, "rename", reference);
      const admin = await cli.adminApi();
      await cli.output.print(
        await admin.json({ method: "POST", path, json, action }),
        WORKSPACE.view,
      );
    });
}

async function confirmArchive(cli: Cli, path: string): Promise<void> {
  const admin = await cli.adminApi();
  const { name = "" } = WORKSPACES.read(await admin.json({ path, action: "get the workspace" }));
  await confirm(cli, {
    action: `archive workspace ${quote(name)} for good, with all its keys and sessions`,
    typedName: name,
  });
}
