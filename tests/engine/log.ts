// A session's append-only log, and the session fields that follow from it.
import type { Row } from "./http.ts";
import { costOf, NO_USAGE, type Usage } from "./models.ts";
import type { Workspace } from "./workspace.ts";

export interface Entry {
  position: number;
  /** As the second dialect shows it on the stream. */
  event: Row;
  /** When the harness picked up a client's event. Only the list shows it. */
  pickedUpAt?: string;
  /** When the harness logged it, by `Behaviour.now`. The list may show it later. */
  loggedAt?: number;
}

type Producer = "client" | "harness" | "registry";

export const newEventId = () => `evt_${crypto.randomUUID()}`;
export const newThreadId = () => `sth_${crypto.randomUUID()}`;

/** The events of one thread. */
export class ThreadLog {
  readonly entries: Entry[] = [];
  /** Called after each new entry. */
  readonly listeners = new Set<() => void>();

  add(entry: Entry): Entry {
    this.entries.push(entry);
    for (const listener of this.listeners) listener();
    return entry;
  }
}

const STATUS_AFTER = {
  "session.status_running": "running",
  "session.status_idle": "idle",
  "session.status_terminated": "terminated",
};

/** The primary thread, with all else that the engine keeps for a session and does not show. */
export class SessionLog extends ThreadLog {
  readonly primaryThread = newThreadId();
  /** By thread id. */
  readonly children = new Map<string, { thread: Row; log: ThreadLog }>();
  /** Each tool that really ran, in order: `bash`, `server/tool` or `Agent`. */
  readonly toolsRun: string[] = [];
  /** What budgets go by. */
  readonly spent = { tokens: 0, usd: 0, unpriced: false };
  /** What each guardrail remembers, by its id. */
  readonly guardrailState: Record<string, Row> = {};
  /** The definitions of outcomes and their verdicts. */
  readonly outcomeEntries: Entry[] = [];

  constructor(readonly workspace: Workspace, readonly session: Row) {
    super();
  }

  append(fields: Row, by: Producer = "harness"): Entry {
    // Positions start anywhere and have gaps, here across a change in their number of digits.
    const position = (this.entries.at(-1)?.position ?? 90) + 1 + this.entries.length % 3;
    return this.add(this.entryAt(position, fields, by));
  }

  entryAt(position: number, fields: Row, by: Producer = "harness"): Entry {
    const time = this.workspace.now();
    return {
      position,
      ...by === "harness" && { loggedAt: this.workspace.behaviour.now() },
      event: {
        id: newEventId(),
        ...fields,
        processed_at: by === "client" && fields.type !== "user.define_outcome" ? null : time,
        produced_at: time,
        produced_by: by,
        seq: String(position),
      },
    };
  }

  /** Adds a recorded entry exactly as given, with the tokens that it reports. */
  restore(entry: Entry): Entry {
    const used = entry.event.model_usage;
    if (used) this.charge(this.session.agent.model, { ...NO_USAGE, ...used });
    return this.add(entry);
  }

  override add(entry: Entry): Entry {
    const { session } = this;
    const { type = "", produced_at, processed_at } = entry.event;
    const time = produced_at ?? processed_at ?? this.workspace.now();
    if (type.startsWith("user.")) session.timing.started_at ??= time;
    const status = type.startsWith("user.") ? "running" : STATUS_AFTER[type];
    if (status && session.status !== "terminated") {
      // While a session runs, `last_active_at` stays at the start of its work.
      if (status !== "running" || session.status !== "running") {
        session.timing.last_active_at = time;
      }
      session.status = status;
      session.updated_at = time;
    }
    if (type === "user.define_outcome" || type === "span.outcome_evaluation_end") {
      this.outcomeEntries.push(entry);
    }
    return super.add(entry);
  }

  /** Whether the index behind lists has caught up with an entry. */
  isListed({ loggedAt }: Entry): boolean {
    const { listLagMs, now } = this.workspace.behaviour;
    return listLagMs === 0 || loggedAt === undefined || loggedAt + listLagMs <= now();
  }

  charge(model: Row, used: Usage) {
    const { usage } = this.session;
    this.session.updated_at = this.workspace.now();
    usage.input_tokens += used.input_tokens;
    usage.output_tokens += used.output_tokens;
    usage.cache_read_input_tokens += used.cache_read_input_tokens;
    usage.cache_creation.ephemeral_5m_input_tokens += used.cache_creation_input_tokens;
    usage.cache_creation.ephemeral_1h_input_tokens += used.ephemeral_1h_input_tokens;
    const usd = costOf(model, used);
    this.spent.tokens += Object.values(used).reduce((sum, count) => sum + count);
    this.spent.usd += usd ?? 0;
    this.spent.unpriced ||= usd === undefined;
  }
}
