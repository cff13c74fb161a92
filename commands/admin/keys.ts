import { API_KEYS, WORKSPACES } from "../../lib/api/admin.ts";
import { hasStatus } from "../../lib/api/errors.ts";
import type { ApiKey } from "../../lib/api/resources/admin.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import type { ReplyView } from "../../lib/cli/output/view.ts";
import { enumOption } from "../../lib/cli/parse/options.ts";
import type { AnyCommand, AnyOption } from "../../lib/cli/parse/parser.ts";
import { group, lazy } from "../../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../../lib/cli/parse/command.ts";
import { requireText } from "../../lib/cli/parse/values.ts";
import { byName } from "../../lib/cli/resource/filters.ts";
import { listCommand } from "../../lib/cli/resource/list.ts";
import { referenceOption } from "../../lib/cli/resource/reference_flags.ts";
import { example, ID_COLUMN, NAME_COLUMN, resource } from "../../lib/cli/resource/resource.ts";
import { getCommand, itemCommand, type ItemVerb } from "../../lib/cli/resource/verbs.ts";

const STATUSES = ["active", "inactive", "expired", "archived"] as const;

function workspaceOption(): AnyOption {
  return referenceOption("--workspace <workspace>", {
    what: "Only in this workspace",
    collection: WORKSPACES,
  });
}

const KEY = resource({
  command: "admin keys",
  collection: API_KEYS,
  sample: "ci",
  reference: {
    help: "Name or id of the key",
    options: () => [workspaceOption()],
    idOf: (cli, reference, _parents, flags) => keyId(cli, reference, flags),
  },
  view: keyView(),
});

function keyView(
  workspaceNames = new Map<string | undefined, string | undefined>(),
): ReplyView<ApiKey> {
  return {
    read: API_KEYS.read,
    columns: [
      ID_COLUMN,
      NAME_COLUMN,
      { header: "Workspace", value: ({ workspace_id: id }) => workspaceNames.get(id) ?? id },
      { header: "Key", value: "partial_key_hint" },
      { header: "Status", value: "status", kind: "status" },
      { header: "Expires", value: "expires_at", kind: "time" },
    ],
  };
}

async function viewWithWorkspaceNames({ names }: Cli): Promise<ReplyView<ApiKey>> {
  const rows = await names.rows(WORKSPACES).catch((error: unknown) => {
    // An admin key may have the scope to read keys and not workspaces.
    if (hasStatus(error, 403)) return [];
    throw error;
  });
  return keyView(new Map(rows.map(WORKSPACES.read).map(({ id, name }) => [id, name])));
}

/** Keys of several workspaces often share a name, so `--workspace` narrows the search. */
async function keyId(
  { names }: Cli,
  reference: string,
  { workspace }: { workspace?: string },
): Promise<string> {
  if (workspace === undefined) return await names.idOf(API_KEYS, reference);
  const id = await names.idOf(WORKSPACES, requireText("--workspace", workspace));
  return await names.idOf({
    ...API_KEYS,
    noun: "key of that workspace",
    path: () => `${API_KEYS.path()}?${new URLSearchParams({ workspace_id: id })}`,
    // With no prefixes an id is looked up too, so that one from another workspace is refused.
    naming: { field: "name", idPrefixes: [] },
  }, reference);
}

function statusCommand(
  status: typeof STATUSES[number],
  verb: Pick<ItemVerb<unknown>, "verb" | "effect" | "summary" | "done">,
): CommandFactory {
  return itemCommand(KEY, { method: "POST", body: { status }, ...verb });
}

export default function keys(): AnyCommand {
  return group({
    summary: "Manage the API keys of workspaces",
    examples: [example(KEY, "list --workspace support")],
    subcommands: {
      list: listCommand(KEY, {
        strictLimit: true,
        terminalView: viewWithWorkspaceNames,
        filters: () => [
          { option: workspaceOption(), parameter: "workspace_id", idOf: byName(WORKSPACES) },
          {
            option: enumOption("--status <status>", "Only with this status", { choices: STATUSES }),
            parameter: "status",
          },
        ],
      }),
      get: getCommand(KEY),
      create: lazy(() => import("./create_key.ts")),
      disable: statusCommand("inactive", {
        verb: "disable",
        effect: "writes",
        summary: "Stop a key from working until it is enabled",
        done: "Disabled",
      }),
      enable: statusCommand("active", {
        verb: "enable",
        effect: "writes",
        summary: "Let a disabled key work again",
        done: "Enabled",
      }),
      archive: statusCommand("archived", {
        verb: "archive",
        effect: "destroys",
        summary: "Revoke a key, for good",
        done: "Archived",
      }),
    },
  });
}
