// A run's title, which every list shows to the whole workspace, and so must hold no token.
import { REDACTED } from "../base/secrets.ts";
import { shorten } from "../base/text.ts";

const USUAL_LENGTH = 60;
/** Enough to hold the whole of a token that starts within the title. */
const LOOKAHEAD = 2000;
/** Every token matches this, and few prompts do. The patterns are slow to load. */
const SUSPECT = /[\w+/=-]{16}|:\/\/|-----BEGIN/;

/** The start of `text` on one line, cut off before any token. */
export async function titleFrom(text: string, length = USUAL_LENGTH): Promise<string> {
  const line = text.replace(/\s+/g, " ").slice(0, 2 * length + LOOKAHEAD);
  return shorten(await withoutToken(line, length), length).toWellFormed();
}

/** `text` up to its first token. Only one that starts within `length` characters has to be found. */
export async function withoutToken(text: string, length = text.length): Promise<string> {
  if (!SUSPECT.test(text.slice(0, 2 * length + 16))) return text;
  const { indexOfToken } = await import("../base/secret_patterns.ts");
  let kept = text;
  // The token that is found first need not be the earliest.
  for (let index; (index = indexOfToken(kept)) !== -1;) kept = kept.slice(0, index);
  return kept === text ? text : kept + REDACTED;
}
