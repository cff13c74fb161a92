// `get` and `describe`.
import { type ConnectorDetail, kafkaRequests } from "../../lib/api/hosted.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import type { ReplyView } from "../../lib/cli/output/view.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { command, group } from "../../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../../lib/cli/parse/command.ts";
import { quote } from "../../lib/base/errors.ts";
import { checkedTaskId } from "../../lib/hosted/names.ts";
import { concludeProbe, exitStatusOption, show, showList } from "../../lib/cli/hosted/actions.ts";
import { namesView } from "../../lib/cli/hosted/views.ts";
import { connectorCommand } from "./connector_command.ts";
import {
  CONNECTOR_VIEW,
  MAP_VIEW,
  offsetsView,
  PLUGIN_CATALOG_VIEW,
  PLUGIN_SETTINGS_VIEW,
  PLUGINS_VIEW,
  STATUS_VIEW,
  TASK_STATUS_VIEW,
  TASKS_VIEW,
  TOPICS_VIEW,
} from "./views.ts";

export function getGroup(): AnyCommand {
  return group({
    summary: "List connectors and plugins, or show one aspect of a connector",
    examples: ["ork kafka-connect get connectors", "ork kafka-connect get status ledger"],
    subcommands: {
      connectors,
      plugins,
      "plugin-catalog": pluginCatalog,
      config: detailCommand("config", "Show a connector's config", () => MAP_VIEW),
      status,
      tasks,
      "task-status": taskStatus,
      "tasks-config": tasksConfig,
      topics: detailCommand("topics", "List the topics that a connector uses", () => TOPICS_VIEW),
      offsets: detailCommand("offsets", "Show a connector's offsets", offsetsView),
    },
  });
}

export function describeGroup(): AnyCommand {
  return group({
    summary: "Show a connector, or the settings of a plugin",
    examples: ["ork kafka-connect describe connector ledger"],
    subcommands: { connector, plugin },
  });
}

function connectors(cli: Cli): AnyCommand {
  const view = namesView("Connector Name", { empty: "No connectors." });
  return command({
    effect: "reads",
    summary: "List connectors",
    examples: ["ork kafka-connect get connectors"],
    prints: true,
  }).action(() => showList(cli, { request: kafkaRequests.list(), view }));
}

function plugins(cli: Cli): AnyCommand {
  return command({
    effect: "reads",
    summary: "List the installed plugins",
    examples: ["ork kafka-connect get plugins --connectors-only=false"],
    prints: true,
  })
    .addOption(
      booleanOption("--connectors-only", "Leave out converters and transforms (default: true)"),
    )
    .action(({ connectorsOnly = true }) =>
      showList(cli, { request: kafkaRequests.plugins(connectorsOnly), view: PLUGINS_VIEW })
    );
}

function pluginCatalog(cli: Cli): AnyCommand {
  return command({
    effect: "reads",
    summary: "List the plugins in the catalog",
    examples: ["ork kafka-connect get plugin-catalog"],
    prints: true,
  }).action(() =>
    showList(cli, { request: kafkaRequests.pluginCatalog(), view: PLUGIN_CATALOG_VIEW })
  );
}

function detailCommand<Row>(
  detail: ConnectorDetail,
  summary: string,
  viewOf: (connector: string) => ReplyView<Row>,
): CommandFactory {
  return (cli) =>
    connectorCommand(`get ${detail}`, { effect: "reads", summary, prints: true }).action(
      async (name) => {
        await show(cli, { request: kafkaRequests.detail(name, detail), view: viewOf(name) });
      },
    );
}

function isRunning({ state }: { state: string | undefined }): boolean {
  return state === "RUNNING";
}

function status(cli: Cli): AnyCommand {
  const summary = "Show the state of a connector and its tasks";
  return connectorCommand("get status", { effect: "reads", summary, prints: true })
    .addOption(exitStatusOption("the connector and all its tasks are running"))
    .action(async (name, flags) => {
      const request = kafkaRequests.detail(name, "status");
      const reply = await show(cli, { request, view: STATUS_VIEW });
      concludeProbe(flags, {
        healthy: [reply.connector, ...reply.tasks].every(isRunning),
        problem: `connector ${quote(name)} is not fully running`,
      });
    });
}

function tasks(cli: Cli): AnyCommand {
  const summary = "List a connector's tasks, with the config of each";
  return connectorCommand("get tasks", { effect: "reads", summary, prints: true }).action((name) =>
    showList(cli, { request: kafkaRequests.detail(name, "tasks"), view: TASKS_VIEW })
  );
}

function taskStatus(cli: Cli): AnyCommand {
  return connectorCommand("get task-status", {
    effect: "reads",
    summary: "Show the state of one task",
    examples: ["ork kafka-connect get task-status ledger 0"],
    prints: true,
  })
    .argument("<task-id>", "Number of the task")
    .addOption(exitStatusOption("the task is running"))
    .action(async (name, typed, flags) => {
      const task = checkedTaskId(typed);
      const request = kafkaRequests.taskStatus(name, task);
      concludeProbe(flags, {
        healthy: isRunning(await show(cli, { request, view: TASK_STATUS_VIEW })),
        problem: `task ${task} of connector ${quote(name)} is not running`,
      });
    });
}

function tasksConfig(cli: Cli): AnyCommand {
  const summary = "Show the config of each task (deprecated)";
  return connectorCommand("get tasks-config", {
    effect: "reads",
    summary,
    prints: true,
    hidden: true,
  })
    .action(async (name) => {
      await cli.messages.warn("`get tasks-config` is deprecated; use `get tasks`");
      await show(cli, { request: kafkaRequests.detail(name, "tasks-config"), view: MAP_VIEW });
    });
}

function connector(cli: Cli): AnyCommand {
  const summary = "Show a connector's type, config and tasks";
  return connectorCommand("describe connector", { effect: "reads", summary, prints: true }).action(
    async (name) => {
      await show(cli, { request: kafkaRequests.get(name), view: CONNECTOR_VIEW });
    },
  );
}

function plugin(cli: Cli): AnyCommand {
  return command({
    effect: "reads",
    summary: "List the settings that a plugin takes",
    examples: ["ork kafka-connect describe plugin com.example.LedgerSink"],
    prints: true,
  })
    .argument("<class>", "A class from `get plugins`")
    .action((name) =>
      showList(cli, { request: kafkaRequests.pluginConfig(name), view: PLUGIN_SETTINGS_VIEW })
    );
}
