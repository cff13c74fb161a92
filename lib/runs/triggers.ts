// Runs and triggers: starting what a trigger would, and finding what it has started.
import { TRIGGER_SESSIONS, TRIGGERS } from "../api/collections.ts";
import { hasStatus } from "../api/errors.ts";
import { TRIGGER_NAME_KEY } from "../api/metadata.ts";
import { LARGEST_PAGE, listAll, pages, rowsIn } from "../api/paging.ts";
import type { Trigger } from "../api/resources/trigger.ts";
import { quote, UsageError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import {
  isWantedSession,
  type PageOptions,
  type SessionFilter,
  type SessionPage,
  sessionPages,
  type SessionSource,
} from "./list.ts";
import type { RunContext } from "./context.ts";
import { probe } from "./log/probe.ts";
import { type RunSession, sessionOf } from "./log/session.ts";
import { infoOf, type RunInfo } from "./result.ts";
import type { RunSettings } from "./settings.ts";

const LONGEST_TITLE = 1024;

export interface Firing {
  settings: RunSettings;
  title: string | undefined;
  prompt: string;
}

/** No route fires a trigger, so this is the run that the engine would make of it. */
export function firingOf({ name = "", agent, source: { payload }, session }: Trigger): Firing {
  if (!payload || !agent.id || !session.environment_id) {
    throw new UsageError(
      `the trigger ${quote(name)} has no payload of its own, so it cannot be run by hand`,
    );
  }
  const title = session.title_template?.replace(
    /\$\{(trigger\.name|payload)\}|\{\{(trigger\.name|payload)\}\}/g,
    (field) => field.includes("payload") ? payload : name,
  );
  return {
    settings: {
      agent: { id: agent.id, version: agent.version },
      environment: session.environment_id,
      vaults: session.vault_ids,
      metadata: session.metadata,
    },
    title: title && shorten(title, LONGEST_TITLE),
    prompt: payload,
  };
}

/** The run of the trigger's latest firing, if it has fired. */
export async function lastRunOf(context: RunContext, id: string): Promise<RunInfo | undefined> {
  const [row] = rowsIn(
    await context.api.json({
      path: TRIGGER_SESSIONS.path(id),
      query: { limit: 1, include_archived: true },
      action: "list the trigger's runs",
      signal: context.signal,
    }),
  );
  return row ? infoOf(await probe(context, sessionOf(row, ""))) : undefined;
}

/**
 * A trigger's history, newest first, with the sessions that carry its name. Those outlast a
 * replacement of the trigger, or its deletion, after which `id` is unset.
 */
export function triggerSessions(
  { id, name }: Pick<Trigger, "id" | "name">,
  filter: SessionFilter,
): SessionSource {
  /** A watch outlives the trigger that it began with, so it moves on to the next of that name. */
  async function* history(context: RunContext): AsyncGenerator<RunSession> {
    try {
      if (id) return yield* historyOf(context, id);
    } catch (error) {
      if (!name || !hasStatus(error, 404)) throw error;
    }
    const { api, signal } = context;
    const request = { path: TRIGGERS.path(), action: "list triggers", signal };
    id = (await listAll(api, request)).map(TRIGGERS.read).find((row) => row.name === name)?.id;
    if (id) yield* historyOf(context, id);
  }
  async function* named(context: RunContext, page: PageOptions): AsyncGenerator<RunSession> {
    if (!name) return;
    const metadata = { ...filter.metadata, [TRIGGER_NAME_KEY]: name };
    const query = { ...filter, ...page, metadata, pageSize: LARGEST_PAGE };
    for await (const { sessions } of sessionPages(context, query)) yield* sessions;
  }
  return (context, page) =>
    mergedPages([history(context), named(context, page)], { ...filter, ...page });
}

/** The sessions that a trigger has started, newest first. */
async function* historyOf(
  { api, signal }: RunContext,
  id: string,
): AsyncGenerator<RunSession> {
  const query = { limit: LARGEST_PAGE, include_archived: true };
  const request = { path: TRIGGER_SESSIONS.path(id), query, action: "list the trigger's runs" };
  for await (const page of pages(api, { ...request, signal })) {
    yield* rowsIn(page).map((row) => sessionOf(row, ""));
  }
}

/** The wanted sessions of several lists that are newest first, each once. */
async function* mergedPages(
  lists: readonly AsyncGenerator<RunSession>[],
  filter: SessionFilter & PageOptions,
): AsyncGenerator<SessionPage> {
  const { pageSize = LARGEST_PAGE } = filter;
  const sources = await Promise.all(lists.map(async (rest) => ({
    rest,
    head: (await rest.next()).value as RunSession | undefined,
  })));
  const createdAt = ({ head }: typeof sources[number]): string => head?.created_at ?? "";
  const seen = new Set<string>();
  let sessions: RunSession[] = [];
  while (true) {
    const [next] = sources.filter(({ head }) => head).sort((a, b) =>
      createdAt(b).localeCompare(createdAt(a))
    );
    if (!next?.head) return yield { sessions, more: false };
    if (!seen.has(next.head.id) && isWantedSession(next.head, filter)) {
      if (sessions.length === pageSize) {
        yield { sessions, more: true };
        sessions = [];
      }
      seen.add(next.head.id);
      sessions.push(next.head);
    }
    next.head = (await next.rest.next()).value;
  }
}
