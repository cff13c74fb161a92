// `--approve` and `--deny`: patterns for the names of tools.
import { METADATA_LIMITS } from "../../api/metadata.ts";
import { BUILT_IN_SERVER, type ToolCall } from "./calls.ts";

export type NamedTool = Pick<ToolCall, "name" | "server">;

/** A name in any letter case, in which `*` stands for any text and `?` for one character. */
export class ToolPattern {
  readonly text: string;
  readonly #expression: RegExp;

  constructor(text: string) {
    this.text = text;
    this.#expression = globExpression(text);
  }

  /** Whether it is the tool's name, as a transcript shows it or as the engine does. */
  names({ name, server }: NamedTool): boolean {
    if (name === undefined) return /^\*+$/.test(this.text);
    // A tool of a server on this machine is a custom tool, known only by the `__` in its name.
    const engineNames = [
      ...name.includes("__") ? [`mcp__${name}`] : [],
      ...server ? [] : [`mcp__${BUILT_IN_SERVER}__${name}`],
    ];
    // `m*` is not meant for every tool.
    return [name, .../^mcp__/i.test(this.text) ? engineNames : []]
      .some((text) => this.#expression.test(text));
  }

  /** `names`, or the name of an MCP server's tool without its server. */
  covers(tool: NamedTool): boolean {
    const { name = "", server } = tool;
    const ends = server === undefined
      ? Array.from(name.matchAll(/(?=__)/g), ({ index }) => index)
      : [server.length];
    return this.names(tool) ||
      (name !== "" && ends.some((end) => this.#expression.test(name.slice(end + 2))));
  }

  /** Whether it covers every tool of an MCP server. */
  coversAllOf(server: string): boolean {
    return this.text.endsWith("*") && this.covers({ name: `${server}__`, server });
  }

  /** Whether it could cover a tool of an MCP server, whose names only that server knows. */
  mayCoverSomeOf(server: string): boolean {
    if (!this.text.includes("__")) return true;
    const prefix = `${server}__`;
    const [head = ""] = this.text.replace(/^mcp__/i, "").split("*");
    const shared = this.text.includes("*") ? Math.min(head.length, prefix.length) : prefix.length;
    return globExpression(head.slice(0, shared)).test(prefix.slice(0, shared));
  }
}

function globExpression(glob: string): RegExp {
  const source = glob.replace(/\*+|./gs, (part) => {
    if (part.startsWith("*")) return ".*";
    // A character that a custom tool's name cannot hold stands there as an underscore.
    return part === "?" ? "." : part.replace(/[^\w-]/, "[\\$&_]");
  });
  return new RegExp(`^${source}$`, "is");
}

/** No tool's name holds a comma or a space, so either separates patterns. */
export function toolPatterns(texts: readonly string[] = []): ToolPattern[] {
  return [...new Set(texts.flatMap((text) => text.split(/[\s,]+/)))].filter(Boolean)
    .map((text) => new ToolPattern(text));
}

export function isDenied(deny: readonly ToolPattern[], tool: NamedTool): boolean {
  return deny.some((pattern) => pattern.covers(tool));
}

/** Whether the denials leave only a refusal. `hasHandler` says that a custom tool would run here. */
export function mustRefuse(
  deny: readonly ToolPattern[],
  call: ToolCall,
  { hasHandler }: { hasHandler: boolean },
): boolean {
  // Scripts that deny '*' answer custom tools themselves, after the exit that says that one waits.
  const spares = ({ text }: ToolPattern): boolean =>
    call.needs === "result" && !hasHandler && text === "*";
  return isDenied(deny.filter((pattern) => !spares(pattern)), call);
}

/** Whether a call might be denied, since the log never carried its name. No rule may approve it. */
export function mayBeDenied(deny: readonly ToolPattern[], { name }: ToolCall): boolean {
  return name === undefined && deny.length > 0;
}

/** Holds a run's denials in its metadata. Further keys start with it. */
const DENIALS_KEY = "ork_deny";

type Metadata = Readonly<Record<string, string>>;

export function denialsOf({ metadata }: { metadata: Metadata }): ToolPattern[] {
  return toolPatterns(
    Object.entries(metadata).flatMap(([key, value]) => key.startsWith(DENIALS_KEY) ? value : []),
  );
}

/**
 * The metadata that stores these denials. On a run that exists each addition gets a key of its own,
 * so that two commands cannot overwrite each other's.
 */
export function denialMetadata(
  deny: readonly ToolPattern[],
  { isNewRun }: { isNewRun: boolean },
): Metadata {
  const line = deny.map(({ text }) => text).join(" ");
  const values =
    line.match(new RegExp(`\\S(.{0,${METADATA_LIMITS.value - 1}}(?= |$)|\\S*)`, "g")) ?? [];
  return Object.fromEntries(values.map((value, index) => [
    isNewRun && index === 0 ? DENIALS_KEY : `${DENIALS_KEY}_${crypto.randomUUID().slice(0, 8)}`,
    value,
  ]));
}
