// The latest events of a log, by type and id. A tool's call and its result may share an id.
import type { EventType, SessionEvent } from "../../api/resources/event.ts";

export type EventKey = Pick<SessionEvent, "type" | "id">;

/** Between one and two times this many are remembered, so memory does not grow with the log. */
const GENERATION_SIZE = 1000;

// A key made of the two would have to be built and hashed for every event of a stream.
type Generation<Value> = Partial<Record<EventType, Map<string | undefined, Value>>>;

export class SeenEvents<Value> {
  /** Goes up whenever older events are forgotten. */
  generation = 0;
  #recent: Generation<Value> = {};
  #older: Generation<Value> = {};
  #count = 0;

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  get({ type, id }: EventKey): Value | undefined {
    return this.#recent[type]?.get(id) ?? this.#older[type]?.get(id);
  }

  add({ type, id }: EventKey, value: Value): void {
    if (this.#count === GENERATION_SIZE) {
      this.#older = this.#recent;
      this.#recent = {};
      this.#count = 0;
      this.generation++;
    }
    (this.#recent[type] ??= new Map()).set(id, value);
    this.#count++;
  }
}
