// From the words of a command line to the values that an action gets.
import { UsageError } from "../../base/errors.ts";
import type { AnyArgument } from "./argument.ts";
import type { Occurrence, SplitArguments } from "./argv.ts";
import type { AnyOption } from "./option.ts";
import { atMostOneOf } from "./values.ts";

/** The value of each flag that was given or has a default, by its key. */
export function flagValues(
  { flags }: SplitArguments,
  options: readonly AnyOption[],
): Record<string, unknown> {
  const given = new Map<AnyOption, unknown>();
  for (const flag of flags) given.set(flag.option, parsed(flag, given.get(flag.option)));
  const missing = options.find((option) => option.required && !given.has(option));
  if (missing) throw new UsageError(`required option '${missing.usage}' not specified`);
  refuseConflicts(given);

  const values: Record<string, unknown> = {};
  for (const option of options) {
    const value = given.get(option) ?? option.defaultValue;
    // A blank value may parse to `undefined`, and its key still shows that the flag was given.
    if (value !== undefined || given.has(option)) values[option.attributeName()] = value;
  }
  return values;
}

/** A value that is wrong because it was never meant for the flag is not repeated in the error. */
function parsed({ option, value }: Occurrence, previous: unknown): unknown {
  try {
    return option.parse(value, previous);
  } catch (error) {
    if (option.type === "boolean") {
      throw new UsageError(`invalid value for ${option.long}: expected true or false`, {
        hints: [switchHint(option)],
      });
    }
    const nextFlag = /^--[a-z][a-z-]*/.exec(value)?.[0];
    if (!nextFlag) throw error;
    throw new UsageError(`${option.long} needs a value, but is followed by ${nextFlag}`);
  }
}

function switchHint({ long, description }: AnyOption): string {
  return `${long} takes no value (${description}). ${long}=false turns it off.`;
}

function refuseConflicts(given: ReadonlyMap<AnyOption, unknown>): void {
  // A blank value, or a switch that is turned off, asks for nothing.
  const inForce = [...given].flatMap(([option, value]) =>
    value === "" || value === false ? [] : [option]
  );
  for (const { long, conflictsWith } of inForce) {
    const other = inForce.find((option) => conflictsWith.includes(option.attributeName()));
    if (other) atMostOneOf({ [other.long]: true, [long]: true });
  }
}

/** The value of each declared argument, in order. */
export function argumentValues(
  { flags, positionals }: SplitArguments,
  declared: readonly AnyArgument[],
): (string | string[] | undefined)[] {
  const missing = declared.slice(positionals.length).find(({ required }) => required);
  if (missing) throw new UsageError(`missing required argument '${missing.name}'`);
  if (positionals.length > declared.length && !declared.at(-1)?.variadic) {
    // The words themselves are not repeated: a stray one is often a secret.
    const most = declared.every(({ required }) => required) ? "" : "at most ";
    const expected = declared.length === 0 ? "none" : `${most}${declared.length}`;
    const suspect = flags.findLast(({ followers }) => followers.length > 0)?.option;
    throw new UsageError(
      `too many arguments: expected ${expected}, but got ${positionals.length}`,
      { hints: [suspect?.type === "boolean" ? switchHint(suspect) : quotingHint(suspect)] },
    );
  }
  return declared.map(({ variadic }, index) =>
    variadic ? positionals.slice(index) : positionals[index]
  );
}

function quotingHint(option: AnyOption | undefined): string {
  const rule = "Quote a value that holds spaces or a *.";
  if (!option) return rule;
  return `${option.long} takes one value${
    option.repeatable ? " each time it is given" : ""
  }. ${rule}`;
}
