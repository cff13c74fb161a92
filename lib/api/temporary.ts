// The mark of a resource that exists only so that a draft can run. It is in the name, because a
// skill has no metadata, and so that no other client takes the resource for its published namesake.
import { asObject, asText, type Json } from "../base/json.ts";
import type { Collection } from "./collections.ts";

const MARK = / \[ork draft ([0-9a-f]{12})-[0-9a-f]{4}\]$/;
/** With the mark, a name fits a guardrail's limit, which is the lowest. */
const LONGEST_NAME = 160;

/** `owner` is 12 hex digits. The rest keeps one owner's copies of a resource apart. */
export function temporaryName(name: string, owner: string): string {
  const start = name.slice(0, LONGEST_NAME).toWellFormed();
  return `${start} [ork draft ${owner}-${crypto.randomUUID().slice(0, 4)}]`;
}

/** `undefined` for a name that is not temporary. */
export function ownerInName(name = ""): string | undefined {
  return MARK.exec(name)?.[1];
}

export function ownerOf({ naming }: Collection, row: Json): string | undefined {
  return naming && ownerInName(asText(asObject(row)[naming.field]));
}
