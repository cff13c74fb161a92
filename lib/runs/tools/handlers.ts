// Custom tools that run on this machine.
import pLimit from "p-limit";
import type { Tool } from "../../api/resources/agent.ts";
import { quote, reasonOf, UsageError } from "../../base/errors.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { Deadline } from "../../system/clock.ts";
import type { Context } from "../../system/context.ts";
import { shellCommand } from "../../system/subprocess.ts";
import type { RunContext } from "../context.ts";
import type { RunSession } from "../log/session.ts";
import { loggedAnswers } from "./answer.ts";
import type { Answer, Answerer, ToolCall } from "./calls.ts";

export interface Handler {
  /** A line for the system's shell. */
  command: string;
  cwd: string;
}

export interface Handlers extends Pick<Context, "run" | "os"> {
  /** By the name of the tool. */
  commands: ReadonlyMap<string, Handler>;
  timeoutMs: number;
  /** Left out of a command's environment. */
  hiddenVariables: readonly string[];
}

/** Even with every byte escaped, a result then fits the engine's limit on a request. */
export const MAX_RESULT_BYTES = 160 * 1024;
const CONCURRENT_CALLS = 8;

/** Throws for a handler that would never be called. */
export function checkHandlers(handlers: Handlers | undefined, tools: readonly Tool[]): void {
  const custom = tools.flatMap(({ type, name }) => type === "custom" && name ? name : []);
  for (const name of handlers?.commands.keys() ?? []) {
    if (custom.includes(name)) continue;
    throw new UsageError(`the agent has no custom tool ${quote(name)}`, {
      hints: [...didYouMean(nearMatches(name, custom)), "--tools FILE declares one for a run."],
    });
  }
}

export function handlerAnswerer(
  context: RunContext,
  handlers: Handlers,
): (call: ToolCall, run: { session: RunSession; signal: AbortSignal }) => ReturnType<Answerer> {
  const inTurn = pLimit(CONCURRENT_CALLS);
  return async (call, { session, signal }) => {
    const handler = call.needs === "result" ? handlers.commands.get(call.name ?? "") : undefined;
    if (!handler) return undefined;
    const problems = await inputProblems(call, session.agent.tools);
    if (problems.length > 0) {
      return failure(["The input does not match the tool's schema:", ...problems].join("\n"));
    }
    return await inTurn(async () => {
      const reader = { ...context, signal };
      // After a reconnect the pause can arrive well before the answer that someone else gave it.
      if ((await loggedAnswers(reader, session.id)).has(call.id)) return "answered";
      return await runHandler(reader, { handler, handlers, call, runId: session.id });
    });
  };
}

function failure(result: string): Answer {
  return { result, isError: true };
}

// The engine shows the model only a part of the schema, and checks nothing.
async function inputProblems({ name, input }: ToolCall, tools: readonly Tool[]): Promise<string[]> {
  const schema = tools.find((tool) => tool.type === "custom" && tool.name === name)?.input_schema;
  if (schema === undefined) return [];
  const { compileSchema } = await import("../../base/json_schema.ts");
  return compileSchema(schema, `the schema of the tool ${quote(name ?? "")}`)(input ?? {});
}

class HandlerFailure extends Error {}

async function runHandler(
  { clock, signal }: RunContext & { signal: AbortSignal },
  { handler, handlers, call, runId }: {
    handler: Handler;
    handlers: Handlers;
    call: ToolCall;
    runId: string;
  },
): Promise<Answer> {
  const { timeoutMs, hiddenVariables } = handlers;
  const { program, args, env } = shellCommand(handlers.os, handler.command);
  const deadline = new Deadline(
    clock,
    timeoutMs,
    () => new HandlerFailure(`The tool was stopped after its limit of ${timeoutMs / 1000}s.`),
  ).arm();
  const [stdout, stderr] = [new Capture(), new Capture()];
  try {
    const { code } = await handlers.run(program, args, {
      cwd: handler.cwd,
      env: {
        ...Object.fromEntries(hiddenVariables.map((name) => [name, undefined])),
        ...env,
        ORK_RUN_ID: runId,
        ORK_CALL_ID: call.id,
        ORK_TOOL_NAME: call.name,
      },
      stdin: `${JSON.stringify(call.input ?? {})}\n`,
      stdout(chunk): Promise<void> {
        if (stdout.add(chunk)) return Promise.resolve();
        const limit = `${MAX_RESULT_BYTES / 1024} KiB`;
        return Promise.reject(
          new HandlerFailure(`The tool's output passed its limit of ${limit}.`),
        );
      },
      stderr: (chunk) => Promise.resolve(void stderr.add(chunk)),
      signal: AbortSignal.any([signal, deadline.signal]),
      ownGroup: true,
    });
    if (code === 0) return { result: stdout.text, isError: false };
    return failure(stderr.text || stdout.text || `The tool ended with exit status ${code}.`);
  } catch (error) {
    signal.throwIfAborted();
    const isLimit = error instanceof HandlerFailure;
    return failure(isLimit ? error.message : `The tool could not start: ${reasonOf(error)}`);
  } finally {
    deadline.disarm();
  }
}

/** The start of a program's output, up to the limit on a result. */
class Capture {
  readonly #decoder = new TextDecoder();
  #text = "";
  #room = MAX_RESULT_BYTES;

  /** Whether all of the chunk fitted. */
  add(chunk: Uint8Array): boolean {
    this.#text += this.#decoder.decode(chunk.subarray(0, Math.max(this.#room, 0)), {
      stream: true,
    });
    return (this.#room -= chunk.length) >= 0;
  }

  /** Without the last line break, as a shell's `$(…)` gives it. */
  get text(): string {
    return this.#text.replace(/\r?\n$/, "");
  }
}
