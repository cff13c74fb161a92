// A real run as a case, in YAML that `--cases` reads.
import type { SessionResource } from "../../api/resources/session.ts";
import { quote } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { abridge, listWords, safeLine } from "../../base/text.ts";
import { formatYaml } from "../../base/yaml.ts";
import { type Exchange, exchangesOf, type RunHistory, WORK_FOLDER } from "../../runs/mod.ts";
import { writtenResults } from "./tool_results.ts";

export interface RecordedCase {
  /** An item of a list. It starts with a line break, in case it is appended to a file that lacks its last. */
  yaml: string;
  /** What the run was given and the case is not, if anything. */
  notCarried: string | undefined;
}

const LONGEST_COMMENT = 2000;
const MOST_NAMED = 10;

/** `undefined` if the run has no message, or one with no text. Its `expect` is blank, which an eval refuses. */
export function recordedCase(
  { id, session, status, events }: RunHistory,
): RecordedCase | undefined {
  const exchanges = exchangesOf(events);
  if (exchanges.length === 0 || exchanges.some(({ prompt }) => !prompt.trim())) return undefined;
  const notCarried = listed([
    ...session.resources.flatMap(nameOf),
    ...exchanges.flatMap(({ attachments }, index) =>
      attachments.map((type) => `the ${type} in message ${index + 1}`)
    ),
  ]);
  const { name = "its agent", version } = session.agent;
  const lines = [
    ...linesOf({ id, source: id }),
    ...comment(`A run of ${name}${version ? `@${version}` : ""}, whose status was ${status}.`),
    ...notCarried ? comment(`Not carried over: ${notCarried}`) : [],
    ...exchanges.length === 1
      ? turnLines(exchanges[0]!)
      : ["turns:", ...indented(exchanges.flatMap((exchange) => item(turnLines(exchange))))],
    ...toolResultLines(exchanges),
    "expect: # what a right answer contains, or a map of checks",
  ];
  return { yaml: `\n${item(lines).join("\n")}\n`, notCarried };
}

function nameOf(
  { type, mount_path: path, url, memory_store_id: store }: SessionResource,
): string[] {
  if (store) return [`the memory store ${store}`];
  return path?.includes(`/${WORK_FOLDER}/`) ? [] : [quote(url ?? path ?? type ?? "a mount")];
}

function listed(names: readonly string[]): string | undefined {
  const more = names.length > MOST_NAMED ? [`${names.length - MOST_NAMED} more`] : [];
  return listWords([...names.slice(0, MOST_NAMED), ...more], "and") || undefined;
}

function turnLines({ prompt, calls, answer }: Exchange): string[] {
  const tools = listed([...new Set(calls.flatMap(({ name }) => name ?? []))]);
  return [
    ...linesOf({ prompt: prompt.trim() }),
    ...tools ? comment(`Called: ${tools}`) : [],
    ...comment(answer ? `Answered: ${abridge(answer.trim(), LONGEST_COMMENT)}` : "No answer."),
  ];
}

/** A call that was left waiting gives an empty list, so that no handler of its tool runs either. */
function toolResultLines(exchanges: readonly Exchange[]): string[] {
  const custom = exchanges.flatMap(({ calls }) => calls)
    .filter(({ name, needs }) => name && needs === "result");
  const results = [...Map.groupBy(custom, ({ name }) => name)].map(([name, calls]) => [
    name,
    writtenResults(calls.flatMap(({ outcome }) => outcome ?? [])),
  ]);
  return results.length === 0 ? [] : linesOf({ tool_results: Object.fromEntries(results) });
}

function linesOf(fields: JsonObject): string[] {
  return formatYaml(fields).split("\n").slice(0, -1);
}

function comment(text: string): string[] {
  return text.toWellFormed().split(/\r\n?|\n/)
    .map((line, index) => `#${index > 0 ? "   " : " "}${safeLine(line)}`.trimEnd());
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

function item([first, ...rest]: readonly string[]): string[] {
  return [`- ${first}`, ...indented(rest)];
}
