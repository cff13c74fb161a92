// What `run` and `chat` share: from arguments and flags to a destination that can take a message.
import { checkedReference } from "../../api/names.ts";
import { UsageError } from "../../base/errors.ts";
import { checkedPrompt, type Goals } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { nonBlank } from "../parse/values.ts";
import { mayPrompt, runsFor } from "./connect.ts";
import { Destination } from "./destination.ts";
import { draftsFor } from "./drafts.ts";
import type { OpeningFlags } from "./options.ts";
import { readSetup } from "./setup.ts";
import { checkChoiceFlags, chooseByAgent, chooseBySession } from "./which_run.ts";

export interface Opening {
  destination: Destination;
  agentName: string;
  /** Unset when it has to be typed. */
  prompt: string | undefined;
  goals: Goals;
  /** Whether to hide nothing of a tool's input and output. */
  full: boolean;
  /** Removes what a draft needed. Call it when the command ends, however it ends. */
  close(): Promise<void>;
}

/**
 * Checks the local input first, and creates no session. With `rejoin` and no prompt, a turn that is
 * under way can be followed before the first message.
 */
export async function open(
  cli: Cli,
  words: readonly string[],
  { rejoin = false, ...flags }: OpeningFlags & { rejoin?: boolean },
): Promise<Opening> {
  checkChoiceFlags(flags);
  const setup = await readSetup(cli, flags);
  const [reference, ...rest] = words;
  if (flags.session === undefined && reference === undefined && !mayPrompt(cli)) {
    throw new UsageError("an agent is required", { hints: ["`ork agent list` shows them."] });
  }
  const given = flags.session === undefined
    ? undefined
    : await chooseBySession(cli, checkedReference(flags.session), words);
  const prompt = await promptFrom(cli, given?.words ?? rest);
  if (prompt === undefined && !mayPrompt(cli)) throw new UsageError("a prompt is required");

  const runs = await runsFor(cli);
  if (!given && !flags.continue) runs.prefetchEnvironment(setup.settings.environment);
  const drafts = draftsFor(cli);
  const close = (): Promise<void> => drafts.close(runs);
  try {
    const { agent, agentName, runId, ...choice } = given ??
      await chooseByAgent(cli, reference, { ...flags, drafts });
    const destination = new Destination(cli, runs, {
      ...setup,
      settings: { ...setup.settings, agent },
      title: nonBlank(flags.title),
      key: flags.key,
      rememberAs: choice.draftKey ?? agent.id,
      reload: choice.reload,
    });
    if (runId === undefined) await destination.prepare();
    else await destination.continue(runId, { rejoin: rejoin && prompt === undefined });
    return { destination, agentName, prompt, goals: setup.goals, full: flags.full ?? false, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The prompt from the arguments or stdin, or `undefined` when it has to be typed. */
async function promptFrom(cli: Cli, words: readonly string[]): Promise<string | undefined> {
  const { input, messages, context: { stdin } } = cli;
  if (words.length === 0 && stdin.isTerminal) return undefined;
  const parts: string[] = [];
  for (const word of words.length > 0 ? words : ["-"]) {
    const onInvalidBytes = (warning: string): Promise<void> => messages.warn(warning);
    parts.push(word === "-" ? await input.text("-", { onInvalidBytes }) : word);
  }
  const ifEmpty = words.length > 0
    ? []
    : ["Give the agent first, and then the prompt, or pipe the prompt in."];
  const prompt = checkedPrompt(parts.join(" "), { ifEmpty });
  if (!input.stdinIsTaken && stdin.hasInput()) {
    await messages.warn("stdin is not read; put - in the prompt where its text should go");
  }
  return prompt;
}
