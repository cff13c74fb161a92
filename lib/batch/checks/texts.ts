// The texts and patterns that checks are made of.
import { quote, reasonOf, UsageError } from "../../base/errors.ts";
import { isTextList, type Json } from "../../base/json.ts";
import { compilePattern } from "../../base/pattern.ts";

const PATTERN_SECONDS = 2;

/** An empty text or list would be a check that cannot fail. */
export function textsOf(name: string, written: Json): string[] {
  const texts = typeof written === "string" ? [written] : written ?? [];
  if (!isTextList(texts)) throw new UsageError(`${quote(name)} takes a text, or a list of texts`);
  if (texts.length === 0 || texts.some((text) => text.trim() === "")) {
    throw new UsageError(`${quote(name)} is empty`);
  }
  // YAML ends a block of text with a line break that its writer never meant.
  return [...new Set(texts.map((text) => text.replace(/\n+$/, "")))];
}

/** The test throws an `OrkError` at its time limit. */
export async function patternTest(
  name: string,
  source: string,
): Promise<(text: string) => boolean> {
  const { withTimeLimit } = await import("../../base/time_limit.ts");
  try {
    const pattern = compilePattern(source.normalize());
    return (text) => withTimeLimit(PATTERN_SECONDS, () => pattern.test(text));
  } catch (error) {
    throw new UsageError(`${quote(name)}: ${reasonOf(error)}`);
  }
}
