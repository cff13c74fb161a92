import { quote, UsageError } from "../base/errors.ts";

export type QueryValue = string | number | boolean | readonly string[] | undefined;
export type Query = Readonly<Record<string, QueryValue>>;

export interface RegistryUrl {
  /** Origin and path prefix, with no trailing slash. */
  base: string;
  /** An API suffix that older set-ups put in the URL, which has been removed from `base`. */
  legacySuffix: string | undefined;
  /** `user:password` from the URL, for a proxy that wants basic authentication. */
  userInfo: string | undefined;
}

const LEGACY_SUFFIXES = ["/api/v1", "/v1/registry", "/v1"];

export function parseRegistryUrl(text: string, label = "registry URL"): RegistryUrl {
  const url = /^https?:\/\//i.test(text.trim()) && URL.canParse(text) ? new URL(text) : undefined;
  if (hasSplitPassword(text) || !url) {
    const shown = `the ${label} ${quote(withoutUserInfo(text))}`;
    throw /^\s*https?:\/\//i.test(text) && hasSplitPassword(text)
      ? new UsageError(`${shown} has / ? # or \\ in its password`, {
        hints: ["Percent-encode them there, as %2F, %3F, %23 and %5C."],
      })
      : new UsageError(`${shown} is not an http:// or https:// URL`, {
        hints: ["It looks like https://orca.example.com or http://127.0.0.1:8080."],
      });
  }
  const fullPath = withoutTrailingSlashes(url.pathname);
  const legacySuffix = LEGACY_SUFFIXES.find((suffix) => fullPath.endsWith(suffix));
  const prefix = legacySuffix ? fullPath.slice(0, -legacySuffix.length) : fullPath;
  return {
    base: url.origin + withoutTrailingSlashes(prefix),
    legacySuffix,
    userInfo: url.username || url.password ? `${url.username}:${url.password}` : undefined,
  };
}

/** An address that is no URL is the same as no other. */
export function isSameRegistry(one: string, other: string): boolean {
  try {
    return parseRegistryUrl(one).base === parseRegistryUrl(other).base;
  } catch {
    return one === other;
  }
}

/** An address without its user name and password, even one whose scheme is missing or mistyped. */
export function withoutUserInfo(address: string): string {
  const [, scheme = "", rest = ""] = AFTER_SCHEME.exec(address) ?? [];
  const host = rest.replace(hasSplitPassword(address) ? /^.*@/s : /^[^/]*@/, "");
  // What is no port may be a password whose end was lost, as after a # in an env file.
  return scheme + host.replace(/^([^/:[]+):(?!\d*([/?#]|\s*$)).*/s, "$1:...");
}

const AFTER_SCHEME = /^(\s*[a-z]*:?\/+)?(.*)$/is;
// A host with a dot in it, a port, and then a path, in which an @ is allowed.
const HOST_AND_PORT = /^([^/?#\\]*@)?([^/@:]+\.[^/@:]+|localhost|\[.*\]):\d+[/?#]/i;

/** Whether a password holds a character at which a URL parser would end the host. */
function hasSplitPassword(address: string): boolean {
  const rest = AFTER_SCHEME.exec(address)?.[2] ?? "";
  return /^[^/?#[]*:.*[/?#\\].*@/s.test(rest) && !HOST_AND_PORT.test(rest);
}

export function withoutTrailingSlashes(path: string): string {
  return path.replace(/\/+$/, "");
}

/** One path segment, escaped as Go's `url.PathEscape` does. Refuses a blank, `.` or `..`. */
export function encodeSegment(value: string): string {
  if (["", ".", ".."].includes(value.trim())) {
    throw new UsageError(`${quote(value)} is not a valid id or name`);
  }
  return encodeURIComponent(value.toWellFormed())
    .replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`)
    .replace(/%(24|26|2B|3D|3A|40)/g, decodeURIComponent);
}

/** A template tag that makes each value exactly one segment: apiPath`/v1/agents/${id}`. */
export function apiPath(
  literals: TemplateStringsArray,
  ...values: readonly string[]
): string {
  return String.raw({ raw: literals }, ...values.map(encodeSegment));
}

export function joinUrl(base: string, path: string, query: Query = {}): URL {
  const url = new URL(base + path);
  for (const [key, value] of Object.entries(query)) {
    for (const item of [value ?? []].flat()) url.searchParams.append(key, String(item));
  }
  // Sorting parses the address again, even when there is nothing to sort.
  if (url.search) url.searchParams.sort();
  return url;
}
