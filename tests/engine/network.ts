// What lies between a client and the routes: delay, a rate limit, injected faults and `Date`.
import { systemClock } from "../../lib/system/clock.ts";
import { Refusal } from "./http.ts";
import type { Workspace } from "./workspace.ts";

/** Answers in the engine's place. `pass` lets the engine handle the request as well, or instead. */
export type Fault = (pass: () => Promise<Response>) => Response | Promise<Response>;

export class Network {
  readonly requests: string[] = [];
  readonly faults: { route: RegExp; fault: Fault; times: number }[] = [];
  /** When each request of the last second was let in. */
  #admitted: number[] = [];

  constructor(
    readonly workspace: Workspace,
    readonly answer: (request: Request) => Promise<Response>,
  ) {}

  readonly inject = (route: RegExp, fault: Fault, { times = 1 } = {}) => {
    this.faults.push({ route, fault, times });
  };

  async handle(request: Request): Promise<Response> {
    const { pathname, search } = new URL(request.url);
    const route = `${request.method} ${pathname}${search}`;
    this.requests.push(route);
    const oneWayMs = this.workspace.behaviour.latencyMs / 2;
    if (oneWayMs > 0) await this.#travel(oneWayMs);
    const response = this.#admits() ? await this.#reach(route, request) : tooMany();
    if (oneWayMs > 0) await this.#travel(oneWayMs);
    return this.dated(response);
  }

  dated(response: Response): Response {
    const copy = new Response(response.body, response);
    if (!copy.headers.has("date")) {
      copy.headers.set("date", new Date(this.workspace.time()).toUTCString());
    }
    return copy;
  }

  #travel(ms: number) {
    return systemClock.sleep(ms, this.workspace.stopped).catch(() => {});
  }

  #admits() {
    const { requestsPerSecond, now } = this.workspace.behaviour;
    if (requestsPerSecond === Infinity) return true;
    const time = now();
    this.#admitted = this.#admitted.filter((earlier) => earlier > time - 1000);
    return this.#admitted.length < requestsPerSecond && this.#admitted.push(time) > 0;
  }

  #reach(route: string, request: Request) {
    const due = this.faults.find((entry) => entry.times > 0 && entry.route.test(route));
    if (!due) return this.answer(request);
    due.times--;
    return due.fault(() => this.answer(request));
  }
}

function tooMany() {
  const response = new Refusal(429, "too many requests").response("req-limited");
  response.headers.set("retry-after", "1");
  return response;
}
