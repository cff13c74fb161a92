import { OrkError } from "../base/errors.ts";
import { asArray, asObject, type Json, NestingError, parseJson } from "../base/json.ts";
import { describeLimit, MAX_REPLY_BYTES, readLimited } from "../base/limits.ts";
import { VERSION } from "../base/version.ts";
import * as wire from "../base/wire.ts";
import { hasStatus, MissingGroupError, notJsonError } from "./errors.ts";
import { isAdminRoute, refuseMisdirectedKey } from "./listeners.ts";
import { multipartBody, type Part, type RequestBody } from "./multipart.ts";
import { Pacer } from "./pacer.ts";
import { withRetries } from "./retry.ts";
import { type Attempt, isRead, type Reply, send, type Transport } from "./transport.ts";
import { joinUrl, type Query } from "./url.ts";

export const HOSTED_GROUP = "cloud.sn.io";

export interface ApiRequest {
  /** GET by default. */
  method?: string;
  /** From the host root, built with `apiPath`. */
  path: string;
  query?: Query | undefined;
  json?: Json | undefined;
  multipart?: readonly Part[];
  /** A body of any other kind. */
  body?: RequestBody;
  /** Lower-case names. They replace the client's own. */
  headers?: Readonly<Record<string, string>>;
  /** Ask for the engine's second dialect. */
  beta?: boolean;
  /** What is being done, for errors: `list agents`. */
  action?: string;
  /** Skip the check that the server has the API group in `path`. */
  ungated?: boolean;
  /** Make one attempt only, for a caller with a retry policy of its own. */
  once?: boolean;
  /** Which retryable failures to retry, in place of the usual ones. */
  retryIf?: (error: unknown) => boolean;
  /** Replaces the client's limit. 0 is none. */
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
}

/** A credential, as headers with lower-case names. */
type AuthHeaders = Readonly<Record<string, string>>;

export interface ClientOptions extends Transport {
  baseUrl: string;
  authHeaders: AuthHeaders;
  /** Gets a fresh credential after a 401, for one that is short-lived. */
  renewAuth?: (() => Promise<AuthHeaders>) | undefined;
  /** Awaited before each request that is not a read. If it throws, nothing is sent. */
  beforeWrite?: (() => Promise<void>) | undefined;
  /** The limit on a JSON request, and on silence in a transfer. 0 is none. */
  timeoutMs: number;
  /** Aborts every request. */
  signal: AbortSignal;
  warn(message: string): void;
}

/** A reply passed `MAX_REPLY_BYTES`. A list can be asked for again in smaller pages. */
export class ReplyTooLargeError extends OrkError {
  constructor(label: string) {
    super(`${label}: the reply is larger than ${describeLimit(MAX_REPLY_BYTES)}`);
  }
}

/** What a client has learnt of its server. None of it is ever a failure. */
interface ServerState {
  groups: Promise<string[]> | undefined;
  authHeaders: AuthHeaders;
  renewal: Promise<void> | undefined;
  clockAheadMs: number;
}

/** A `Date` header is cut to the second, so a smaller difference tells nothing. */
const SMALLEST_CLOCK_DIFFERENCE_MS = 2000;
const SLOWEST_DATED_REPLY_MS = 30_000;

/**
 * The one way to reach a registry. Before the first request to an `/apis/<group>/` route it checks
 * that the server has the group. Failures are `HttpError`, `NetworkError` or `MissingGroupError`.
 */
export class ApiClient {
  readonly #options: ClientOptions;
  readonly #joinedSignals = new WeakMap<AbortSignal, AbortSignal>();
  #server: ServerState;
  #pacer: Pacer | undefined;
  #awaitTurn: ((signal: AbortSignal) => Promise<void>) | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
    const { authHeaders } = options;
    this.#server = { groups: undefined, authHeaders, renewal: undefined, clockAheadMs: 0 };
  }

  /** A client for work of many requests. Together they slow down as far as the server asks. */
  paced(): ApiClient {
    if (this.#pacer) return this;
    const client = this.#sibling(this.#options);
    client.#pacer = new Pacer(this.#options.clock);
    return client;
  }

  /** A client whose requests take turns, and start at least `gapMs` apart. A retry needs no turn. */
  throttled(gapMs: number): ApiClient {
    const { clock } = this.#options;
    const client = this.#sibling(this.#options);
    let nextStart = 0;
    client.#awaitTurn = (signal) => {
      const waitMs = Math.max(0, nextStart - clock.now());
      nextStart = clock.now() + waitMs + gapMs;
      return clock.sleep(waitMs, signal);
    };
    return client;
  }

  /** A client that Ctrl-C does not stop, for undoing what an interrupted command has begun. */
  forCleanUp(): ApiClient {
    return this.#sibling({ ...this.#options, signal: new AbortController().signal });
  }

  #sibling(options: ClientOptions): ApiClient {
    const client = new ApiClient(options);
    client.#server = this.#server;
    client.#pacer = this.#pacer;
    return client;
  }

  /** The time on the server's clock. Ages are measured by it, since the user's may be wrong. */
  serverTime(): number {
    return this.#options.clock.now() + this.#server.clockAheadMs;
  }

  get baseUrl(): string {
    return this.#options.baseUrl;
  }

  get timeoutMs(): number {
    return this.#options.timeoutMs;
  }

  /** The reply as JSON, whatever its content type. An empty body is `null`. */
  json(request: ApiRequest): Promise<Json> {
    return this.#call(request, { streamed: false }, parseReply);
  }

  text(request: ApiRequest): Promise<string> {
    return this.#call(request, { streamed: false }, readText);
  }

  /** The reply once its headers are in, with a limit on silence and none on total time. */
  open(request: ApiRequest): Promise<Reply> {
    return this.#call(request, { streamed: true }, (reply) => Promise.resolve(reply));
  }

  /** The names of the server's API groups, asked for until there is an answer. */
  groups(): Promise<string[]> {
    return this.#server.groups ??= this.#discoverGroups().catch((error: unknown) => {
      this.#server.groups = undefined;
      throw error;
    });
  }

  async requireGroup(group: string): Promise<void> {
    if (!(await this.groups()).includes(group)) throw new MissingGroupError(group);
  }

  async #discoverGroups(): Promise<string[]> {
    try {
      return groupNames(
        await this.json({ path: "/apis", action: "check the server's capabilities" }),
      );
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      this.#options.warn("GET /apis gave status 404; the server may be too old for API discovery");
      return [];
    }
  }

  async #call<T>(
    request: ApiRequest,
    { streamed }: { streamed: boolean },
    read: (reply: Reply, label: string) => Promise<T>,
  ): Promise<T> {
    refuseMisdirectedKey(this.#server.authHeaders["x-api-key"], request.path);
    const group = /^\/apis\/([^/?]+)\//.exec(request.path)?.[1];
    if (group && !request.ungated) await this.requireGroup(group);

    const { clock, trace, beforeWrite } = this.#options;
    const method = request.method ?? "GET";
    if (beforeWrite && !isRead(method)) await beforeWrite();
    // The engine replays the reply to a POST or DELETE whose key it knows; hosted routes do not.
    const keyed = (method === "POST" || method === "DELETE") && ENGINE_ROUTE.test(request.path);
    const attempt = this.#prepare(request, { method, streamed, keyed });
    if (this.#awaitTurn) await this.#awaitTurn(attempt.signal);
    const once = async (): Promise<T> => read(await this.#send(attempt), attempt.label);
    // The admin listener ignores the key on most routes, so a second attempt would act again.
    const isReplayed = keyed && !isAdminRoute(request.path);
    const repeatable = (isRead(method) || isReplayed) && attempt.body?.repeatable !== false;
    if (request.once || !repeatable) return await once();
    const pacer = this.#pacer;
    return await withRetries(pacer ? () => pacer.run(once, attempt.signal) : once, {
      clock,
      signal: attempt.signal,
      retryIf: keyed && sendsEvents(request) ? (error) => hasStatus(error, 429) : request.retryIf,
      onRetry: (error, ms) => trace?.(`* retrying in ${Math.round(ms)} ms: ${error.message}`),
    });
  }

  async #send(attempt: Attempt): Promise<Reply> {
    const server = this.#server;
    const { renewAuth } = this.#options;
    const used = server.authHeaders;
    try {
      return await this.#sendAuthorized(attempt);
    } catch (error) {
      if (!renewAuth || !hasStatus(error, 401) || attempt.body?.repeatable === false) throw error;
      if (server.authHeaders === used) {
        // Requests that are refused together share one renewal.
        await (server.renewal ??= renewAuth()
          .then((headers) => void (server.authHeaders = headers))
          .finally(() => server.renewal = undefined));
      }
      return await this.#sendAuthorized(attempt);
    }
  }

  async #sendAuthorized(attempt: Attempt): Promise<Reply> {
    const { clock } = this.#options;
    const headers = { ...this.#server.authHeaders, ...attempt.headers };
    const sentAt = clock.now();
    const reply = await send(this.#options, { ...attempt, headers });
    const now = clock.now();
    const aheadMs = Date.parse(reply.headers.get("date") ?? "") - now;
    // A reply that was long under way, as a stream's can be, was dated at some unknown moment.
    if (!Number.isNaN(aheadMs) && now - sentAt < SLOWEST_DATED_REPLY_MS) {
      this.#server.clockAheadMs = Math.abs(aheadMs) < SMALLEST_CLOCK_DIFFERENCE_MS ? 0 : aheadMs;
    }
    return reply;
  }

  #prepare(
    request: ApiRequest,
    { method, streamed, keyed }: { method: string; streamed: boolean; keyed: boolean },
  ): Attempt {
    const { baseUrl, timeoutMs, signal } = this.#options;
    const url = joinUrl(baseUrl, request.path, request.query);
    const body = bodyOf(request);
    return {
      label: `${request.action ? `cannot ${request.action}: ` : ""}${method} ${url}`,
      method,
      url,
      headers: {
        accept: streamed ? "*/*" : "application/json",
        "user-agent": `ork/${VERSION}`,
        ...(body && { "content-type": body.contentType }),
        ...(keyed && { "idempotency-key": crypto.randomUUID() }),
        ...(request.beta && { "orca-beta": BETA_DIALECT }),
        ...request.headers,
      },
      body,
      timeoutMs: request.timeoutMs ?? timeoutMs,
      idle: streamed || request.multipart !== undefined || request.body !== undefined,
      signal: request.signal ? this.#joined(request.signal) : signal,
    };
  }

  /** Made once for a signal that many requests share. */
  #joined(signal: AbortSignal): AbortSignal {
    const joined = this.#joinedSignals.get(signal) ??
      AbortSignal.any([this.#options.signal, signal]);
    this.#joinedSignals.set(signal, joined);
    return joined;
  }
}

// The engine takes any non-empty value.
const BETA_DIALECT = "managed-agents-2026-04-01";

const ENGINE_ROUTE = /^\/(v1|apis\/[^/]+\.runorca\.ai)\//;

/** Keys have no lock, so a retry during a slow first try would have the agent do the work twice. */
function sendsEvents({ path, json }: ApiRequest): boolean {
  return /^\/v1\/sessions\/[^/]+\/events$/.test(path) ||
    asArray(asObject(json).initial_events).length > 0;
}

const readGroups = wire.object({ groups: wire.list(wire.object({ name: wire.text })) });

export function groupNames(discovery: Json | undefined): string[] {
  return readGroups(discovery).groups.flatMap(({ name }) => name ?? []);
}

/** A reply's body as JSON, or `null` when it is empty. `label` starts any error. */
export async function parseReply(reply: Reply, label: string): Promise<Json> {
  const text = await readText(reply, label);
  try {
    return text.trim() === "" ? null : parseJson(text);
  } catch (error) {
    if (error instanceof NestingError) throw new OrkError(`${label}: reply ${error.message}`);
    throw notJsonError(label, reply.status, text);
  }
}

function bodyOf({ json, multipart, body }: ApiRequest): RequestBody | undefined {
  if (body) return body;
  if (multipart) return multipartBody(multipart);
  if (json === undefined) return undefined;
  const text = JSON.stringify(json);
  return { contentType: "application/json", repeatable: true, open: () => text };
}

async function readText(reply: Reply, label: string): Promise<string> {
  const tooLarge = (): Error => new ReplyTooLargeError(label);
  if (Number(reply.headers.get("content-length")) > MAX_REPLY_BYTES) {
    reply.close();
    throw tooLarge();
  }
  return new TextDecoder().decode(await readLimited(reply.body, MAX_REPLY_BYTES, tooLarge));
}
