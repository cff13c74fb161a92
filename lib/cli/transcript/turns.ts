import type { RunEvent } from "../../runs/mod.ts";

/** A run's events by turn. A message that was queued during a turn starts the next one. */
export function turnsOf(events: readonly RunEvent[]): RunEvent[][] {
  const turns: RunEvent[][] = [];
  let current = 0;
  for (const event of events) {
    if (event.type === "user_message" || event.type === "outcome_defined") turns.push([event]);
    else if (turns.length === 0) turns.push([event]);
    else turns[Math.min(current, turns.length - 1)]?.push(event);
    if (event.type === "turn_end") current = Math.min(current + 1, turns.length);
  }
  return turns;
}

export function hasEnded(turn: readonly RunEvent[]): boolean {
  return turn.some(({ type }) => type === "turn_end");
}
