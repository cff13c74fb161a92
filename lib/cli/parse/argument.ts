// A positional argument, as data.
import type { Completion } from "./option.ts";

/** What an action gets for `<name>`, `[name]`, and either with `...` after the name. */
export type ArgumentValue<Usage extends string> = Usage extends `${string}...${">" | "]"}`
  ? string[]
  : Usage extends `<${string}>` ? string
  : string | undefined;

export class Argument<Usage extends string> {
  readonly usage: Usage;
  readonly name: string;
  /** An argument without one is left out of help's list. */
  readonly description: string;
  readonly required: boolean;
  /** Whether it takes all the words that are left. */
  readonly variadic: boolean;
  completion: Completion | undefined;

  constructor(usage: Usage, description = "") {
    this.usage = usage;
    this.name = usage.slice(1, -1).replace(/\.{3}$/, "");
    this.description = description;
    this.required = usage.startsWith("<");
    this.variadic = usage.slice(0, -1).endsWith("...");
  }
}

export type AnyArgument = Argument<string>;
