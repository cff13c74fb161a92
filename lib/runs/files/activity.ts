// What a run's log says about its files: who wrote what, and what the engine has registered.
import { posix } from "node:path";
import { eventListRequest } from "../../api/events.ts";
import { pages, rowsIn } from "../../api/paging.ts";
import {
  type EventType,
  opensTurn,
  OUTPUT_INDEXED,
  readEvent,
  readOutputIndexed,
  type SessionEvent,
  timeOf,
} from "../../api/resources/event.ts";
import { asObject, asString, type Json } from "../../base/json.ts";
import { digestOf } from "../../system/file_versions.ts";
import { NOTE_MARK } from "../log/events.ts";
import type { RunContext } from "../context.ts";
import { isRestartNote, readNote, type WorkingCopy } from "./working_copy.ts";

/** `position` counts the events read. `at` is on the server's clock, and `NaN` if it gave none. */
interface Logged {
  position: number;
  at: number;
}

export interface Registration extends Logged {
  /** The path below the outputs folder. */
  name: string;
}

/** A finished call that could change files. */
export type FileCall =
  & Logged
  & (
    /** `digest` is known when the call held the whole content. */
    | { kind: "write"; path: string; digest: string | undefined }
    | { kind: "delete"; path: string }
    /** `receipts` has the digest of the state that work.sh saved, by working copy. */
    | { kind: "command"; text: string; receipts: Map<string, string> }
  );

/** At the position of the message that sent it. */
export type SentCopy = WorkingCopy & Logged;

export interface Activity {
  /** By file id, oldest first. */
  registrations: Map<string, Registration>;
  calls: FileCall[];
  /** The latest of each name. */
  copies: Map<string, SentCopy>;
  /** The earlier ones, by the position of the message that sent their folders again. */
  replaced: Map<number, SentCopy[]>;
  /** The positions of the messages. */
  turns: number[];
  /** The positions of those that gave a new sandbox the earlier changes. */
  restarts: number[];
  /** Whether the last turn has ended. */
  isOver: boolean;
  /** Other servers log no registrations. */
  logsRegistrations: boolean;
  length: number;
}

const TYPES: EventType[] = [
  "user.message",
  "user.define_outcome",
  "agent.tool_use",
  "agent.tool_result",
  "agent.turn_completed",
  "session.status_running",
  "session.status_idle",
  "session.status_terminated",
];

const READ_ONLY_TOOLS = ["read", "glob", "grep", "list", "web_fetch", "web_search"];
const RECEIPT = /ork: saved (\S+) \(([\da-f]{16}|-)\), changed files: \d+$/gm;

type Use = { tool: string; input: Json | undefined };

export async function readActivity(context: RunContext, id: string): Promise<Activity> {
  const activity: Activity = {
    registrations: new Map(),
    calls: [],
    copies: new Map(),
    replaced: new Map(),
    turns: [],
    restarts: [],
    isOver: false,
    logsRegistrations: false,
    length: 0,
  };
  const open = new Map<string | undefined, Use>();
  for await (const row of eventRows(context, id, [...TYPES, OUTPUT_INDEXED])) {
    const event = readEvent(row);
    if (!event) {
      register(activity, row);
      continue;
    }
    const position = activity.length++;
    const at = Date.parse(timeOf(event) ?? "");
    activity.logsRegistrations ||= event.produced_at !== undefined;
    if (opensTurn(event)) {
      for (const note of notesIn(event)) {
        const copy = readNote(note);
        if (copy) addCopy(activity, { ...copy, position, at });
        if (isRestartNote(note)) activity.restarts.push(position);
      }
      activity.turns.push(position);
      activity.isOver = false;
    } else if (event.type === "agent.tool_use") {
      const tool = (event.name ?? "").replace(/^mcp__orca__/, "").toLowerCase();
      open.set(event.tool_use_id ?? event.id, { tool, input: event.input });
    } else if (event.type === "agent.tool_result") {
      const use = open.get(event.tool_use_id) ?? { tool: "", input: undefined };
      open.delete(event.tool_use_id);
      activity.calls.push(...fileCallOf(use, event, { position, at }));
    } else if (event.type === "session.status_running") {
      // A message that was queued behind a turn is logged before that turn's end.
      activity.isOver = false;
    } else if (event.type === "session.status_idle") {
      activity.isOver = event.stop_reason.type !== "requires_action";
    } else if (TYPES.includes(event.type)) activity.isOver = true;
  }
  return activity;
}

function addCopy({ copies, replaced }: Activity, copy: SentCopy): void {
  const old = copies.get(copy.name);
  if (old) replaced.set(copy.position, [...replaced.get(copy.position) ?? [], old]);
  copies.set(copy.name, copy);
}

/** Adds the registrations since `activity` was read. It spares reading every tool result again. */
export async function updateRegistrations(
  context: RunContext,
  id: string,
  activity: Activity,
): Promise<void> {
  for await (const row of eventRows(context, id, [OUTPUT_INDEXED])) register(activity, row);
}

async function* eventRows(
  { api, signal }: RunContext,
  id: string,
  types: readonly string[],
): AsyncGenerator<Json> {
  const request = eventListRequest(id, { types, signal });
  for await (const page of pages(api, request)) yield* rowsIn(page);
}

function register(activity: Activity, row: Json): void {
  const { type, file_id: id, key: name, produced_at } = readOutputIndexed(row);
  if (type !== OUTPUT_INDEXED || !id || !name || activity.registrations.has(id)) return;
  const at = Date.parse(produced_at ?? "");
  activity.registrations.set(id, { name, position: activity.length++, at });
}

function notesIn(event: SessionEvent<"user.message" | "user.define_outcome">): string[] {
  // An outcome has one text, in which the notes follow the user's own words.
  if (event.type === "user.define_outcome") {
    return event.description?.split(`\n\n${NOTE_MARK}`).slice(1) ?? [];
  }
  return event.content.slice(1).filter((text) => text.startsWith(NOTE_MARK))
    .map((text) => text.slice(NOTE_MARK.length));
}

function fileCallOf(
  { tool, input }: Use,
  result: SessionEvent<"agent.tool_result">,
  logged: Logged,
): FileCall[] {
  if (READ_ONLY_TOOLS.includes(tool)) return [];
  const fields = asObject(input);
  const given = asString(fields.path) ?? asString(fields.file_path);
  if (given !== undefined && ["write", "edit", "delete"].includes(tool)) {
    if (result.is_error) return [];
    const path = posix.normalize(given);
    if (tool === "delete") return [{ ...logged, kind: "delete", path }];
    const content = tool === "write" ? asString(fields.content) : undefined;
    return [{
      ...logged,
      kind: "write",
      path,
      digest: content === undefined ? undefined : digestOf(content),
    }];
  }
  const receipts = result.content.join("\n").matchAll(RECEIPT)
    .map(([, name, digest]) => [name!, digest!] as const);
  const text = asString(fields.command) ?? JSON.stringify(input ?? "");
  return [{ ...logged, kind: "command", text, receipts: new Map(receipts) }];
}
