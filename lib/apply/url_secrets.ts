// An MCP server's URL may carry a credential, which no plan or export may print.
import { readAgent } from "../api/resources/agent.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { type Change, isSame } from "./changes.ts";
import type { Finding } from "./kinds/kind.ts";
import { withoutSecretLines } from "./pasted_secrets.ts";

/** Stands for a secret. It is a plain word, so a URL that holds it is still a URL. */
export const REDACTED = "REDACTED";

// Up to the last "@" before the path, as a URL parser reads it.
const USER_INFO = /^(\s*[a-z][\w+.-]*:\/\/)[^/?#]*@/i;
const PARAMETER = /(?<=[?&;#])([^=&;#?]+)=([^&#]+)/g;
const SECRET_NAME = /key|token|secret|pass|pwd|auth|sig|credential|bearer|jwt|^(code|pat)$/i;
const PATH = /(?<=^[^/]*\/\/[^/?#]*)\/[^?#]*/;
// A UUID, or a long run of letters and digits. Words with hyphens between them are neither.
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const LONG_RUN = /[a-z\d]{16,}/gi;
const PLACEHOLDER = new RegExp(`(?<=[/=])${REDACTED}(?=[/?&#@]|$)`);

function looksLikeToken(text: string): boolean {
  const isRandom = (run: string): boolean =>
    /\d/.test(run) && /[a-z]/i.test(run) || (run.match(/[a-z][A-Z]/g) ?? []).length > 3;
  return UUID.test(text) || (text.match(LONG_RUN) ?? []).some(isRandom);
}

/**
 * The URL with `mark` for its user and password, for each parameter named like a secret, and for
 * each value or path segment that looks like a token. Hosted MCP servers put their keys there.
 */
export function redactUrl(url: string, mark = REDACTED): string {
  return url.replace(USER_INFO, `$1${mark}@`)
    .replace(
      PARAMETER,
      (pair, name: string, value: string) =>
        SECRET_NAME.test(name) || looksLikeToken(value) ? `${name}=${mark}` : pair,
    )
    .replace(
      PATH,
      (path) =>
        path.split("/").map((segment) => looksLikeToken(segment) ? mark : segment).join("/"),
    );
}

/** Whether the URL is as an export writes it, with a secret left out. */
export function isRedacted(url: string): boolean {
  return PLACEHOLDER.test(url);
}

/** Whether `written` is `stored`, with some or all of its secrets left out. */
export function isRedactionOf(written: string, stored: string): boolean {
  return isRedacted(written) && redactUrl(written) === redactUrl(stored) &&
    written.split(REDACTED).every((part) => stored.includes(part));
}

/** The change as it may be printed. A secret that differs is marked, so that it still shows. */
export function withoutSecrets(change: Change): Change {
  if (change.path[0] !== "mcp_servers") {
    const [before, after] = [change.before, change.after].map((side) =>
      withoutSecretLines(side, REDACTED)
    );
    return {
      ...change,
      before,
      after: isSame(before, after) ? withoutSecretLines(change.after, `${REDACTED}_NEW`) : after,
    };
  }
  const urlsBefore = serversIn(change.before).map(({ url }) => url);
  const isNewSecret = (url: string): boolean =>
    !urlsBefore.includes(url) && urlsBefore.some((old) => redactUrl(old) === redactUrl(url));
  const redact = (servers: Json | undefined): Json | undefined =>
    servers && serversIn(servers).map(({ name, url }) => ({
      name,
      url: redactUrl(url, isNewSecret(url) ? `${REDACTED}_NEW` : REDACTED),
    }));
  return { ...change, before: redact(change.before), after: redact(change.after) };
}

/** The manifest as it may be exported, and a finding for each URL that lost a secret. */
export function withholdSecrets(manifest: JsonObject): { safe: JsonObject; withheld: Finding[] } {
  const servers = serversIn(manifest.mcp_servers);
  const message = `a secret is withheld, and ${REDACTED} stands for it; apply keeps the one ` +
    "that this agent has, and another workspace needs a vault credential";
  const withheld = servers.flatMap(({ url }, index) =>
    redactUrl(url) === url ? [] : [{ path: ["mcp_servers", index, "url"], message }]
  );
  if (withheld.length === 0) return { safe: manifest, withheld };
  const mcp_servers = servers.map(({ name, url }) => ({ name, url: redactUrl(url) }));
  return { safe: { ...manifest, mcp_servers }, withheld };
}

function serversIn(mcp_servers: Json | undefined): { name: string; url: string }[] {
  return readAgent({ mcp_servers }).mcp_servers.map(({ name = "", url = "" }) => ({ name, url }));
}
