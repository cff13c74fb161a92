// The commands that act on a running connector.
import { kafkaRequests } from "../../lib/api/hosted.ts";
import { readConnectorStatus } from "../../lib/api/resources/hosted.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { booleanOption } from "../../lib/cli/parse/options.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { group } from "../../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../../lib/cli/parse/command.ts";
import { OrkError, quote } from "../../lib/base/errors.ts";
import { checkedTaskId } from "../../lib/hosted/names.ts";
import { tryParseJson } from "../../lib/base/json.ts";
import { perform, printOutcome, requireHosted } from "../../lib/cli/hosted/actions.ts";
import { connectorCommand } from "./connector_command.ts";
import { deleteOffsets, patchOffsets } from "./offsets.ts";
import { STATUS_VIEW } from "./views.ts";

const CONTROLS = {
  pause: { summary: "Pause a connector and its tasks", past: "Paused" },
  resume: { summary: "Resume a paused or stopped connector", past: "Resumed" },
  stop: { summary: "Stop a connector and shut down its tasks", past: "Stopped" },
} as const;

export function controlCommand(verb: keyof typeof CONTROLS): CommandFactory {
  const { summary, past } = CONTROLS[verb];
  return (cli) =>
    connectorCommand(verb, { effect: "writes", summary }).action((name) =>
      perform(cli, {
        request: kafkaRequests.control(name, verb),
        done: `${past} connector ${quote(name)}.`,
      })
    );
}

export function patchGroup(): AnyCommand {
  return group({
    summary: "Change a connector's offsets",
    examples: [
      "ork kafka-connect patch offsets ledger --kafka-topic raw --kafka-partition 0 --kafka-offset 0",
    ],
    subcommands: { connector: patchConnector, offsets: patchOffsets },
  });
}

export function restartGroup(): AnyCommand {
  return group({
    summary: "Restart a connector or a task",
    examples: ["ork kafka-connect restart connector ledger"],
    subcommands: { connector: restartConnector, task: restartTask },
  });
}

export function resetGroup(): AnyCommand {
  return group({
    summary: "Reset the list of topics that a connector uses",
    examples: ["ork kafka-connect reset topics ledger"],
    subcommands: { topics: resetTopics },
  });
}

export function deleteGroup(): AnyCommand {
  return group({
    summary: "Delete a connector or its offsets",
    examples: ["ork kafka-connect delete connector ledger"],
    subcommands: { connector: deleteConnector, offsets: deleteOffsets },
  });
}

function patchConnector(cli: Cli): AnyCommand {
  return connectorCommand("patch connector", {
    effect: "reads",
    summary: "Not offered by the server; use apply",
  })
    .action(async (name) => {
      // On a self-hosted engine the advice below would lead nowhere.
      await requireHosted(cli);
      throw new OrkError(`cannot patch connector ${quote(name)}: the server has no such call`, {
        hints: ["Replace its whole config with `ork kafka-connect apply -f FILE`."],
      });
    });
}

function restartConnector(cli: Cli): AnyCommand {
  return connectorCommand("restart connector", {
    effect: "writes",
    summary: "Restart a connector",
    examples: ["ork kafka-connect restart connector ledger --include-tasks --only-failed"],
    prints: true,
  })
    .addOption(booleanOption("--include-tasks", "Restart its tasks too"))
    .addOption(booleanOption("--only-failed", "Restart only what has failed"))
    .action(async (name, { includeTasks = false, onlyFailed = false }) => {
      const request = kafkaRequests.restart(name, { includeTasks, onlyFailed });
      const status = tryParseJson(await (await cli.api()).text(request)) ?? null;
      const { name: named, type, connector, tasks } = readConnectorStatus(status);
      const isStatus = named || type || connector.state || tasks.length > 0;
      if (isStatus) return await cli.output.print(status, STATUS_VIEW);
      const done = `Restarted connector ${quote(name)}.`;
      await printOutcome(cli, { done, summary: { name, restarted: true } });
    });
}

function restartTask(cli: Cli): AnyCommand {
  return connectorCommand("restart task", {
    effect: "writes",
    summary: "Restart one task",
    examples: ["ork kafka-connect restart task ledger 0"],
  })
    .argument("<task-id>", "Number of the task")
    .action((name, typed) => {
      const task = checkedTaskId(typed, { signed: true });
      const done = `Restarted task ${task} of connector ${quote(name)}.`;
      return perform(cli, { request: kafkaRequests.restartTask(name, task), done });
    });
}

function resetTopics(cli: Cli): AnyCommand {
  const summary = "Empty the list of topics that a connector uses; the topics stay";
  return connectorCommand("reset topics", { effect: "writes", summary }).action((name) =>
    perform(cli, {
      request: kafkaRequests.resetTopics(name),
      done: `Reset the topics of connector ${quote(name)}.`,
    })
  );
}

function deleteConnector(cli: Cli): AnyCommand {
  return connectorCommand("delete connector", { effect: "destroys", summary: "Delete a connector" })
    .action((name) =>
      perform(cli, {
        request: kafkaRequests.delete(name),
        done: `Deleted connector ${quote(name)}.`,
      })
    );
}
