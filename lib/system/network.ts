// The `fetch` of the real process. It chooses the proxy itself, and hands the requests that the
// runtime's own gets wrong to `node:http`.
import { OrkError, SilentExit, UsageError } from "../base/errors.ts";
import type { Context } from "./context.ts";
import { gather } from "./gather.ts";
import { addressOf, type Proxy, PROXY_VARIABLES, ProxyError, proxyFor } from "./proxy.ts";
import { StreamedBody } from "./streamed_body.ts";

/** A longer body may still be on its way when the server refuses it. */
const LONGEST_INSTANT_BODY = 64 * 1024;

/** Call before the first request, when the runtime reads these variables. */
export function trustSystemCertificates(): void {
  // Without this, neither the system's certificates nor SSL_CERT_FILE are trusted.
  if (!Deno.env.get("DENO_TLS_CA_STORE")) Deno.env.set("DENO_TLS_CA_STORE", "mozilla,system");
  // The runtime would try to open a file with no name.
  for (const name of ["SSL_CERT_FILE", "SSL_CERT_DIR"]) {
    if (Deno.env.get(name) === "") Deno.env.delete(name);
  }
}

/** Takes a URL, never a `Request`, and expects `redirect: "manual"`. May throw `ProxyError`. */
export function networkFetch(env: Context["env"]): typeof fetch {
  return async (input, init = {}) => {
    const url = new URL(String(input));
    const proxy = await proxyFor(url, env);
    if (!proxy) return await request(url, init, undefined);
    if (fetchLeaksPassword(url, proxy.url) && !suitsNode(proxy.url)) {
      throw new UsageError(`${proxy.variable} gives an https:// proxy by its IP address`, {
        hints: ["The server would see that proxy's password. Give the proxy by its host name."],
      });
    }
    try {
      const response = await request(url, init, proxy.url);
      if (response.status !== 407) return response;
      await response.body?.cancel();
      throw new Error("proxy authentication required");
    } catch (error) {
      throw withProxyNamed(error, proxy);
    }
  };
}

function withProxyNamed(error: unknown, proxy: Proxy): unknown {
  if (!(error instanceof OrkError)) return new ProxyError(proxy, error);
  // Such as a time limit, which a proxy that drops connections runs into.
  const hint = `The request went to the proxy ${addressOf(proxy.url)}, from ${proxy.variable}.`;
  return error instanceof SilentExit || error.hints.includes(hint) ? error : error.addHints(hint);
}

async function request(url: URL, init: RequestInit, proxy: URL | undefined): Promise<Response> {
  const { body } = init;
  // `fetch` drops the length of a streamed body, and loses a reply that comes before the end of one.
  const large = body instanceof StreamedBody ||
    (typeof body === "string" && body.length > LONGEST_INSTANT_BODY);
  if ((large || fetchLeaksPassword(url, proxy)) && (!proxy || suitsNode(proxy))) {
    return await (await import("./node_fetch.ts")).nodeFetch(url, init, proxy);
  }
  const client = clientFor(proxy);
  const response = await fetch(url, client ? { ...init, client } : init);
  const wantsEvents = new Headers(init.headers).get("accept") === "text/event-stream";
  if (!wantsEvents || !response.ok || !response.body) return response;
  return new Response(ReadableStream.from(gather(response.body, init.signal)), response);
}

/** `fetch` repeats an HTTP proxy's password inside the tunnel, to the server at the other end. */
function fetchLeaksPassword(url: URL, proxy: URL | undefined): boolean {
  return url.protocol === "https:" && proxy !== undefined && proxy.protocol.startsWith("http") &&
    Boolean(proxy.username || proxy.password);
}

// `node:http` has no SOCKS, and speaks TLS only to a proxy that has a name.
function suitsNode({ protocol, hostname }: URL): boolean {
  return protocol === "http:" || (protocol === "https:" && !/^[\d.]+$|:/.test(hostname));
}

const clients = new Map<string | undefined, Deno.HttpClient | undefined>();

// A client takes proxies from the environment as it is made, and no option turns that off.
function clientFor(proxy: URL | undefined): Deno.HttpClient | undefined {
  if (clients.has(proxy?.href)) return clients.get(proxy?.href);
  const hidden = PROXY_VARIABLES.map((name) => [name, Deno.env.get(name)] as const)
    .filter((entry): entry is [string, string] => entry[1] !== undefined);
  for (const [name] of hidden) Deno.env.delete(name);
  try {
    const needed = proxy || hidden.length > 0;
    const client = needed
      ? Deno.createHttpClient(proxy ? { proxy: { url: proxy.href } } : {})
      : undefined;
    clients.set(proxy?.href, client);
    return client;
  } finally {
    for (const [name, value] of hidden) Deno.env.set(name, value);
  }
}
