// One call of a tool: its progress, its questions, and its result or error as the client gets them.
import type { Server } from "@modelcontextprotocol/sdk/server/index";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol";
import type {
  CallToolResult,
  ServerNotification,
  ServerRequest,
} from "@modelcontextprotocol/sdk/types";
import { Names } from "../api/names.ts";
import { OrkError, quote, reasonOf, UsageError } from "../base/errors.ts";
import { safeLine, shorten } from "../base/text.ts";
import { Runs } from "../runs/mod.ts";
import type { Clock } from "../system/clock.ts";
import { StateStore } from "../system/state.ts";
import type { Host } from "./settings.ts";
import type { Call, Tool } from "./tool.ts";

type ToolRequest = RequestHandlerExtra<ServerRequest, ServerNotification>;

export interface Invocation {
  input: Record<string, unknown>;
  request: ToolRequest;
  host: Host;
  server: Server;
  closing: AbortSignal;
  closed: AbortSignal;
}

/** Some clients give up on a call that has reported no progress for a while. */
const REPEAT_PROGRESS_MS = 10_000;
const LONGEST_BRIEF = 200;
const LONGEST_ERROR = 4000;
/** The SDK's own limit, a minute, is too short for a person. */
const USER_ANSWER_MS = 3_600_000;

/** Never rejects: a failure is a result that the model can act on. */
export async function callTool(tool: Tool, invocation: Invocation): Promise<CallToolResult> {
  const { input, request, host, server, closing, closed } = invocation;
  const { clock } = host.context;
  const redact = (text: string): string => host.reporter.redact(text);
  const brief = (text: string): string => safeLine(shorten(redact(text), LONGEST_BRIEF));
  const progress = progressOf(request, clock);
  const signal = AbortSignal.any([request.signal, closed]);
  const askUser: Call["askUser"] = (form) =>
    server.elicitInput({ ...form, message: redact(form.message) }, {
      signal: AbortSignal.any([signal, closing]),
      relatedRequestId: request.requestId,
      timeout: USER_ANSWER_MS,
    });
  try {
    const api = await host.api();
    const warnings: string[] = [];
    // New for each call, since it remembers its listings.
    const background = new Runs({
      api,
      names: new Names(() => Promise.resolve(api)),
      clock,
      state: new StateStore(host.context),
      lacksBash: host.lacksBash,
      signal: closed,
      warn: (text) => void warnings.push(text),
      defaultEnvironment: host.defaultEnvironment,
      chooseEnvironment(all): never {
        throw new UsageError(`there are ${all.length} environments; name one in \`environment\``, {
          hints: all.map(({ id, name }) => `${id}  ${quote(name)}`),
        });
      },
    });
    const result = await tool.run(input, {
      runs: background.with({ signal }),
      background,
      warnings,
      closing,
      redact,
      brief,
      progress: (text) => progress.report(brief(text)),
      askUser: server.getClientCapabilities()?.elicitation?.form ? askUser : undefined,
    });
    const text = JSON.stringify(
      result,
      (_key, value) => typeof value === "string" ? redact(value).toWellFormed() : value,
    );
    // Not every client shows the model the structured form.
    return { structuredContent: JSON.parse(text), content: [{ type: "text", text }] };
  } catch (error) {
    const message = error instanceof OrkError ? error.message : `unexpected: ${reasonOf(error)}`;
    const text = shorten(redact([message, ...host.adviceFor(error)].join("\n")), LONGEST_ERROR);
    return { isError: true, content: [{ type: "text", text }] };
  } finally {
    progress.stop();
  }
}

function progressOf(
  { _meta: { progressToken } = {}, sendNotification }: ToolRequest,
  clock: Clock,
): { report(message: string): void; stop(): void } {
  let progress = 0;
  let stopped = false;
  let cancelRepeat = (): void => {};
  function report(message: string): void {
    if (progressToken === undefined || stopped) return;
    cancelRepeat();
    cancelRepeat = clock.after(REPEAT_PROGRESS_MS, () => report(message));
    const params = { progressToken, progress: ++progress, message };
    // It fails only once the connection has closed, which ends the server.
    sendNotification({ method: "notifications/progress", params }).catch(() => {});
  }
  function stop(): void {
    stopped = true;
    cancelRepeat();
  }
  return { report, stop };
}
