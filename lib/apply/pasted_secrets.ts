// A token that was pasted into a prompt or another field. The engine would keep it in every version.
import { isObject, type Json } from "../base/json.ts";
import { findSecret } from "../base/secret_patterns.ts";
import type { FieldPath } from "./kinds/kind.ts";

export interface FieldText {
  path: FieldPath;
  text: string;
}

/** Every text in a field, but for the URLs of MCP servers, whose secrets are redacted instead. */
export function textsIn(value: Json | undefined, path: FieldPath = []): FieldText[] {
  if (path[0] === "mcp_servers") return [];
  if (typeof value === "string") return [{ path, text: value }];
  if (Array.isArray(value)) return value.flatMap((item, index) => textsIn(item, [...path, index]));
  return isObject(value)
    ? Object.entries(value).flatMap(([key, member]) => textsIn(member, [...path, key]))
    : [];
}

/** The value with `mark` for each line that holds a secret. */
export function withoutSecretLines(value: Json | undefined, mark: string): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => withoutSecretLines(item, mark) ?? null);
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [key, withoutSecretLines(member, mark)]),
    );
  }
  if (typeof value !== "string" || !findSecret(value)) return value;
  const rest = value.replace(/.+/g, (line) => findSecret(line) ? mark : line);
  // A private key spans lines, and none of them shows it alone.
  return findSecret(rest) ? mark : rest;
}
