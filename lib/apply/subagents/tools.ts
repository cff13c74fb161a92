// What Claude Code's tools become. Where the engine cannot express a limit, the agent gets less.
import { quote } from "../../base/errors.ts";
import { asArray, asObject, asString, type Json, type JsonObject } from "../../base/json.ts";
import { listWords } from "../../base/text.ts";
import type { Finding } from "../kinds/kind.ts";
import { ASK, TOOLSET } from "../kinds/toolsets.ts";
import { resembles } from "../../base/typos.ts";

const COUNTERPARTS = new Map([
  ["Read", "read"],
  ["Write", "write"],
  ["Edit", "edit"],
  ["MultiEdit", "edit"],
  ["Glob", "glob"],
  ["Grep", "grep"],
  ["LS", "list"],
  ["Bash", "bash"],
  ["WebFetch", "web_fetch"],
  ["WebSearch", "web_search"],
]);

/** What stands for "every tool". The default harness has no web tools. */
const USUAL_TOOLS = ["Read", "Write", "Edit", "Glob", "Grep", "Bash"];
const EVERY_TOOL = /^(\*|all( tools)?)$/i;

export interface ConvertedTools {
  /** The `tools` of an Agent manifest. */
  tools: Json[];
  notes: string[];
  findings: Finding[];
}

export function convertTools(fields: JsonObject): ConvertedTools {
  // Claude Code has `allowed-tools` only for skills, but whoever wrote it here meant a limit.
  const given = "tools" in fields ? fields.tools : fields.allowedTools;
  const listed = given === undefined ? ["*"] : entriesIn(given);
  const hasAll = listed.some((entry) => EVERY_TOOL.test(entry));
  const entries = new Set(listed.flatMap((entry) => EVERY_TOOL.test(entry) ? USUAL_TOOLS : entry));
  const denied = entriesIn(fields.disallowedTools).flatMap(wordsOf);
  const isPlanMode = fields.permissionMode === "plan";
  // A denial with a pattern, such as `Bash(rm:*)`, takes the whole tool away.
  const removed = new Set([
    ...denied.flatMap((entry) => EVERY_TOOL.test(entry) ? [...COUNTERPARTS.keys()] : entry),
    ...isPlanMode ? ["Write", "Edit"] : [],
  ].map(counterpartOf));

  const configs: Record<string, JsonObject> = {};
  const unlimited = new Set(
    [...entries].filter((entry) => !entry.includes("(")).map(counterpartOf),
  );
  const outcomes = [...entries].map((entry) => {
    const tool = counterpartOf(entry);
    if (!tool) return { entry, outcome: "no counterpart" };
    if (removed.has(tool)) return { entry, outcome: "disallowed" };
    const asks = !unlimited.has(tool) || isHooked(tool, fields.hooks) ||
      (isPlanMode && tool === "bash");
    configs[tool] = { enabled: true, ...asks && { permission_policy: { type: ASK } } };
    return {
      entry,
      outcome: "granted",
      shown: `${entry} -> ${tool}${asks ? " (asks first)" : ""}`,
    };
  });
  const having = (wanted: string): string[] =>
    outcomes.filter(({ outcome }) => outcome === wanted)
      .map(({ entry, shown }) => shown ?? quote(entry));
  const note = (outcome: string, text: string): string[] =>
    having(outcome).length > 0 ? [`${text}: ${listWords(having(outcome), "and")}`] : [];
  const granted = having("granted").join(", ") || "none";
  return {
    tools: Object.keys(configs).length > 0
      ? [{ type: TOOLSET, default_config: { enabled: false }, configs }]
      : [],
    notes: [
      `${hasAll ? "the file does not limit its tools, so it gets" : "tools"}: ${granted}`,
      ...note("disallowed", "left out, as the file disallows them"),
      ...note("no counterpart", "left out, as the engine has no such tools"),
    ],
    findings: [...wrongShapes(fields), ...denied.flatMap(typoInDenial)],
  };
}

/** `Bash` for `Bash(git log:*)`. */
function nameIn(entry: string): string {
  return /^[^\s(]*/.exec(entry)?.[0] ?? "";
}

function counterpartOf(entry: string): string | undefined {
  const [, name] = /^(\w+)\s*(\(.*\))?$/s.exec(entry) ?? [];
  return [...COUNTERPARTS].find(([known]) => known.toLowerCase() === name?.toLowerCase())?.[1];
}

/** The entries of a list or of a text. Commas separate them, and so do spaces between tool names. */
function entriesIn(value: Json | undefined): string[] {
  const text = Array.isArray(value) ? value.join(",") : asString(value) ?? "";
  return splitOutsideBrackets(text, /[,\n]/).flatMap((entry) => {
    const words = wordsOf(entry);
    // Prose such as "anything but Write" names no tool.
    const isList = words.every((word) =>
      /^([A-Z][a-z]|LS$|mcp__)/.test(word) || counterpartOf(word)
    );
    return isList && !EVERY_TOOL.test(entry) ? words : [entry];
  });
}

function wordsOf(entry: string): string[] {
  return splitOutsideBrackets(entry.replace(/\s+/g, " ").replaceAll(" (", "("), / /);
}

function splitOutsideBrackets(text: string, separator: RegExp): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth = Math.max(0, depth + Number(character === "(") - Number(character === ")"));
    if (depth === 0 && separator.test(character)) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter((part) => part !== "");
}

/** Whether a `PreToolUse` hook, which the engine cannot run, might have blocked a call. */
function isHooked(tool: string, hooks: Json | undefined): boolean {
  const { PreToolUse: groups } = asObject(hooks);
  return (groups ? asArray(Array.isArray(groups) ? groups : [groups]) : []).some((group) => {
    const matcher = asString(asObject(group).matcher) ?? "";
    return !/^[\w|]+$/.test(matcher) || matcher.split("|").map(counterpartOf).includes(tool);
  });
}

function wrongShapes(fields: JsonObject): Finding[] {
  return ["tools", "allowedTools", "disallowedTools"]
    .filter((field) => [fields[field] ?? ""].flat().some((entry) => typeof entry !== "string"))
    .map((field) => ({ path: [field], message: "must be tool names, in a list or with commas" }));
}

/** A misspelt denial would leave the tool allowed. */
function typoInDenial(entry: string): Finding[] {
  const meant = [...COUNTERPARTS.keys()].find((name) => resembles(nameIn(entry), name));
  if (!meant || counterpartOf(entry)) return [];
  const message = `${quote(entry)} is no tool. Did you mean ${quote(meant)}?`;
  return [{ path: ["disallowedTools"], message }];
}
