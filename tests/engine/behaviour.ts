// The switches of the stand-in engine. A test may change any of them while it runs.
import type { Row } from "./http.ts";
import type { Usage } from "./models.ts";
import type { Judge } from "./outcomes.ts";
import { type Script, usualScript } from "./turn.ts";

export interface Behaviour {
  script: Script;
  /** The scripted agent's pause between steps, for a person to watch. */
  paceMs: number;
  /** Decides which turns an agent with a pass rate gets right. */
  seed: number;
  /** The tokens of a turn whose script spends none itself. */
  usage: Partial<Usage>;
  /** With none, outcomes are accepted and never judged, as on an engine with no model key. */
  judge: Judge | undefined;
  /** How long after it is written an output file is indexed. With 0, before the turn ends. */
  outputLagMs: number;
  /**
   * How `turn.bash` runs. `bubblewrap` has the paths as mounted, and `local` has them below a
   * private folder, with no isolation. `in-memory` has no bash, and `scripted` runs no command.
   */
  sandbox: "scripted" | "in-memory" | "bubblewrap" | "local";
  /** The Git repository on this machine that stands for each mounted URL. */
  repositories: Record<string, string>;
  /** How long an idle sandbox is kept, with its outcomes. */
  sandboxIdleMs: number;
  /** Without a gateway, no MCP tool can be reached. */
  mcpGateway: boolean;
  /** What `work_stats` says of a self-hosted environment. */
  workerConnected: boolean;
  /** Holds each turn before it starts, until the promise or the function's result settles. */
  queue: Promise<unknown> | ((session: Row) => unknown) | undefined;
  /**
   * `live-only` ignores cursors and sends no `id:` lines. `buffered` accepts the request and never
   * sends a header or a byte.
   */
  stream: "replay" | "live-only" | "buffered";
  /** `Infinity` for none. */
  heartbeatMs: number;
  /** How many bytes each new stream carries before its body just ends. */
  streamBytes(): number;
  /** Event lists are oldest first, whatever `order` says. */
  listIgnoresOrder: boolean;
  /** How long an event of the harness is on the stream before it is in the list. */
  listLagMs: number;
  /** If false, sending events answers 202 with an empty body. */
  sendEchoes: boolean;
  /** If false, `Idempotency-Key` is ignored. */
  honoursKeys: boolean;
  /** Fields of a new session, or of its `agent`, that are accepted and ignored. */
  ignoredFields: string[];
  /** The time that the engine goes by, for a test that fakes it. */
  now(): number;
  /** Moves every timestamp and the `Date` header. */
  clockOffsetMs: number;
  /** Further requests within a second get a 429 with `Retry-After`. */
  requestsPerSecond: number;
  /** Added to each request, half on the way in and half on the way out. */
  latencyMs: number;
}

export const USUAL_BEHAVIOUR: Behaviour = {
  script: usualScript,
  paceMs: 0,
  seed: 1,
  usage: { input_tokens: 120, output_tokens: 34 },
  judge: () => ({ achieved: true, explanation: "The stand-in's judge accepts everything." }),
  outputLagMs: 0,
  sandbox: "scripted",
  repositories: {},
  sandboxIdleMs: 60_000,
  mcpGateway: true,
  workerConnected: true,
  queue: undefined,
  stream: "replay",
  heartbeatMs: 15_000,
  streamBytes: () => Infinity,
  listIgnoresOrder: false,
  listLagMs: 0,
  sendEchoes: true,
  honoursKeys: true,
  ignoredFields: [],
  now: Date.now,
  clockOffsetMs: 0,
  requestsPerSecond: Infinity,
  latencyMs: 0,
};
