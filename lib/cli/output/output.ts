import { mergePages } from "../../api/paging.ts";
import { OrkError, UsageError } from "../../base/errors.ts";
import { asObject, asString, asText, isObject, type Json } from "../../base/json.ts";
import { escapeUnsafe, safeLine, safeText } from "../../base/text.ts";
import type { Context } from "../../system/context.ts";
import type { Messages } from "./messages.ts";
import type { Format, OutputFlags } from "./formats.ts";
import { plainCells, renderPlain } from "./plain.ts";
import type { JsonFilter } from "./query.ts";
import { type Style, styleFor } from "./style.ts";
import {
  type Block,
  layoutOf,
  type ReplyView,
  rowsOf,
  tableOf,
  valueIn,
  type View,
} from "./view.ts";

/** Everything that goes to stdout. */
export class Output {
  readonly #context: Context;
  readonly #messages: Messages;
  /** The time from which a table counts ages. It can be set to the server's. */
  now: () => number;
  #format: Format = "text";
  #filter: JsonFilter | undefined;

  constructor(context: Context, messages: Messages) {
    this.#context = context;
    this.#messages = messages;
    this.now = () => context.clock.now();
  }

  /** What the user asked for. `--json` and `--query` both make it `json`. */
  get format(): Format {
    return this.#format;
  }

  get style(): Style {
    return styleFor(this.#context, this.#context.stdout);
  }

  /** Whether a person is reading a layout, so that advice on stderr is welcome. */
  get forPeople(): boolean {
    return this.#context.stdout.isTerminal && (this.#format === "text" || this.#format === "table");
  }

  async configure({ output, json, query }: OutputFlags): Promise<void> {
    const chosen = output || "text";
    if (json && chosen !== "text" && chosen !== "json") {
      throw new UsageError(`--json and --output ${chosen} cannot be used together`);
    }
    if (query !== undefined && ["table", "id", "csv", "markdown", "case"].includes(chosen)) {
      throw new UsageError(`--query filters JSON, so it cannot be used with --output ${chosen}`);
    }
    this.#format = chosen === "text" && (json || query !== undefined) ? "json" : chosen;
    if (query !== undefined) this.#filter = (await import("./query.ts")).compileQuery(query);
  }

  /** Writes exactly what it is given. The caller has made any foreign text safe. */
  write(content: string | Uint8Array): Promise<void> {
    return this.#context.stdout.write(content);
  }

  /** One sentence, such as the confirmation of a command that returns no data. */
  line(text: string): Promise<void> {
    return this.write(`${safeLine(text)}\n`);
  }

  /** Text that a pipe gets untouched and a terminal gets safe, followed by a newline. */
  verbatim(text: string): Promise<void> {
    return this.write(`${this.#verbatim(text)}\n`);
  }

  /** Prints a server's reply, or rows of ork's own, in the chosen format. */
  print<Row>(reply: Json, view: ReplyView<Row>): Promise<void>;
  print<Row extends Json>(
    rows: NoInfer<Row | Row[] | { data: Row[] }>,
    view: View<Row>,
  ): Promise<void>;
  print(value: Json, view?: View): Promise<void>;
  print<Row>(reply: Json, view: View<Row> = {}): Promise<void> {
    return this.#print(reply, view);
  }

  async #print<Row>(reply: Json, view: View<Row>): Promise<void> {
    switch (this.#format) {
      case "json":
        return await this.write(this.#json(reply, 2));
      case "yaml": {
        const { formatYaml } = await import("../../base/yaml.ts");
        return await this.write(formatYaml(this.#filter ? this.#filter(reply) : reply));
      }
      case "ndjson":
        return await this.jsonLines(rowsOf(reply, view));
      case "id":
        return await this.#lines(rowsOf(reply, view).map((row) => idOf(row, view)));
      case "table":
        return await this.#layout([{ table: tableOf(reply, view) }], view);
      case "csv": {
        const { formatCsv } = await import("../../base/csv.ts");
        return await this.write(formatCsv(plainCells(tableOf(reply, view))));
      }
      case "text":
        return this.#context.stdout.isTerminal || view.piped === "layout"
          ? await this.#layout(layoutOf(reply, view), view)
          : await this.write(this.#json(reply, 2));
    }
  }

  /** Prints the reply to a create. Under `-o id`, one that holds no id is an error. */
  async printCreated<Row>(reply: Json, view: View<Row>): Promise<void> {
    const rows = rowsOf(reply, view);
    if (this.#format === "id" && (rows.length === 0 || !rows.every(isObject))) throw noIdError();
    await this.#print(reply, view);
  }

  /** Prints a whole list: row by row where the format allows, else as one document. */
  async printPages<Row>(pages: AsyncIterable<Json>, view: View<Row>): Promise<void> {
    if (this.#format !== "ndjson" && this.#format !== "id") {
      return await this.#print(await mergePages(pages), view);
    }
    for await (const page of pages) await this.#print(page, view);
  }

  /** One compact line per value, each through `--query`, in one write. */
  async jsonLines(values: readonly Json[]): Promise<void> {
    if (values.length > 0) await this.write(values.map((value) => this.#json(value)).join(""));
  }

  async #draw(blocks: readonly Block[]): Promise<void> {
    const { stdout } = this.#context;
    if (!stdout.isTerminal) return await this.#lines(renderPlain(blocks));
    const { renderTerminal } = await import("./terminal.ts");
    const screen = { width: stdout.columns(), style: this.style, now: this.now() };
    await this.#lines(renderTerminal(blocks, screen));
  }

  async #layout(blocks: readonly Block[], { empty }: Pick<View, "empty">): Promise<void> {
    const nothing = blocks.every((block) => "table" in block && block.table.rows.length === 0);
    if (nothing && empty && this.#context.stdout.isTerminal) await this.#messages.note(empty);
    else await this.#draw(blocks);
  }

  async #lines(lines: readonly string[]): Promise<void> {
    if (lines.length > 0) await this.write(`${lines.join("\n")}\n`);
  }

  #json(value: Json, indent?: number): string {
    const result = this.#filter ? this.#filter(value) : value;
    if (this.#filter && typeof result === "string") return `${this.#verbatim(result)}\n`;
    return `${escapeUnsafe(JSON.stringify(result, null, indent))}\n`;
  }

  #verbatim(text: string): string {
    return this.#context.stdout.isTerminal ? safeText(text) : text;
  }
}

function idOf<Row>(row: Json, { id: cell, read }: View<Row>): string {
  const value = cell ? valueIn(row, cell, read) : asString(row) ?? asObject(row).id;
  const isScalar = !isObject(value) && !Array.isArray(value) && typeof value !== "boolean";
  const id = safeLine(asText(value));
  if (!isScalar || id.trim() === "") throw noIdError();
  return id;
}

function noIdError(): OrkError {
  return new OrkError("the request succeeded, but its reply has no id for -o id to print", {
    hints: ["-o json shows the reply."],
  });
}
