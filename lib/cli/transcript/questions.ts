// Asking the person at the terminal about the calls that a run pauses on.
import {
  type Answer,
  type Answerer,
  isRefusal,
  needsApproval,
  type ToolCall,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { askAbout, type Verdict } from "../prompt/approval.ts";
import type { LiveTranscript } from "./live.ts";
import type { Transcript } from "./transcript.ts";

export function canAsk(cli: Cli): boolean {
  return cli.interactive && cli.output.format === "text";
}

/**
 * Asks one question at a time. `allowed` holds the tools that need no more asking, and a chat
 * passes the same set for each of its turns.
 */
export function terminalAnswerer(
  cli: Cli,
  transcript: Transcript & Partial<Pick<LiveTranscript, "askAbout">>,
  allowed = new Set<string | undefined>(),
): Answerer {
  async function ask(call: ToolCall, signal: AbortSignal): Promise<Answer | undefined> {
    signal.throwIfAborted();
    if (needsApproval(call) && allowed.has(call.name)) return { decision: "allow" };
    const question = (): Promise<Verdict> =>
      askAbout(call, { prompts: cli.context.prompts, signal });
    const verdict = await (transcript.askAbout?.(call, question) ??
      transcript.aside(() => showWhole(cli, call).then(question)));
    if (verdict !== "always") return verdict;
    allowed.add(call.name);
    return { decision: "allow" };
  }

  let previous: Promise<unknown> = Promise.resolve();
  return (call, signal) => {
    const asked = previous.then(() => ask(call, signal));
    // A question that was withdrawn makes way for the next. Ctrl-C at one ends them all.
    previous = asked.catch((error: unknown) => signal.aborted ? undefined : Promise.reject(error));
    previous.catch(() => {});
    return asked;
  };
}

/** The question about one call, outside a transcript. Only a custom tool's call can be left. */
export async function askOnce(
  cli: Cli,
  call: ToolCall,
  signal = cli.signal,
): Promise<Answer | undefined> {
  await showWhole(cli, call);
  const { prompts } = cli.context;
  return await askAbout(call, { prompts, signal, onlyThisCall: true }) as Answer | undefined;
}

/** What a person has done, once their answer is sent. */
export function verbFor(answer: Answer): string {
  return "result" in answer ? "Answered" : isRefusal(answer) ? "Denied" : "Approved";
}

export async function askForApproval(cli: Cli, call: ToolCall): Promise<Answer> {
  return (await askOnce(cli, call))!;
}

/** For a transcript that does not show calls itself. */
async function showWhole({ context: { stderr }, messages }: Cli, call: ToolCall): Promise<void> {
  const { callLines } = await import("../render/tool.ts");
  const canvas = { width: stderr.columns() - 1, style: messages.style, full: true };
  await stderr.write(`${callLines(call, canvas).join("\n")}\n`);
}
