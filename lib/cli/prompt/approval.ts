// The questions about a tool call that a run has paused on.
import type { Answer, ToolCall } from "../../runs/mod.ts";
import type { Option, Prompter } from "../../system/context.ts";

/** `always` allows the call and every later one of its tool. `undefined` leaves it unanswered. */
export type Verdict = Answer | "always" | undefined;

type Reply = "yes" | "again" | "always" | "no" | "reason" | "type" | "leave";

const option = (word: Reply, label: string): Option<Reply> => ({ value: word, word, label });

function optionsFor({ name, needs, hold }: ToolCall, onlyThisCall: boolean): Option<Reply>[] {
  const refusals = [option("no", "No"), option("reason", "No, and give a reason")];
  if (needs === "result" && hold !== "unapproved") {
    return [
      ...hold ? [option("again", "Run it again")] : [],
      option("type", "Type its result"),
      ...refusals,
      option("leave", "Leave it to another program"),
    ];
  }
  return [
    option("yes", "Yes"),
    ...name && !onlyThisCall
      ? [option("always", `Yes, and allow ${name} for the rest of this run`)]
      : [],
    ...refusals,
  ];
}

/** The caller has shown the call. */
export async function askAbout(
  call: ToolCall,
  { prompts, signal, onlyThisCall = false }: {
    prompts: Prompter;
    signal: AbortSignal;
    onlyThisCall?: boolean;
  },
): Promise<Verdict> {
  const name = call.name ?? "this tool call";
  const message = call.needs === "approval" ? `Allow ${name}?` : {
    unapproved: `Allow ${name} on this machine?`,
    stopped: `Answer ${name}? It was stopped midway, and its outcome is unknown.`,
    untracked: `Answer ${name}? With no state folder, ork cannot tell whether it has run.`,
    none: `Answer ${name}? It has no handler.`,
  }[call.hold ?? "none"];
  switch (await prompts.choose({ message, options: optionsFor(call, onlyThisCall), signal })) {
    case "yes":
    case "again":
      return { decision: "allow" };
    case "always":
      return "always";
    case "no":
      return { decision: "deny" };
    case "reason": {
      const reason = await prompts.text({ message: "What should the agent do instead?", signal });
      return { decision: "deny", reason: reason.trim() || undefined };
    }
    case "type":
      return {
        result: await prompts.text({ message: `Result of ${name}:`, signal }),
        isError: false,
      };
    case "leave":
      return undefined;
  }
}
