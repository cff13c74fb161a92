import { TRIGGER_SESSIONS, TRIGGERS } from "../../../lib/api/collections.ts";
import type { Trigger } from "../../../lib/api/resources/trigger.ts";
import type { AnyCommand } from "../../../lib/cli/parse/parser.ts";
import { group, lazy } from "../../../lib/cli/parse/tree.ts";
import { createCommand, updateCommand } from "../../../lib/cli/resource/form_commands.ts";
import { listCommand, ownedListCommand } from "../../../lib/cli/resource/list.ts";
import { ID_COLUMN, NAME_COLUMN, resource } from "../../../lib/cli/resource/resource.ts";
import { deleteCommand, getCommand } from "../../../lib/cli/resource/verbs.ts";
import { agentFilter } from "../agent_filter.ts";
import { SESSION } from "../sessions/resource.ts";
import { TRIGGER_FORM } from "./form.ts";
import { pauseCommand } from "./pause.ts";

const TRIGGER = resource({
  command: "agent triggers",
  collection: TRIGGERS,
  sample: "digest",
  view: {
    columns: [
      ID_COLUMN,
      NAME_COLUMN,
      { header: "Status", value: "status", kind: "status" },
      { header: "Source", value: describeSource },
      { header: "Next", value: "next_fire_at", kind: "time" },
      { header: "Last", value: "last_fired_at", kind: "time" },
    ],
  },
});

function describeSource({ source }: Trigger): string {
  const { type = "", schedule, topic_pattern, topics } = source;
  return `${type} ${schedule || topic_pattern || topics.join(", ")}`;
}

export default function triggers(): AnyCommand {
  return group({
    summary: "Manage triggers, which start sessions on a schedule or from a topic",
    examples: ["ork agent triggers list", "ork agent triggers pause digest"],
    subcommands: {
      list: listCommand(TRIGGER, {
        filters: () => [agentFilter()],
        terminalView: async (cli, rows) =>
          (await import("./list_view.ts")).withResults(cli, rows, TRIGGER.view),
      }),
      get: getCommand(TRIGGER),
      create: createCommand(TRIGGER, TRIGGER_FORM, {
        details: "With --schedule and --payload it is a cron trigger, with a session per firing. " +
          "With --connection it reads from Pulsar, or Kafka if --source-type says so, with a " +
          "session per topic; that needs the hosted distribution.",
      }),
      update: updateCommand(TRIGGER, TRIGGER_FORM, {
        details: "A change to the source needs --source-type. The agent and its version are fixed.",
      }),
      pause: pauseCommand(TRIGGER, "pause"),
      unpause: pauseCommand(TRIGGER, "unpause"),
      run: lazy(() => import("./run.ts")),
      delete: deleteCommand(TRIGGER),
      sessions: ownedListCommand(TRIGGER, {
        summary: "List the sessions that a trigger started",
        examples: ["ork agent triggers sessions digest"],
        collection: TRIGGER_SESSIONS,
        view: SESSION.view,
      }),
    },
  });
}
