import type { ApiClient, ApiRequest } from "../../../../lib/api/client.ts";
import { HEALTH_PROBE } from "../../../../lib/api/discovery.ts";
import { HttpError, NetworkError } from "../../../../lib/api/errors.ts";
import { PREVIEW_TYPES, streamRequest } from "../../../../lib/api/events.ts";
import { framesToJsonLines, frameToJson } from "../../../../lib/api/frame_json.ts";
import { readEventOutline } from "../../../../lib/api/resources/event_outline.ts";
import {
  connectToEvents,
  type Frame,
  framesIn,
  lastFrameIn,
  wholeFrames,
} from "../../../../lib/api/sse.ts";
import type { Cli } from "../../../../lib/cli/cli.ts";
import {
  completedWith,
  durationOption,
  listOption,
  textOption,
} from "../../../../lib/cli/parse/options.ts";
import type { OutputFlags } from "../../../../lib/cli/output/formats.ts";
import { withOptions } from "../../../../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../../../../lib/cli/parse/command.ts";
import { nonBlank, nonBlankItems, parseChoice } from "../../../../lib/cli/parse/values.ts";
import { Deadline } from "../../../../lib/system/clock.ts";
import { OrkError } from "../../../../lib/base/errors.ts";
import { NestingError, parseJson, tryParseJson } from "../../../../lib/base/json.ts";
import { safeLine, safeText, shorten } from "../../../../lib/base/text.ts";
import {
  type Addressable,
  example,
  parentIds,
  resourceCommand,
} from "../../../../lib/cli/resource/resource.ts";
import { IN_THREAD } from "../resource.ts";
import { summarizeEvent } from "./resource.ts";

/** The engine sends no headers until its first event or heartbeat, which is due after 15 s. */
const FIRST_HEARTBEAT_MS = 20_000;
const PROBE_TIMEOUT_MS = 2000;
const LONGEST_SUMMARY = 2000;

/** `stream`, for a session's events or a thread's. */
export function streamCommand(resource: Addressable): CommandFactory {
  const subpath = resource.parents?.includes(IN_THREAD)
    ? []
    : [textOption("--subpath <subpath>", "Follow a child thread")];
  return (cli) =>
    withOptions(
      resourceCommand(resource, {
        effect: "reads",
        summary: "Print events as they happen",
        details: "A pipe gets one line of JSON per event, with the cursor in `id` and the event " +
          "in `data`. The stream stays open while the session is idle and does not reconnect; " +
          "`ork runs tail` does, and stops when the run ends.",
        examples: [
          example(resource, "stream"),
          example(resource, "stream --from-cursor 0 --timeout 30s --query data.type"),
        ],
        prints: ["text", "json", "ndjson"],
      }),
      subpath,
    )
      .option("--from-cursor <cursor>", "Replay from this cursor, inclusive; 0 replays everything")
      .addOption(
        completedWith(
          listOption("--event-delta <type>", "Also print previews of this type"),
          PREVIEW_TYPES,
        ),
      )
      .addOption(durationOption("--timeout <duration>", "Stop after this long, such as 90s"))
      .action(async (flags) => {
        const deltas = nonBlankItems(flags.eventDelta)
          ?.map((type) => parseChoice("--event-delta", type, { choices: PREVIEW_TYPES }));
        const [session = "", thread] = await parentIds(cli, resource, flags);
        const request = streamRequest(session, {
          thread,
          deltas,
          fromCursor: nonBlank(flags.fromCursor),
          subpath: nonBlank((flags as { subpath?: string }).subpath),
        });
        await follow(cli, request, {
          timeoutMs: flags.timeout ?? 0,
          print: printer(cli, flags as OutputFlags),
        });
      });
}

/** Takes the text of whole frames. */
type Print = (frames: string) => Promise<void>;

function printer({ output }: Cli, { query }: OutputFlags): Print {
  if (query !== undefined) {
    return (frames) =>
      output.jsonLines(framesIn(frames).map((frame) => parseJson(frameToJson(frame))));
  }
  if (!output.forPeople) return (frames) => output.write(framesToJsonLines(frames));
  const { dim, bold } = output.style;
  const line = ({ id = "", event, data = "" }: Frame): string => {
    const payload = readEventOutline(tryParseJson(data) ?? { message: data });
    const summary = safeText(shorten(summarizeEvent(payload), LONGEST_SUMMARY));
    const type = safeLine(event || (payload.type ?? ""));
    const text = `${dim(safeLine(id).padStart(4))}  ${bold(type)}  ${summary}`;
    return `${text.trimEnd().replaceAll("\n", "\n      ")}\n`;
  };
  return (frames) => output.write(framesIn(frames).map(line).join(""));
}

async function follow(
  cli: Cli,
  request: ApiRequest,
  { timeoutMs, print }: { timeoutMs: number; print: Print },
): Promise<void> {
  const api = await cli.api();
  const expiry = new OrkError(
    `cannot stream events: GET ${api.baseUrl}${request.path}: ` +
      `the server did not answer within --timeout ${timeoutMs / 1000}s`,
    { hints: ["Check the registry URL, and that the engine is running."] },
  );
  const deadline = new Deadline(cli.context.clock, timeoutMs, () => expiry).arm();
  let answered = false;
  let cursor: string | undefined;
  let lastEvent: string | undefined;
  const resume = (): string => cursor ? `; resume with --from-cursor ${cursor}` : "";
  try {
    const chunks = await connectToEvents(api, { ...request, signal: deadline.signal });
    answered = true;
    for await (const frames of wholeFrames(chunks)) {
      await print(frames);
      cursor = lastFrameIn(frames, ({ id }) => id !== undefined)?.id ?? cursor;
      lastEvent = lastFrameIn(frames, ({ event }) => event !== undefined)?.event ?? lastEvent;
    }
    // The engine ends a stream for a deleted session, a slow reader, or a fault of its own.
    if (lastEvent !== "session.deleted") {
      await cli.messages.warn(`the server closed the stream${resume()}`);
    }
  } catch (error) {
    if (error === expiry && (answered || await isMerelyQuiet(api, timeoutMs))) return;
    if (error instanceof NestingError) throw new OrkError(`an event is ${error.message}`);
    if (error instanceof NetworkError && cursor) error.hints = [`The stream broke${resume()}`];
    throw error;
  } finally {
    deadline.disarm();
  }
}

/** Tells a healthy stream with nothing to say yet from a server that is not there. */
async function isMerelyQuiet(api: ApiClient, waitedMs: number): Promise<boolean> {
  if (waitedMs >= FIRST_HEARTBEAT_MS) return false;
  try {
    await api.text({ ...HEALTH_PROBE, once: true, timeoutMs: PROBE_TIMEOUT_MS });
    return true;
  } catch (error) {
    if (error instanceof NetworkError) return false;
    if (error instanceof HttpError) return error.status < 500;
    throw error;
  }
}
