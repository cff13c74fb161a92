// The JSON in an agent's answer. A draft that the agent went on to change must not count.
import { isObject, type Json, NestingError, tryParseJson } from "../base/json.ts";

const FENCE = /^[ \t]*`{3,}.*$/m;
/** A value at the end of a text is looked for at no more openings than this. */
const MOST_OPENINGS = 50;
/** `"pass": false`, `pass = false` or `pass is false`. */
const ASSIGNMENT =
  /(?<![\w-])([\w-]+)["'`*]*(?:\s*[:=]|\s+(?:is|to|\w+ be)\b)[\s`*]*(?:true|false|null|["[{]|-?\d)/gi;

/**
 * The JSON that an answer is. Otherwise it is the last that stands in a Markdown fence, or the one
 * that ends the answer after that. There is none if the words after the fence amend it.
 */
export function jsonIn(answer: string): Json | undefined {
  const inline = /^`{3,}(?:json)?(.*?)`{3,}$/is.exec(answer.trim())?.[1];
  for (const value of [answer, inline].map(parsed)) if (value !== undefined) return value;

  const parts = answer.split(FENCE);
  const last = parts.findLastIndex((part, index) => index % 2 === 1 && parsed(part) !== undefined);
  if (last < 0) return undefined;
  const draft = parsed(parts[last]);
  const later = parts.slice(last + 1);
  const rest = later.join("\n");
  const final = finalValueIn(rest, draft);
  if (final !== undefined) return final;
  const hasBrokenJson = later.some((part) => /^\s*(\{|\[\s*[{["\d])/m.test(part));
  const isAmended = isObject(draft) &&
    rest.matchAll(ASSIGNMENT).some(([, key]) => Object.hasOwn(draft, key!));
  return hasBrokenJson || isAmended ? undefined : draft;
}

/** A value of the draft's own kind that ends the text. */
function finalValueIn(text: string, draft: Json | undefined): Json | undefined {
  const body = text.replace(/(?<![\s`*.])[\s`*.]+$/, "");
  if (!isObject(draft) && !Array.isArray(draft)) return parsed(body.split(/[\n:]/).at(-1));
  return body.matchAll(isObject(draft) ? /\{\s*"/g : /(?<![\w\]])\[/g).take(MOST_OPENINGS)
    .map(({ index }) => parsed(body.slice(index))).find((value) => value !== undefined);
}

function parsed(text: string | undefined): Json | undefined {
  try {
    return tryParseJson(text ?? "");
  } catch (error) {
    if (error instanceof NestingError) return undefined;
    throw error;
  }
}
