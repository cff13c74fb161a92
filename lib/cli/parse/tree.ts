// The command tree. Parsing, help, completion and the reference pages all walk this one tree, and
// a command is built, and its module loaded, only when the walk reaches it.
import type { Cli } from "../cli.ts";
import type { AnyOption, Candidate } from "./option.ts";
import { outputOptions } from "../output/formats.ts";
import {
  type AnyCommand,
  Command,
  type CommandFactory,
  type CommandSpec,
  type Effect,
} from "./command.ts";
import { yesOption } from "./global_options.ts";

export interface RunnableSpec extends CommandSpec {
  effect: Effect;
  examples: readonly string[];
}

/** Starts the fluent chain of a command that runs. Its parent gives it its name. */
export function command(spec: RunnableSpec): Command {
  return new Command({ ...spec, runnable: true });
}

/** A command that only holds others. */
export function group(
  spec: Omit<CommandSpec, "effect"> & Required<Pick<CommandSpec, "subcommands">>,
): Command {
  return new Command({ ...spec, runnable: false });
}

/** A factory from a module's default export: `lazy(() => import("./sessions/mod.ts"))`. */
export function lazy(load: () => Promise<{ default: CommandFactory }>): CommandFactory {
  return async (cli) => (await load()).default(cli);
}

/** Adds flags that are data, which the chain's types cannot follow. */
export function withOptions<Chain extends AnyCommand>(
  chain: Chain,
  options: readonly AnyOption[],
): Chain {
  chain.options.push(...options);
  return chain;
}

/** A command at its place in the tree. */
export class CommandNode {
  readonly command: AnyCommand;
  readonly spec: AnyCommand["spec"];
  /** The words that lead here, starting with `ork`. */
  readonly path: readonly string[];
  readonly aliases: readonly string[];
  readonly #cli: Cli;

  private constructor(cli: Cli, built: AnyCommand, path: string[], aliases: string[]) {
    const { spec } = built;
    if (spec.effect === "destroys" && !built.options.some(({ long }) => long === "--yes")) {
      withOptions(built, [yesOption()]);
    }
    this.command = spec.prints ? withOptions(built, outputOptions(spec.prints)) : built;
    this.spec = spec;
    this.path = path;
    this.aliases = aliases;
    this.#cli = cli;
  }

  static async root(cli: Cli, factory: CommandFactory): Promise<CommandNode> {
    return new CommandNode(cli, await factory(cli), ["ork"], []);
  }

  get name(): string {
    return this.path.at(-1) ?? "";
  }

  /** The subcommands' names, without aliases and without loading them. */
  get childNames(): string[] {
    return this.#entries().map(({ name }) => name);
  }

  async child(word: string): Promise<CommandNode | undefined> {
    const entry = this.#entries().find(({ name, aliases }) =>
      name === word || aliases.includes(word)
    );
    return entry && await this.#build(entry);
  }

  /** Every subcommand, hidden ones included. */
  children(): Promise<CommandNode[]> {
    return Promise.all(this.#entries().map((entry) => this.#build(entry)));
  }

  async visibleChildren(): Promise<CommandNode[]> {
    return (await this.children()).filter(({ spec }) => !spec.hidden);
  }

  /** The subcommands that a shell offers. */
  async offeredChildren(): Promise<Candidate[]> {
    return (await this.visibleChildren())
      .map(({ name, spec }) => ({ value: name, description: spec.summary }));
  }

  /** This command and all below it, parents first. */
  async *walk(): AsyncGenerator<CommandNode> {
    yield this;
    for (const child of await this.children()) yield* child.walk();
  }

  #entries(): Entry[] {
    return Object.entries(this.spec.subcommands ?? {}).map(([key, factory]) => {
      const [name = key, ...aliases] = key.split("|");
      return { name, aliases, factory };
    });
  }

  async #build({ name, aliases, factory }: Entry): Promise<CommandNode> {
    return new CommandNode(this.#cli, await factory(this.#cli), [...this.path, name], aliases);
  }
}

interface Entry {
  name: string;
  aliases: string[];
  factory: CommandFactory;
}
