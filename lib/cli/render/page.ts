// A run's events as Markdown, to paste into an issue.
import { asText } from "../../base/json.ts";
import { countOf, safeLine, safeText, shorten } from "../../base/text.ts";
import { recordOf, type RunEvent, type ToolCall } from "../../runs/mod.ts";
import { closingFence } from "./fence.ts";
import { type MemberEvent, memberName, Members } from "./members.ts";
import { callTitle, toolForm } from "./tool_form.ts";

/** How many lines of a result are kept at each end, and how many characters of a line. */
const KEPT = { lines: 20, characters: 500 };
const LONGEST_TITLE = 60;

export interface Page {
  title: string;
  facts: readonly (readonly [label: string, value: string])[];
  agent: string;
  events: readonly RunEvent[];
  /** Whether long results are kept whole. */
  full: boolean;
}

/** Text that must not be read as markup, on one line. */
function literal(text: string): string {
  // Inside a word, as in an id, an underscore is never markup.
  return safeLine(text).replace(/[\\`*[\]<>&|~#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}

function backticks(text: string, fewest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  return "`".repeat(Math.max(fewest, longest + 1));
}

function code(text: string): string {
  const mark = backticks(text, 1);
  const pad = mark.length > 1 ? " " : "";
  return `${mark}${pad}${safeLine(text)}${pad}${mark}`;
}

function fenced(text: string, language = "text"): string {
  const safe = safeText(text);
  const mark = backticks(safe, 3);
  return `${mark}${language}\n${safe}\n${mark}`;
}

function quoted(text: string): string {
  return text.replace(/^/gm, "> ").replace(/^> $/gm, ">");
}

/** Markdown as its author wrote it. A block of code that was left open would swallow the rest. */
function prose(text: string): string {
  const safe = safeText(text).trim();
  return [safe, closingFence(safe)].filter(Boolean).join("\n");
}

function shortened(text: string): string {
  const lines = text.split("\n").map((line) => {
    const hidden = line.length - 2 * KEPT.characters;
    if (hidden < KEPT.characters) return line;
    const [start, end] = [line.slice(0, KEPT.characters), line.slice(-KEPT.characters)];
    return `${start} ... ${hidden} characters hidden ... ${end}`.toWellFormed();
  });
  const hidden = lines.length - 2 * KEPT.lines;
  if (hidden > 1) lines.splice(KEPT.lines, hidden, `... ${countOf(hidden, "line")} hidden`);
  return lines.join("\n");
}

function callBlocks(call: ToolCall): string[] {
  const { name, command, subject, diff, rest } = toolForm(call);
  return [
    command === undefined
      ? [`**${literal(name)}**`, subject && code(subject)].filter(Boolean).join(" ")
      : fenced(`$ ${command.replaceAll("\n", "\n> ")}`, "console"),
    rest.length > 0 ? fenced(JSON.stringify(Object.fromEntries(rest), null, 2), "json") : [],
    diff ? fenced(diff.map(({ sign, text }) => sign + text).join("\n"), "diff") : [],
  ].flat();
}

function blocksOf(event: RunEvent | MemberEvent, full: boolean): string[] {
  switch (event.type) {
    case "user_message":
    case "message":
    case "said":
      return [prose(event.text)];
    case "asked":
      return [quoted(prose(event.text))];
    case "finished":
      return event.problem === undefined ? [] : [`**Failed:** ${literal(event.problem)}`];
    case "tool_call":
      return callBlocks(event.call);
    case "tool_result": {
      const text = asText(event.output).trimEnd() || "(no output)";
      const title = event.call ? shorten(callTitle(event.call), LONGEST_TITLE) : "a tool";
      const label = `${event.isError ? "Error" : "Result"} of ${title}`;
      const summary = safeLine(label).replace(/[<&]/g, (found) => `&#${found.charCodeAt(0)};`);
      const opening = `<details${event.isError ? " open" : ""}><summary>${summary}</summary>`;
      return [opening, fenced(full ? text : shortened(text)), "</details>"];
    }
    case "error":
      return [`**Error:** ${literal(event.message || "unknown")}`];
    case "turn_end":
      return event.ending.status === "ok" ? [] : [`_Turn ended: ${event.ending.status}_`];
    case "pause":
      return [];
    default: {
      const text = recordOf(event, "")?.message?.trim();
      return text ? [`_${literal(text)}_`] : [];
    }
  }
}

export function markdownPage({ title, facts, agent, events, full }: Page): string {
  const members = new Members();
  const blocks = [
    `## ${literal(title)}`,
    facts.map(([label, value]) => `- **${label}:** ${literal(value)}`).join("\n"),
  ];
  let lastHeading = "";
  for (const event of events.flatMap((event) => members.take(event))) {
    const added = blocksOf(event, full);
    if (added.length === 0) continue;
    const isUser = event.type === "user_message" || event.type === "outcome_defined";
    const heading = event.thread
      ? `#### ${literal(memberName(event.thread))}, for ${literal(agent)}`
      : `### ${isUser ? "User" : literal(agent)}`;
    if (heading !== lastHeading) blocks.push(lastHeading = heading);
    blocks.push(...added);
  }
  return `${blocks.join("\n\n")}\n`;
}
