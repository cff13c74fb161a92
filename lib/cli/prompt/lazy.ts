import type { Context, Prompter } from "../../system/context.ts";

/** The terminal's prompter, loaded at the first question, since most commands ask none. */
export function lazyPrompter(context: () => Context): Prompter {
  let prompter: Promise<Prompter> | undefined;
  const load = (): Promise<Prompter> =>
    prompter ??= import("./prompts.ts").then(({ terminalPrompter }) => terminalPrompter(context()));
  return {
    pick: async (question) => (await load()).pick(question),
    choose: async (question) => (await load()).choose(question),
    confirm: async (question) => (await load()).confirm(question),
    text: async (question) => (await load()).text(question),
    secret: async (question) => (await load()).secret(question),
    compose: async (question) => (await load()).compose(question),
    fullScreen: async (view) => (await load()).fullScreen(view),
    keepTyping: async (listener) => (await load()).keepTyping(listener),
  };
}
