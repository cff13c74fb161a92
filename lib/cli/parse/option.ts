// A flag, as data. The parser, help, completion and the reference pages all read these fields.
import type { Collection } from "../../api/collections.ts";
import type { Invocation } from "../invocation.ts";

export type ValueType = "string" | "boolean" | "integer" | "number" | "duration" | "key=value";

/** Checks one occurrence of a flag. `previous` is what the occurrences before it gave. */
export type ValueParser<Value> = (flag: string, text: string, previous: Value | undefined) => Value;

export interface ValueTraits {
  /** `"string"` by default. */
  type?: ValueType;
  /** The only values that are accepted. */
  choices?: readonly string[];
  /** Whether occurrences add up. Otherwise the last one wins. */
  repeatable?: boolean;
}

/** The property that holds a flag's value: `"-f, --output-file <path>"` gives `"outputFile"`. */
export type KeyOf<Usage extends string> = string extends Usage ? string
  : Usage extends `${string}--${infer Long}`
    ? CamelCase<Long extends `${infer Name} ${string}` ? Name : Long>
  : never;

type CamelCase<Name extends string> = Name extends `${infer First}-${infer Rest}`
  ? `${First}${CamelCase<Capitalize<Rest>>}`
  : Name;

const USAGE = /^(?:(-[A-Za-z]), )?(--[a-z][\w-]*)(?: (<.+>))?$/;

/** `Always` says whether an action can count on a value, because it is required or has a default. */
export class Option<Key extends string, Value, Always extends boolean = false> {
  /** Carries the type parameters to `addOption`. It does not exist at run time. */
  declare readonly inferred?: { key: Key; value: Value; always: Always };
  /** As help shows it: `-f, --file <path>`. */
  readonly usage: string;
  readonly long: string;
  readonly short: string | undefined;
  readonly description: string;
  readonly type: ValueType;
  readonly choices: readonly string[] | undefined;
  readonly repeatable: boolean;
  defaultValue: Value | undefined;
  required = false;
  hidden = false;
  /** The heading under which help lists it. */
  heading: string | undefined;
  /** The keys of the flags that cannot be given with it. */
  conflictsWith: readonly string[] = [];
  completion: Completion | undefined;
  /** Whether `*` is one of its values. */
  takesStar = false;
  readonly #parse: ValueParser<unknown>;

  constructor(
    usage: string,
    description: string,
    { parse, type = "string", choices, repeatable = false }:
      & ValueTraits
      & { parse: ValueParser<Value> },
  ) {
    const [, short, long, placeholder] = USAGE.exec(usage) ?? [];
    if (long === undefined || (type === "boolean") !== (placeholder === undefined)) {
      throw new TypeError(`"${usage}" is not the usage of a flag of type ${type}`);
    }
    this.usage = usage;
    this.long = long;
    this.short = short;
    this.description = description;
    this.type = type;
    this.choices = choices;
    this.repeatable = repeatable;
    this.#parse = parse as ValueParser<unknown>;
  }

  /** The property that holds its value in an action's flags. */
  attributeName(): string {
    return this.long.slice(2).replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  }

  /** The flag's value after one more occurrence. Throws a `UsageError`. */
  parse(text: string, previous: unknown): Value {
    return this.#parse(this.long, text, previous) as Value;
  }

  default(value: Value): Option<Key, Value, true> {
    this.defaultValue = value;
    return this as Option<Key, Value, boolean> as Option<Key, Value, true>;
  }

  makeOptionMandatory<Required extends boolean = true>(
    required = true as Required,
  ): Option<Key, Value, Required> {
    this.required = required;
    return this as Option<Key, Value, boolean> as Option<Key, Value, Required>;
  }

  /** Refuses this flag beside others, which are named by their keys: `"accessToken"`. */
  conflicts(keys: string | readonly string[]): this {
    this.conflictsWith = this.conflictsWith.concat(keys);
    return this;
  }

  /** Says that `*` is a value, so that the file names of an unquoted one are refused. */
  acceptsStar(): this {
    this.takesStar = true;
    return this;
  }

  hideHelp(hidden = true): this {
    this.hidden = hidden;
    return this;
  }

  /** Lists the flag under a heading of its own in help and in the reference pages. */
  under(heading: string): this {
    this.heading = heading;
    return this;
  }
}

export type AnyOption = Option<string, unknown, boolean>;

export interface Candidate {
  value: string;
  description?: string | undefined;
}

/** What a shell may offer as a value: fixed words, file names, names and ids, or a look-up. */
export type Completion =
  | readonly string[]
  | "files"
  | Collection
  | ((cli: Invocation, earlierArguments: readonly string[]) => Promise<Candidate[]>);
