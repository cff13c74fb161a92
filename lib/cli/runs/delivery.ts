// The second half of `run`: following its message to the end, and handing over the results.
import { cannot, quote, UsageError } from "../../base/errors.ts";
import { escapeUnsafe, safeText } from "../../base/text.ts";
import {
  type Goals,
  OUTPUTS_DIRECTORY,
  type Run,
  type RunEvent,
  type RunResult,
  turnStatusOf,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { DEFAULT_REQUEST_TIMEOUT_MS } from "../parse/global_options.ts";
import type { AnyOption } from "../parse/option.ts";
import { booleanOption } from "../parse/options.ts";
import { atMostOneOf } from "../parse/values.ts";
import { fileOption } from "../resource/long_values.ts";
import { orkCommand } from "../transcript/commands.ts";
import { quietTranscript } from "../transcript/quiet.ts";
import { requireOk, runTranscript, watchToEnd } from "../transcript/watch.ts";
import { runsFor } from "./connect.ts";
import type { Destination } from "./destination.ts";
import { type OpeningFlags, timeoutOption, under } from "./options.ts";

export interface DeliveryFlags {
  final?: boolean;
  outputDir?: string;
  force?: boolean;
  apply?: boolean;
  rm?: boolean;
  detach?: boolean;
  timeout?: number;
  full?: boolean;
}

const SHORTEST_REQUEST_TIMEOUT_MS = 5000;

export function deliveryOptions(): AnyOption[] {
  return under("Results", [
    booleanOption("--final", "Print only the last answer"),
    booleanOption("--apply", "Merge the agent's changes into the folder, if the run ends ok"),
    fileOption("--output-dir <dir>", "Save the files that the agent wrote"),
    booleanOption("--force", "Let --output-dir replace any file"),
    booleanOption("--rm", "Delete the run once it has ended ok and its results are saved"),
    booleanOption("--detach", "Print the run's id and do not follow it"),
    timeoutOption(),
  ]);
}

export async function checkDeliveryFlags(
  cli: Cli,
  flags: DeliveryFlags & OpeningFlags,
): Promise<void> {
  const needFollowing = {
    "--approve": flags.approve,
    "--deny": flags.deny,
    "--tool": flags.tool,
    "--tools": flags.tools,
    "--rubric": flags.rubric,
    "--output-schema": flags.outputSchema,
    "--final": flags.final || undefined,
    "--output-dir": flags.outputDir,
    "--apply": flags.apply || undefined,
    "--rm": flags.rm || undefined,
    "--timeout": flags.timeout,
  };
  for (const [flag, value] of Object.entries(needFollowing)) {
    atMostOneOf({ "--detach": flags.detach || undefined, [flag]: value });
  }
  // Otherwise a server that hangs before the message is sent would outlast the timeout.
  if (flags.timeout && flags.timeout < DEFAULT_REQUEST_TIMEOUT_MS) {
    cli.flags.requestTimeout ??= Math.max(flags.timeout, SHORTEST_REQUEST_TIMEOUT_MS);
  }
  if (flags.outputDir !== undefined) {
    await (await import("./outputs.ts")).outputDirectory(cli, flags.outputDir);
  } else if (flags.force) throw new UsageError("--force needs --output-dir");
  if (flags.apply) await (await import("./handover.ts")).checkApply(cli, flags);
}

/** Returns only if the run ended `ok`, met its goals, and all that it wrote is saved. */
export async function deliver(
  cli: Cli,
  { destination, prompt, goals }: { destination: Destination; prompt: string; goals: Goals },
  flags: DeliveryFlags,
): Promise<void> {
  const { output, messages } = cli;
  const { outputDir: directory } = flags;
  if (directory !== undefined) {
    // A folder that cannot be made is better found before the work is paid for.
    const absolute = await cli.input.resolve(directory);
    await Deno.mkdir(absolute, { recursive: true }).catch(cannot("create", directory));
  }
  if (flags.apply && !await destination.hasCode()) {
    throw new UsageError("--apply needs --dir or --repo");
  }
  const run = await destination.send(prompt, goals);
  const { id } = run;
  const { name = run.session.agent.id ?? "" } = run.session.agent;
  const started = `run ${id} ${run.isNew ? "started" : "continued"} (agent ${quote(name)})`;
  if (flags.detach) {
    await messages.note(`${started}\n  Follow it: ${orkCommand(cli, "runs", "tail", id)}`);
    return await output.print({ runId: id, sessionId: id }, {
      piped: "layout",
      layout: () => [{ line: id }],
    });
  }
  await messages.hint(started);

  const onlyAnswer = flags.final || goals.schema !== undefined;
  const signs = new SignsOfFiles();
  const result = await watchToEnd(cli, run, {
    transcript: onlyAnswer ? quietTranscript(cli, run) : await runTranscript(cli, run, flags),
    onEvents: (events) => signs.take(events),
    timeoutMs: flags.timeout,
  });
  if (onlyAnswer) await printAnswer(cli, result, goals);

  if (flags.rm || flags.apply || directory !== undefined || await signs.suggestFiles(cli, run)) {
    const { handOver } = await import("./handover.ts");
    await handOver(cli, run, {
      ...flags,
      succeeded: result.status === "ok",
      mayHaveFiles: signs.namedOutputs,
    });
  }
  requireOk(result);
}

async function printAnswer({ output }: Cli, result: RunResult, goals: Goals): Promise<void> {
  const { id, answer = null, value, sinceMessage: { usage = null, costUsd = null } } = result;
  const status = turnStatusOf(result.status);
  if (goals.schema) {
    if (value !== undefined) {
      await output.print(value, {
        rows: () => [value],
        layout: () => [{ text: escapeUnsafe(JSON.stringify(value, null, 2)) }],
      });
    }
  } else if (output.format !== "text") {
    await output.jsonLines([{ type: "result", runId: id, status, answer, usage, costUsd }]);
  } else if (status === "ok" && answer !== null) {
    await output.write(`${safeText(answer).trimEnd()}\n`);
  }
}

/** What a transcript tells of output files. Most runs have none, and are spared reading their log again. */
class SignsOfFiles {
  namedOutputs = false;
  #ranTool = false;

  take(events: readonly RunEvent[]): void {
    for (const event of events) {
      if (event.type !== "tool_result" || event.call?.needs === "result") continue;
      this.#ranTool = true;
      this.namedOutputs ||= !event.isError &&
        JSON.stringify(event.call?.input ?? "").includes(OUTPUTS_DIRECTORY);
    }
  }

  async suggestFiles(cli: Cli, { id, hasMounts }: Run): Promise<boolean> {
    if (!this.#ranTool) return false;
    // The run is over, and a server that has no such list must not make it a failure.
    return hasMounts || this.namedOutputs ||
      await (await runsFor(cli)).hasOutputs(id).catch(() => false);
  }
}
