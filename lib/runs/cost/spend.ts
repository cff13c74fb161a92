// The tokens and cost of a run. The session's totals are the truth: the log leaves out delegates,
// and any turn that crashed.
import { within } from "../../system/clock.ts";
import { cached, type RunContext } from "../context.ts";
import type { RunEvent } from "../log/events.ts";
import type { RunSession } from "../log/session.ts";
import { addCosts, type PricedModel, PriceList } from "./prices.ts";
import { addUsage, NO_USAGE, totalTokens, type Usage, usageOf } from "./usage.ts";

/** Either is `undefined` when it is unknown. A server that counts no tokens reports zeros. */
export interface Spend {
  usage: Usage | undefined;
  /** An estimate, in US dollars. */
  costUsd: number | undefined;
}

export const UNKNOWN_SPEND: Spend = { usage: undefined, costUsd: undefined };

/** How long a result waits for its figures. */
export const FIGURES_LIMIT_MS = 3000;

/** `undefined` if the prices cannot be had now. The next call asks again. */
export function loadPrices(context: RunContext): Promise<PriceList | undefined> {
  const loading = cached(context, "prices", ({ api }) => PriceList.load(api));
  return within(context.clock, FIGURES_LIMIT_MS, loading.catch(() => undefined));
}

/** Of all the session's turns so far. */
export async function spendOf(context: RunContext, { agent, usage }: RunSession): Promise<Spend> {
  if (totalTokens(usageOf(usage)) === 0) return UNKNOWN_SPEND;
  const costUsd = (await loadPrices(context))?.costOf(agent.model, usage);
  return { usage: usageOf(usage), costUsd };
}

/** Divides a run's spend among its turns, so that the turns add up to the total. */
export class TurnAccounts {
  /** Of the turns since `startMessage`. */
  sinceMessage = UNKNOWN_SPEND;
  readonly #context: RunContext;
  readonly #model: PricedModel;
  /** Of the turns that have ended. */
  #accounted: Usage;

  /** `before` is what the session had used before the first turn that is shown. */
  constructor(context: RunContext, { model, before }: { model: PricedModel; before: Usage }) {
    this.#context = context;
    this.#model = model;
    this.#accounted = before;
  }

  startMessage(): void {
    this.sinceMessage = UNKNOWN_SPEND;
  }

  /** Gives the end of each turn among these events the cost of the tokens that it logged. */
  async price(events: readonly RunEvent[]): Promise<void> {
    const ends = events.filter((event) => event.type === "turn_end");
    const prices = ends.length > 0 ? await loadPrices(this.#context) : undefined;
    for (const end of ends) {
      end.costUsd = this.#add(end.usage, prices?.costOfUsage(this.#model, end.usage));
    }
  }

  /**
   * Gives the run's total and the cost of its last turn, which logged `logged`. If `isAlone`, no
   * unseen turn has used the session, so all that earlier turns do not explain is this turn's.
   */
  async close(
    session: RunSession | undefined,
    { logged, isAlone }: { logged: Usage; isAlone: boolean },
  ): Promise<{ total: Spend; turnCostUsd: number | undefined }> {
    const prices = await loadPrices(this.#context);
    const before = this.#accounted;
    const fromLog = addUsage(before, logged);
    const counted = session ? usageOf(session.usage) : NO_USAGE;
    // The session is gone, or its totals trail the log.
    const usesLog = totalTokens(counted) < totalTokens(fromLog);
    const usage = usesLog ? fromLog : counted;
    if (totalTokens(usage) === 0) return { total: UNKNOWN_SPEND, turnCostUsd: undefined };
    const costUsd = session && !usesLog
      ? prices?.costOf(this.#model, session.usage)
      : prices?.costOfUsage(this.#model, usage);
    const turn = isAlone ? addUsage(usage, before, -1) : logged;
    const isOnlyTurn = totalTokens(turn) === totalTokens(usage);
    const turnCostUsd = this.#add(
      turn,
      isOnlyTurn ? costUsd : prices?.costOfUsage(this.#model, turn),
    );
    this.#accounted = usage;
    return { total: { usage, costUsd }, turnCostUsd };
  }

  #add(usage: Usage, costUsd: number | undefined): number | undefined {
    if (totalTokens(usage) === 0) return undefined;
    const earlier = this.sinceMessage.usage ? this.sinceMessage : { usage: NO_USAGE, costUsd: 0 };
    this.#accounted = addUsage(this.#accounted, usage);
    this.sinceMessage = {
      usage: addUsage(earlier.usage ?? NO_USAGE, usage),
      costUsd: costUsd === undefined || earlier.costUsd === undefined
        ? undefined
        : addCosts(earlier.costUsd, costUsd),
    };
    return costUsd;
  }
}
