// The commands that sources, sinks and functions share.
import { WorkloadRequests } from "../../api/hosted.ts";
import {
  type Instance,
  readInstance,
  readInstanceStatus,
  readWorkload,
  readWorkloadStatus,
  type StoredWorkload,
} from "../../api/resources/hosted.ts";
import type { Cli } from "../cli.ts";
import { type Block, tableOf } from "../output/view.ts";
import type { AnyCommand } from "../parse/parser.ts";
import { command } from "../parse/tree.ts";
import type { CommandFactory } from "../parse/command.ts";
import type { Workload } from "../../hosted/workload.ts";
import type { Json } from "../../base/json.ts";
import { concludeProbe, exitStatusOption, fetchJson, perform, show, showList } from "./actions.ts";
import { nameArgument } from "./name_argument.ts";
import {
  labelled,
  labelledView,
  type Labels,
  namesView,
  objectView,
  type ViewOf,
} from "./views.ts";
import { createCommand, updateCommand } from "./workload_write.ts";

/** How the command line presents one kind of workload. */
export interface Presentation {
  workload: Workload;
  /** A name for examples. */
  sample: string;
  createExamples: readonly string[];
  /** The lines of `get` that follow the common ones. */
  details(config: StoredWorkload): Labels;
  /** The key in an instance's status that counts the messages written. */
  writtenKey?: "numWritten" | "numWrittenToSink";
}

export function workloadCommands(presentation: Presentation): Record<string, CommandFactory> {
  const { workload, sample, createExamples } = presentation;
  const { kind } = workload;
  const requests = new WorkloadRequests(kind);
  const header = `${kind.replace(/^./, (first) => first.toUpperCase())} Name`;
  return {
    list: (cli) =>
      command({
        effect: "reads",
        summary: `List ${kind}s`,
        examples: [`ork ${kind}s list`],
        prints: true,
      })
        .action(() =>
          showList(cli, {
            request: requests.list(),
            view: namesView(header, { empty: `No ${kind}s.` }),
          })
        ),
    get: (cli) =>
      command({
        effect: "reads",
        summary: `Show a ${kind}'s config`,
        examples: [`ork ${kind}s get ${sample}`, `ork ${kind}s get ${sample} -o yaml`],
        prints: true,
      })
        .addArgument(nameArgument(kind, requests.list()))
        .action(async (name) => {
          await show(cli, { request: requests.get(name), view: configView(presentation) });
        }),
    create: (cli) => createCommand(cli, { workload, examples: createExamples }),
    update: (cli) => updateCommand(cli, { workload, sample }),
    delete: (cli) =>
      command({
        effect: "destroys",
        summary: `Delete a ${kind}`,
        examples: [`ork ${kind}s delete ${sample}`],
      })
        .addArgument(nameArgument(kind, requests.list()))
        .action((name) =>
          perform(cli, {
            request: requests.delete(name),
            done: `Deleted ${requests.describe({ name })}.`,
          })
        ),
    start: controlCommand(presentation, "start"),
    stop: controlCommand(presentation, "stop"),
    restart: controlCommand(presentation, "restart"),
    status: (cli) => statusCommand(cli, presentation),
  };
}

function configView({ details }: Presentation): ViewOf<typeof readWorkload> {
  return labelledView(readWorkload, (config) => ({
    Name: config.name,
    Tenant: config.tenant,
    Namespace: config.namespace,
    ClassName: config.className,
    Connection: config.connection,
    "SN Service Account": config.snServiceAccount,
    ...details(config),
  }));
}

const CONTROLS = {
  start: ["Start", "Started"],
  stop: ["Stop", "Stopped"],
  restart: ["Restart", "Restarted"],
} as const;

function controlCommand(
  { workload: { kind }, sample }: Presentation,
  verb: keyof typeof CONTROLS,
): CommandFactory {
  const requests = new WorkloadRequests(kind);
  const [imperative, past] = CONTROLS[verb];
  return (cli) =>
    command({
      effect: "writes",
      summary: `${imperative} a ${kind}, or one of its instances`,
      examples: [`ork ${kind}s ${verb} ${sample}`, `ork ${kind}s ${verb} ${sample} 0`],
    })
      .addArgument(nameArgument(kind, requests.list()))
      .argument("[instance-id]", `Instance to ${verb}; all of them by default`)
      .action((name, instance) =>
        perform(cli, {
          request: requests.control({ name, instance }, verb),
          done: `${past} ${requests.describe({ name, instance })}.`,
        })
      );
}

function statusCommand(cli: Cli, presentation: Presentation): AnyCommand {
  const { workload: { kind }, sample } = presentation;
  const requests = new WorkloadRequests(kind);
  return command({
    effect: "reads",
    summary: `Show the status of a ${kind}'s instances, or all there is about one`,
    examples: [`ork ${kind}s status ${sample}`, `ork ${kind}s status ${sample} 0`],
    prints: true,
  })
    .addArgument(nameArgument(kind, requests.list()))
    .argument("[instance-id]", "Instance to show")
    .addOption(exitStatusOption("every instance shown is running"))
    .action(async (name, instance, flags) => {
      const request = requests.report({ name, instance }, "status");
      const subject = requests.describe({ name, instance });
      if (instance !== undefined) {
        const view = objectView(readInstanceStatus, () => instance);
        const { running = false } = await show(cli, { request, view });
        return concludeProbe(flags, { healthy: running, problem: `${subject} is not running` });
      }
      const reply = await fetchJson(cli, request) ?? {};
      await cli.output.print(reply, statusView(presentation));
      const { numRunning = 0, numInstances } = readWorkloadStatus(reply);
      concludeProbe(flags, {
        healthy: numRunning > 0 && numRunning === numInstances,
        problem: `${subject} is not fully running`,
      });
    });
}

function statusView({ writtenKey }: Presentation): ViewOf<typeof readInstance> {
  const id = ({ instanceId = 0 }: Instance): number => instanceId;
  const written = writtenKey && (({ status }: Instance): Json => status[writtenKey] ?? 0);
  const view: ViewOf<typeof readInstance> = {
    read: readInstance,
    columns: [
      { header: "Instance ID", value: id, kind: "id" },
      { header: "Running", value: ({ status }) => status.running ?? false, kind: "status" },
      { header: "Restarts", value: ({ status }) => status.numRestarts ?? 0 },
      { header: "Worker", value: "status.workerId" },
      ...written ? [{ header: "Written", value: written }] : [],
      { header: "Error", value: "status.error" },
    ],
    rows: (reply) => readWorkloadStatus(reply).instances,
    id,
    piped: "layout",
    layout(reply): Block[] {
      const { numInstances = 0, numRunning = 0 } = readWorkloadStatus(reply);
      return [
        labelled({ Instances: numInstances, Running: numRunning }),
        { table: tableOf(reply, view) },
      ];
    },
  };
  return view;
}
