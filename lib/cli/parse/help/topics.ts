// The pages of `ork help NAME`. Every command loads this list, so their text is elsewhere.
import type { Topic } from "../command.ts";

const pages = (): Promise<typeof import("./topic_pages.ts")> => import("./topic_pages.ts");

export const TOPICS: Readonly<Record<string, Topic>> = {
  "scripting": {
    summary: "Output formats, errors and input for scripts",
    text: async (width) => (await pages()).scripting(width),
  },
  "exit-codes": {
    summary: "What each exit code means",
    text: async (width) => (await pages()).exitCodes(width),
  },
  "environment": {
    summary: "The variables that ork reads and sets",
    text: async (width) => (await pages()).environment(width),
  },
  "skill": {
    summary: "A SKILL.md that teaches a coding agent to use ork",
    text: async () => (await pages()).skill(),
  },
};
