// The fields of one case, by name.
import { distance } from "fastest-levenshtein";
import { quote, UsageError } from "../../base/errors.ts";
import { asText, isObject, type Json } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { shellWord } from "../../base/shell.ts";
import { fieldName, NO_VALUE, type Row } from "./row.ts";

/** A value, and the same with its numbers and booleans as the text that the file has for them. */
export interface Given {
  value: Json;
  written: Json;
}

export function isBlank(field: Given | undefined): boolean {
  return asText(field?.written).trim() === "";
}

/** As a template shows it. */
export function textOf({ value, written }: Given): string {
  return typeof written === "string" ? written : asText(value);
}

/** Whether a name is one slip from `known`. Datasets are full of words that are two away. */
export function isNear(name: string, known: string): boolean {
  const [typed, wanted] = [name, known].map((text) => text.replace(/[\s_-]/g, "")) as [
    string,
    string,
  ];
  if (typed[0] !== wanted[0]) return false;
  const letters = (text: string): string => [...text].sort().join("");
  const edits = distance(typed, wanted);
  return edits <= 1 || (edits === 2 && letters(typed) === letters(wanted));
}

/** What a spreadsheet shows, and saves in CSV, for a formula that failed. */
const CELL_ERROR = /^#(N\/A|NAME\?|(CALC|DIV\/0|ERROR|NULL|NUM|REF|SPILL|VALUE)!)$/;

function checkCell(name: string, { written }: Given): void {
  if (written === NO_VALUE) {
    throw new UsageError(`${quote(name)} is a formula with no stored value`, {
      hints: ["Open the file in a spreadsheet program, and save it."],
    });
  }
  if (CELL_ERROR.test(asText(written))) {
    throw new UsageError(`${quote(name)} is the spreadsheet error ${asText(written)}`, {
      hints: ["Correct the cell. If that text is meant, keep the cases in YAML or JSON."],
    });
  }
}

/** It remembers which fields were read, so that one which was meant to be read can be reported. */
export class Fields {
  /** Whether they are the cells of a table, which holds nothing but text. */
  readonly areCells: boolean;
  readonly #byName = new Map<string, Given>();
  readonly #read = new Set<string>();
  readonly #required = new Map<string, Given>();

  constructor(
    { fields, written, isOfTable = false }: Omit<Row, "line">,
    ignored: readonly string[],
  ) {
    this.areCells = isOfTable;
    for (const [key, value = null] of Object.entries(fields)) {
      const name = fieldName(key);
      if (this.#byName.has(name)) throw new UsageError(`two fields are named ${quote(name)}`);
      if (!ignored.includes(name)) this.#byName.set(name, { value, written: written[key] ?? null });
    }
  }

  /** `name` may be a path, such as `vars.question` or `choices[0]`. */
  get(name: string): Given | undefined {
    const [first = "", ...steps] = this.#byName.has(name) ? [name] : stepsOf(name);
    this.#read.add(first);
    return steps.reduce(memberOf, this.#byName.get(first));
  }

  require(name: string): Given {
    const field = this.get(name);
    if (!field) {
      const nested = this.paths().filter((path) => path.endsWith(`.${name}`));
      throw new UsageError(`this case has no ${quote(name)}`, {
        hints: didYouMean(nested.length > 0 ? nested : nearMatches(name, this.paths())),
      });
    }
    if (this.areCells) checkCell(name, field);
    this.#required.set(name, field);
    return field;
  }

  /** By path, those that a prompt or a check has been made from. */
  required(): ReadonlyMap<string, Given> {
    return this.#required;
  }

  /** It does not count as reading the field. */
  peek(name: string): Json | undefined {
    return this.#byName.get(name)?.value;
  }

  /** The names of those that hold something and were never read. */
  unread(): string[] {
    return [...this.#byName].filter(([name, field]) => !this.#read.has(name) && !isBlank(field))
      .map(([name]) => name);
  }

  /** The names of the fields, and of their members. */
  paths(): string[] {
    return [...this.#byName].flatMap(([name, { value }]) => [
      name,
      ...isObject(value) ? Object.keys(value).map((key) => `${name}.${fieldName(key)}`) : [],
    ]);
  }
}

export function stepsOf(path: string): string[] {
  return path.replace(/\[(\d+)\]/g, ".$1").split(".");
}

function memberOf(parent: Given | undefined, step: string): Given | undefined {
  const [value, written] = [parent?.value, parent?.written].map((side) =>
    isObject(side) || Array.isArray(side)
      ? Object.entries(side).find(([key]) => fieldName(key) === step)?.[1]
      : undefined
  );
  return value === undefined ? undefined : { value, written: written ?? null };
}

/** For a field that is probably a slip for `meant`, which ork would have acted on. */
export function strayField(name: string, meant: string): UsageError {
  return new UsageError(`the field ${quote(name)} would be ignored`, {
    hints: [...didYouMean([meant]), `If it is only data, add --ignore-field ${shellWord(name)}`],
  });
}
