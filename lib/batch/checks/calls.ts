// The checks on how a tool was called: with which input, to what result, and how often.
import { quote } from "../../base/errors.ts";
import { asText, isObject, type Json } from "../../base/json.ts";
import { countOf, shorten } from "../../base/text.ts";
import { type MadeCall, ToolPattern } from "../../runs/mod.ts";
import type { CallRule } from "./check.ts";
import { canonical, type Verdict } from "./plain.ts";

const LONGEST_SHOWN = 200;

/** Until `isComplete`, only too many calls give a verdict. */
export function callsVerdict(
  rule: CallRule,
  calls: readonly MadeCall[],
  { isComplete }: { isComplete: boolean },
): Verdict | undefined {
  const { name, input, testResult, least, most } = rule;
  const pattern = new ToolPattern(name);
  const named = calls.filter((call) => pattern.covers(call));
  const matching = named.filter((call) =>
    (!input || isPartOf(input, call.input)) &&
    (!testResult || (call.outcome && testResult(canonical(call.outcome.result).trim())))
  );
  const manner = input || testResult ? " in that way" : "";
  const called = `${quote(name)} was called${manner} ${countOf(matching.length, "time")}`;
  if (matching.length > most) {
    return { pass: false, detail: most > 0 ? `${called}, not ${most}` : called };
  }
  if (!isComplete) return undefined;
  if (named.some((call) => (input && call.input === undefined) || (testResult && !call.outcome))) {
    // The call of which the log lacks a part might be the one that decides.
    if (matching.length < least || most < Infinity) {
      return { pass: null, detail: `the log lacks a part of a call of ${quote(name)}` };
    }
  }
  if (matching.length >= least) return { pass: true };
  if (matching.length > 0) return { pass: false, detail: `${called}, not ${least}` };
  const last = named.at(-1);
  if (!last) return { pass: false, detail: `${quote(name)} was not called` };
  const result = testResult
    ? `, and gave ${quote(shorten(last.outcome!.result, LONGEST_SHOWN))}`
    : "";
  const had = shorten(asText(last.input), LONGEST_SHOWN);
  return { pass: false, detail: `no call of ${quote(name)} fits; the last had ${had}${result}` };
}

/** A list has to have as many items. `812` and `"812"` are the same, as a model may send either. */
function isPartOf(wanted: Json | undefined, found: Json | undefined): boolean {
  if (isObject(wanted)) {
    return isObject(found) &&
      Object.keys(wanted).every((key) =>
        Object.hasOwn(found, key) && isPartOf(wanted[key], found[key])
      );
  }
  if (Array.isArray(wanted)) {
    return Array.isArray(found) && found.length === wanted.length &&
      wanted.every((item, index) => isPartOf(item, found[index]));
  }
  if (wanted === null || found === null) return wanted === found;
  const text = canonical(asText(wanted));
  return text === canonical(asText(found)) || (/\d/.test(text) && Number(text) === found);
}
