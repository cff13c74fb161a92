// All that the stand-in engine remembers.
import type { Behaviour } from "./behaviour.ts";
import type { SessionLog } from "./log.ts";
import { type Call, newId, page, refuseIf, type Routes, type Row } from "./http.ts";

export class Table {
  readonly #rows = new Map<string, Row>();
  readonly #groups = new Map<unknown, Set<Row>>();

  /** `within` finds rows by the field `groupedBy` without a scan. */
  constructor(
    readonly type: string,
    readonly prefix: string,
    readonly now: () => string,
    readonly groupedBy?: string,
  ) {}

  add(fields: Row): Row {
    const time = this.now();
    const row = {
      id: newId(this.prefix),
      type: this.type,
      ...fields,
      created_at: time,
      updated_at: time,
    };
    this.#rows.set(row.id, row);
    this.#groupOf(row)?.add(row);
    return row;
  }

  find(id: string): Row | undefined {
    return this.#rows.get(id);
  }

  isLive(id: string): boolean {
    const row = this.find(id);
    return row !== undefined && !row.archived_at;
  }

  /** Newest first. */
  within(group: string): Row[] {
    return [...this.#groups.get(group) ?? []].reverse();
  }

  get(id: string, { live = false, where = (_: Row): unknown => true } = {}): Row {
    const row = this.#rows.get(id.replace(/^agent_/, "agt_").replace(/^sesn_/, "ses_"));
    refuseIf(!row || (live && row.archived_at) || !where(row), 404, "not found");
    return row!;
  }

  /** Newest first, archived ones included. */
  all(): Row[] {
    return [...this.#rows.values()].reverse();
  }

  live(): Row[] {
    return this.all().filter((row) => !row.archived_at);
  }

  listed(query: URLSearchParams): Row[] {
    const flag = query.get("include_archived") ?? "false";
    refuseIf(!["true", "false"].includes(flag), 400, "include_archived must be true or false");
    return flag === "true" ? this.all() : this.live();
  }

  update(row: Row, fields: Row): Row {
    const group = this.#groupOf(row);
    Object.assign(row, fields, { updated_at: this.now() });
    if (group !== this.#groupOf(row)) {
      group?.delete(row);
      this.#groupOf(row)?.add(row);
    }
    return row;
  }

  archive(row: Row): Row {
    return row.archived_at ? row : this.update(row, { archived_at: this.now() });
  }

  delete(row: Row): Row {
    this.#rows.delete(row.id);
    this.#groupOf(row)?.delete(row);
    return { id: row.id, type: `${this.type}_deleted` };
  }

  #groupOf(row: Row): Set<Row> | undefined {
    const key = this.groupedBy && row[this.groupedBy];
    if (key && !this.#groups.has(key)) this.#groups.set(key, new Set());
    return this.#groups.get(key);
  }
}

export class Workspace {
  /** The engine's clock, in milliseconds and as a timestamp. */
  readonly time = () => this.behaviour.now() + this.behaviour.clockOffsetMs;
  readonly now = () => new Date(this.time()).toISOString();
  readonly agents = new Table("agent", "agt", this.now);
  readonly environments = new Table("environment", "env", this.now);
  readonly sessions = new Table("session", "ses", this.now);
  readonly sessionResources = new Table("session_resource", "sesrsc", this.now, "session");
  readonly vaults = new Table("vault", "vlt", this.now);
  readonly credentials = new Table("vault_credential", "vcrd", this.now);
  readonly memoryStores = new Table("memory_store", "mems", this.now);
  readonly memories = new Table("memory", "mem", this.now);
  readonly memoryVersions = new Table("memory_version", "memver", this.now);
  readonly files = new Table("file", "file", this.now, "scope_id");
  readonly skills = new Table("skill", "skill", this.now);
  readonly skillVersions = new Table("skill_version", "skillver", this.now);
  readonly triggers = new Table("trigger", "trg", this.now);
  readonly guardrails = new Table("guardrail", "grd", this.now, "scope");
  /** The organization's workspaces. They have keys of their own, but share all other data. */
  readonly workspaces = new Table("workspace", "wrkspc", this.now);
  readonly apiKeys = new Table("api_key", "apikey", this.now, "workspace_id");
  /** The organization's own prices, by provider, model and source. */
  readonly prices = new Map<string, Row>();
  /** By agent id, oldest first. */
  readonly agentVersions = new Map<string, Row[]>();
  /** By session id. */
  readonly logs = new Map<string, SessionLog>();
  /** The ids of the sessions that each trigger started, oldest first. */
  readonly firings = new Map<string, string[]>();
  /** Called when the engine stops. With thousands of members, a set is cheaper than listeners. */
  readonly onStop = new Set<() => void>();

  constructor(readonly behaviour: Behaviour, readonly stopped: AbortSignal) {
    stopped.addEventListener("abort", () => this.onStop.forEach((stop) => stop()));
  }

  /** Waits until `work` settles or the engine stops. */
  async untilStopped(work: unknown) {
    if (this.stopped.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.onStop.add(resolve);
    Promise.resolve(work).then(() => resolve(), () => resolve());
    await promise;
    this.onStop.delete(resolve);
  }

  /** Runs `task` after a delay, unless the engine stops first. */
  later(ms: number, task: () => void) {
    const cancel = () => clearTimeout(timer);
    const timer = setTimeout(() => {
      this.onStop.delete(cancel);
      task();
    }, ms);
    this.onStop.add(cancel);
  }
}

export function keyStatus({ status, expires_at }: Row, time: number): string {
  return status !== "archived" && Date.parse(expires_at) <= time ? "expired" : status;
}

/** List, get, archive and delete, where a resource has nothing of its own to add to them. */
export function usualRoutes(
  path: string,
  table: (workspace: Workspace) => Table,
  { show = (row: Row, _: Call) => row, beforeDelete = (_: Row, __: Workspace) => {} } = {},
): Routes {
  const item = ({ workspace, params }: Call) => table(workspace).get(params.id);
  return {
    [`GET ${path}`]: (call) =>
      page(table(call.workspace).listed(call.query).map((row) => show(row, call)), call.query),
    [`GET ${path}/:id`]: (call) => show(item(call), call),
    [`POST ${path}/:id/archive`]: (call) => show(table(call.workspace).archive(item(call)), call),
    [`DELETE ${path}/:id`](call) {
      beforeDelete(item(call), call.workspace);
      return table(call.workspace).delete(item(call));
    },
  };
}
