// The second half of `run`: following its message to the end, and handing over the results.
import { cannot, OrkError, quote } from "../../base/errors.ts";
import { countOf, escapeUnsafe, safeText } from "../../base/text.ts";
import {
  type Goals,
  listOutputs,
  OUTPUT_LAG_MS,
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
import { type GoalFlags, timeoutOption, type ToolFlags, under } from "./options.ts";

export interface DeliveryFlags {
  final?: boolean;
  outputDir?: string;
  rm?: boolean;
  detach?: boolean;
  timeout?: number;
  full?: boolean;
}

const SHORTEST_REQUEST_TIMEOUT_MS = 5000;

export function deliveryOptions(): AnyOption[] {
  return under("Results", [
    booleanOption("--final", "Print only the last answer"),
    fileOption("--output-dir <dir>", "Save the files that the agent wrote"),
    booleanOption("--rm", "Delete the run once it has ended ok and its results are saved"),
    booleanOption("--detach", "Print the run's id and do not follow it"),
    timeoutOption(),
  ]);
}

export async function checkDeliveryFlags(
  cli: Cli,
  flags: DeliveryFlags & ToolFlags & GoalFlags,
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
  }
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
  const writing = new SignsOfFiles();
  const result = await watchToEnd(cli, run, {
    transcript: onlyAnswer ? quietTranscript(cli, run) : await runTranscript(cli, run, flags),
    onEvents: (events) => writing.take(events),
    timeoutMs: flags.timeout,
  });
  if (onlyAnswer) await printAnswer(cli, result, goals);

  const leftFiles = directory === undefined && await mentionFiles(cli, run, writing);
  if (directory !== undefined) {
    await (await import("./outputs.ts")).saveOutputs(cli, {
      runId: id,
      directory,
      waitMs: OUTPUT_LAG_MS,
    })
      .catch((error: unknown) => {
        const again = orkCommand(cli, "runs", "download", id, "--output-dir", directory);
        throw error instanceof OrkError ? error.addHints(`Try again with: ${again}`) : error;
      });
  }
  const succeeded = result.status === "ok";
  if (flags.rm && succeeded && !leftFiles) await run.delete();
  else if (flags.rm) {
    await messages.warn(
      `run ${id} is kept, as ${succeeded ? "its files are not saved" : "it did not succeed"}`,
    );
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

/** What a transcript tells of output files, which are listed only some seconds later. */
class SignsOfFiles {
  ranTool = false;
  namedOutputs = false;

  take(events: readonly RunEvent[]): void {
    for (const event of events) {
      if (event.type !== "tool_result" || event.call?.needs === "result") continue;
      this.ranTool = true;
      this.namedOutputs ||= !event.isError &&
        JSON.stringify(event.call?.input ?? "").includes(OUTPUTS_DIRECTORY);
    }
  }
}

/** Says so if the run has files, without waiting for late ones. Gives whether it may have any. */
async function mentionFiles(cli: Cli, run: Run, signs: SignsOfFiles): Promise<boolean> {
  if (!signs.ranTool) return false;
  // The run is over, and a server that has no such list must not make it a failure.
  const files = await listOutputs(await runsFor(cli), run.id).catch(() => []);
  if (files.length === 0 && !signs.namedOutputs) return false;
  const wrote = files.length > 0
    ? `wrote ${countOf(files.length, "file")}`
    : "may have written files";
  await cli.messages.note(
    `The agent ${wrote}. Save with: ${orkCommand(cli, "runs", "download", run.id)}`,
  );
  return true;
}
