// What a worker can know to be wrong before it takes a run.
import type { Agent } from "../../api/resources/agent.ts";
import { quote, UsageError } from "../../base/errors.ts";
import { listWords } from "../../base/text.ts";
import { fetchAgent } from "../agents.ts";
import type { RunContext } from "../context.ts";
import type { TurnSettings } from "../settings.ts";
import { canClaimCalls } from "../tools/claims.ts";
import type { Handler, Handlers } from "../tools/handlers.ts";
import { planTools, unenforceable } from "../tools/restrictions.ts";

/** The handlers of the custom tools that this agent has. */
export function handlersOf({ byName }: Handlers, { tools }: Agent): Map<string, Handler> {
  return new Map(
    [...byName].filter(([name]) =>
      tools.some((tool) => tool.type === "custom" && tool.name === name)
    ),
  );
}

/** `agent` is the one whose runs it will answer, if the filters name one. */
export async function checkWorker(
  context: RunContext,
  { deny, handlers }: TurnSettings,
  agent: Pick<Agent, "id" | "version"> | undefined,
): Promise<void> {
  if (handlers && !await canClaimCalls(handlers.state)) {
    throw new UsageError("a worker needs a state folder, so that no restart runs a call again", {
      hints: ["Set XDG_STATE_HOME to a folder that ork can write, and that outlasts a restart."],
    });
  }
  if (!agent) return;
  const stored = await fetchAgent(context, agent);
  const name = quote(stored.agent.name ?? "");
  const plan = await planTools(context, stored, { deny, stored: {}, isUnderWay: true });
  if (plan.changed || plan.roster) {
    throw unenforceable(
      `${name} would use the tool without asking, and a worker finds a run only once it has begun`,
      "Disable the tool in the agent, or make it ask.",
    );
  }
  if (!handlers) return;
  // A run that was started with its own tools may still have them.
  const usable = [...handlersOf(handlers, stored.agent)];
  const missing = [...handlers.byName].flatMap(([tool, { server }]) => {
    const isUsed = usable.some(([name, other]) => server ? other.server === server : name === tool);
    return isUsed ? [] : server ? `any tool of ${quote(server)}` : quote(tool);
  });
  if (missing.length === 0) return;
  await context.warn(
    `${name} does not declare ${listWords([...new Set(missing)], "or")}; ` +
      "`ork runs tools` prints the entries for its manifest",
  );
}
