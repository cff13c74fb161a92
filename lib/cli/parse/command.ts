// The fluent chain that declares a command, and infers the types that its action receives.
import type { Cli } from "../cli.ts";
import type { Format } from "../output/formats.ts";
import { type AnyArgument, Argument, type ArgumentValue } from "./argument.ts";
import type { AnyOption, KeyOf, Option } from "./option.ts";
import { textOption } from "./options.ts";

export type CommandFactory = (cli: Cli) => AnyCommand | Promise<AnyCommand>;

/**
 * What a command does to the engine or this machine. What `destroys` cannot be undone: such a
 * command takes `--yes`, and in a protected context its first write to the engine needs a yes.
 */
export type Effect = "reads" | "writes" | "destroys";

export interface Topic {
  summary: string;
  /** The page, for a screen of this width. */
  text(width: number): Promise<string>;
}

export interface CommandSpec {
  /** A command that runs must have one, and a group has none. */
  effect?: Effect;
  /** One line, with no full stop. */
  summary: string;
  /** Paragraphs for the command's own help. Lines that start with a space are not re-wrapped. */
  details?: string;
  /** Whole command lines. */
  examples?: readonly string[];
  /** Adds `-o`, `--json` and `--query`, for all formats or only those listed. */
  prints?: true | readonly Format[];
  /** Keyed by name, then any aliases: `"triggers|trigger"`. */
  subcommands?: Readonly<Record<string, CommandFactory>>;
  /** Pages for `ork help NAME` that are not about one command. */
  topics?: Readonly<Record<string, Topic>>;
  /** The heading under which the parent's help lists this command. */
  section?: string;
  /** The sections whose commands help lists last, by name alone. */
  foldedSections?: readonly string[];
  hidden?: boolean;
  /** Takes every word as an argument, even one that looks like a flag. */
  flagless?: boolean;
}

/** A command whatever its flags and arguments, as the tree holds it. */
export interface AnyCommand {
  readonly spec: CommandSpec & { runnable: boolean };
  readonly options: AnyOption[];
  readonly arguments: AnyArgument[];
  /** Calls the action with values that have been checked against the two lists. */
  run(args: readonly unknown[], flags: object): Promise<void>;
}

/** A flag whose usage is not a literal has no known key, and adds nothing to the type. */
type Entry<Key extends string, Value, Always extends boolean> = string extends Key ? unknown
  : [Always] extends [true] ? { [K in Key]: Value }
  : { [K in Key]?: Value };

export class Command<Args extends unknown[] = [], Flags = Record<never, never>>
  implements AnyCommand {
  /** Carries the type parameters to those who infer them. It does not exist at run time. */
  declare readonly inferred?: { args: Args; flags: Flags };
  readonly spec: AnyCommand["spec"];
  readonly options: AnyOption[] = [];
  readonly arguments: AnyArgument[] = [];
  #action: ((...values: unknown[]) => unknown) | undefined;

  constructor(spec: AnyCommand["spec"]) {
    this.spec = spec;
  }

  addOption<Key extends string, Value, Always extends boolean>(
    option: Option<Key, Value, Always>,
  ): Command<Args, Flags & Entry<Key, Value, Always>> {
    this.options.push(option);
    return this as never;
  }

  /** Adds a flag that takes any text. */
  option<Usage extends string>(
    usage: Usage,
    description: string,
  ): Command<Args, Flags & Entry<KeyOf<Usage>, string, false>> {
    return this.addOption(textOption(usage, description));
  }

  requiredOption<Usage extends string>(
    usage: Usage,
    description: string,
  ): Command<Args, Flags & Entry<KeyOf<Usage>, string, true>> {
    return this.addOption(textOption(usage, description).makeOptionMandatory());
  }

  addArgument<Usage extends string>(
    argument: Argument<Usage>,
  ): Command<[...Args, ArgumentValue<Usage>], Flags> {
    this.arguments.push(argument);
    return this as never;
  }

  argument<Usage extends string>(
    usage: Usage,
    description?: string,
  ): Command<[...Args, ArgumentValue<Usage>], Flags> {
    return this.addArgument(new Argument(usage, description));
  }

  /** `action` gets each argument in turn, then the flags. A flag that was not given has no key. */
  action(action: (...values: [...Args, Flags]) => void | Promise<void>): this {
    this.#action = action as (...values: unknown[]) => unknown;
    return this;
  }

  async run(args: readonly unknown[], flags: object): Promise<void> {
    if (!this.#action) throw new TypeError(`"${this.spec.summary}" has no action`);
    await this.#action(...args, flags);
  }
}
