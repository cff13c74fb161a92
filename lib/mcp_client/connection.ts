// One MCP server: started when first needed, and again after it has died or hung.
// @ts-types="@modelcontextprotocol/sdk/client/index"
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, McpError, ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { quote, reasonOf, UsageError } from "../base/errors.ts";
import { asArray, asObject, asString, type Json, type JsonObject } from "../base/json.ts";
import { VERSION } from "../base/version.ts";
import { MAYBE_DONE } from "../runs/mod.ts";
import { abortable, Deadline } from "../system/clock.ts";
import type { Host, HttpServer, Server } from "./config.ts";
import { ProcessTransport } from "./process_transport.ts";

/** Long enough for `npx` to download a server. */
const START_LIMIT_MS = 60_000;
const START_NOTICE_MS = 3000;
const PING_LIMIT_MS = 3000;
/** The SDK has a time limit of its own, which cannot be turned off. */
const UNLIMITED = { timeout: 2 ** 31 - 1 };

interface Session {
  client: Client;
  transport: Transport;
  ready: Promise<void>;
}

export class McpConnection {
  readonly name: string;
  readonly #server: Server;
  readonly #host: Host;
  #session: Promise<Session> | undefined;
  /** Those that were given up, and may still be closing. */
  #closing: Promise<unknown> = Promise.resolve();
  #isClosed = false;
  #callsUnderWay = 0;
  /** The check that follows a failed call. The next call waits for it. */
  #checking: Promise<void> | undefined;

  constructor(server: Server, host: Host) {
    this.name = server.name;
    this.#server = server;
    this.#host = host;
  }

  /** Starts the server. Throws a `UsageError` if it does not list its tools in time. */
  async listTools(): Promise<JsonObject[]> {
    const { context: { clock }, reporter, signal } = this.#host;
    const late = (): Error => new Error(`it gave no answer in ${START_LIMIT_MS / 1000}s`);
    const deadline = new Deadline(clock, START_LIMIT_MS, late).arm();
    const cancelNotice = clock.after(
      START_NOTICE_MS,
      () => void reporter.hint(`Waiting for the MCP server ${quote(this.name)} to start.`),
    );
    let session: Session | undefined;
    try {
      session = await this.#open();
      return await abortable(allTools(session), AbortSignal.any([signal, deadline.signal]));
    } catch (cause) {
      signal.throwIfAborted();
      const { ending = reasonOf(cause), lastWords = [] } = processOf(session);
      throw new UsageError(`the MCP server ${quote(this.name)} did not start: ${ending}`, {
        hints: lastWords,
        cause,
      });
    } finally {
      deadline.disarm();
      cancelNotice();
    }
  }

  /** The message of a rejection goes to the model, so it holds no stderr and no known secret. */
  async callTool(name: string, input: Json | undefined, signal: AbortSignal): Promise<JsonObject> {
    await this.#checking;
    const opening = this.#open();
    const session = await opening;
    this.#callsUnderWay++;
    // The SDK would report a cancellation to the server even after the reply.
    const request = new AbortController();
    const cancel = (): void => request.abort("The call was cancelled.");
    signal.addEventListener("abort", cancel);
    try {
      await abortable(session.ready, signal);
      const params = { name, arguments: asObject(input) };
      const options = { ...UNLIMITED, signal: request.signal };
      return await session.client
        .request({ method: "tools/call", params }, ResultSchema, options) as JsonObject;
    } catch (error) {
      const { reporter } = this.#host;
      const { ending, lastWords = [] } = processOf(session);
      if (ending === undefined) {
        // Giving up the session would also stop its other calls midway.
        if (this.#callsUnderWay === 1) this.#checking = this.#check(opening);
        const reason = reporter.redact(reasonOf(error));
        throw new Error(isReply(error) ? reason : `${reason}. ${MAYBE_DONE}`);
      }
      const stopped = `the MCP server ${quote(this.name)} stopped: ${ending}`;
      await reporter.warn([stopped, ...lastWords.slice(-1)].join(": "));
      throw new Error(`${stopped}. ${MAYBE_DONE}`);
    } finally {
      this.#callsUnderWay--;
      signal.removeEventListener("abort", cancel);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    if (this.#session) this.#giveUp(this.#session);
    await this.#closing;
  }

  #open(): Promise<Session> {
    if (this.#isClosed) return Promise.reject(new Error("ork is closing"));
    const opening: Promise<Session> = this.#session ??= this.#transport().then((transport) => {
      const client = new Client({ name: "ork", version: VERSION });
      client.onclose = (): void => this.#giveUp(opening);
      const ready = client.connect(transport, UNLIMITED);
      ready.catch(() => this.#giveUp(opening));
      return { client, transport, ready };
    });
    return opening;
  }

  /** A server that hangs, or an HTTP one that has forgotten the session, would fail every call. */
  async #check(session: Promise<Session>): Promise<void> {
    try {
      await (await session).client.ping({ timeout: PING_LIMIT_MS });
    } catch (error) {
      if (!isReply(error)) this.#giveUp(session);
    }
  }

  #giveUp(session: Promise<Session>): void {
    if (this.#session !== session) return;
    this.#session = undefined;
    const closed = session.then(({ transport }) => transport.close()).catch(() => {});
    this.#closing = Promise.all([this.#closing, closed]).then(() => {});
  }

  async #transport(): Promise<Transport> {
    const server = this.#server;
    return server.type === "stdio"
      ? new ProcessTransport(server, this.#host)
      : await httpTransport(server, this.#host);
  }
}

/** Whether the server itself sent the error. The SDK makes some of its own. */
function isReply(error: unknown): boolean {
  return error instanceof McpError &&
    ![ErrorCode.RequestTimeout, ErrorCode.ConnectionClosed].includes(error.code);
}

function processOf(session: Session | undefined): Partial<ProcessTransport> {
  return session?.transport instanceof ProcessTransport ? session.transport : {};
}

/** The tools are not parsed by the SDK, which would refuse them all for a fault in one. */
async function allTools({ client, ready }: Session): Promise<JsonObject[]> {
  await ready;
  if (!client.getServerCapabilities()?.tools) return [];
  const tools: JsonObject[] = [];
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  while (!cursors.has(cursor)) {
    cursors.add(cursor);
    const request = { method: "tools/list", params: cursor ? { cursor } : {} };
    const page = await client.request(request, ResultSchema, UNLIMITED) as JsonObject;
    tools.push(...asArray(page.tools).map(asObject));
    cursor = asString(page.nextCursor) || undefined;
  }
  return tools;
}

async function httpTransport({ type, url, headers }: HttpServer, host: Host): Promise<Transport> {
  const { SSEClientTransport, StreamableHTTPClientTransport } = await import("./http.ts");
  const options = { fetch: host.context.fetch, requestInit: { headers } };
  return type === "sse"
    ? new SSEClientTransport(url, options)
    : new StreamableHTTPClientTransport(url, options) as Transport;
}
