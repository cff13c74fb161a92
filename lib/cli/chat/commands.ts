// The commands of a chat: telling them from messages, and completing them.
import { resolve } from "node:path";
import { nearMatches } from "../../base/near_matches.ts";
import type { Completion } from "../../system/context.ts";
import { readLine } from "../parse/completion/line.ts";

export const COMMANDS = {
  "/help": { argument: "", summary: "List the commands and keys" },
  "/file": { argument: "PATH", summary: "Attach a file to the next message" },
  "/diff": { argument: "", summary: "Show what the agent has changed in your code" },
  "/apply": { argument: "[--merge]", summary: "Merge those changes into your folder" },
  "/download": { argument: "[DIR]", summary: "Save the files that the agent has made" },
  "/cost": { argument: "", summary: "Show this run's tokens and cost" },
  "/new": { argument: "", summary: "Start a new run with the same agent" },
  "/exit": { argument: "", summary: "Leave" },
} as const;

export type CommandName = keyof typeof COMMANDS;

export const KEYS = {
  "Enter": "Send",
  "Alt-Enter": "Start a new line, as \\ before Enter does",
  "Up, Down": "Move between lines, then through earlier messages",
  "Ctrl-R": "Find an earlier message that holds what is typed",
  "Ctrl-G": "Write the message in $EDITOR",
  "Tab": "Complete a command or a path",
  "Ctrl-C": "Interrupt a turn, clear the message, or leave",
} as const;

const isCommand = (word: string): word is CommandName => Object.hasOwn(COMMANDS, word);

export type Entry =
  | { type: "message" }
  | { type: "command"; name: CommandName; argument: string }
  | { type: "slip"; meant: string[] };

/** Only a command's exact name makes a command, so `/etc/hosts is wrong` is a message. */
export function readEntry(text: string): Entry {
  const [, word = "", argument = ""] = /^(\/[a-z]+)(?: +(.*))?$/i.exec(text.trimEnd()) ?? [];
  if (isCommand(word) && (COMMANDS[word].argument || !argument)) {
    return { type: "command", name: word, argument };
  }
  // Sending a mistyped command would cost a turn, as would two that were typed during a turn.
  const lines = text.trimEnd().split("\n");
  if (lines.length > 1 && lines.every((line) => readEntry(line).type === "command")) {
    return { type: "slip", meant: lines };
  }
  const meant = word && !argument ? nearMatches(word, Object.keys(COMMANDS)) : [];
  return meant.length > 0 ? { type: "slip", meant } : { type: "message" };
}

/** The ways to read a path: as it stands, and as a terminal quotes a file that is dropped on it. */
export function spellingsOf(argument: string): string[] {
  const { words } = readLine(argument);
  return words.length === 1 ? [argument, ...words] : [argument];
}

export interface Places {
  cwd: string;
  home: string | undefined;
}

export function completionsOf(text: string, places: Places): Completion[] {
  const [, command, path] = /^(\/file|\/download) +(.*)$/.exec(text) ?? [];
  if (path !== undefined) {
    return pathsStarting(path, places)
      .filter((found) => command === "/file" || found.label.endsWith("/"))
      .map((found) => ({ ...found, text: `${command} ${found.text}` }));
  }
  return Object.entries(COMMANDS).filter(([name]) => text !== "" && name.startsWith(text))
    .map(([name, { argument, summary }]) => ({
      text: argument ? `${name} ` : name,
      label: `${name} ${argument}`.trim(),
      detail: summary,
    }));
}

function pathsStarting(path: string, { cwd, home }: Places): Completion[] {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const start = path.slice(folder.length);
  try {
    const directory = resolve(cwd, home ? folder.replace(/^~(?=\/)/, () => home) : folder);
    return Array.from(Deno.readDirSync(directory))
      .filter(({ name }) => name.startsWith(start) && (start !== "" || !name.startsWith(".")))
      .map(({ name, isDirectory }) => isDirectory ? `${name}/` : name).sort()
      .map((label) => ({ text: folder + label, label }));
  } catch {
    // What cannot be listed has no completions. The command itself says what is wrong.
    return [];
  }
}
