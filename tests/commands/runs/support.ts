import { abortable, systemClock } from "../../../lib/system/clock.ts";
import { type Engine, startEngine } from "../../engine/mod.ts";
import { createSession } from "../../engine/sessions.ts";
import { type OrkOptions, startOrk } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";

const toolset = (type: string) => [{
  type: "agent_toolset",
  default_config: { permission_policy: { type } },
}];

/** A stand-in engine with the environment `dev`, the agent `helper`, and `careful`, which asks. */
export async function workspace(
  behaviour: Parameters<typeof startEngine>[0] = {},
  config?: object,
) {
  const engine: Engine = startEngine({ heartbeatMs: 20, ...behaviour });
  const environment = await engine.api("POST /v1/environments", { name: "dev", config });
  const model = "claude-sonnet-4-6";
  const helper = await engine.api("POST /v1/agents", {
    name: "helper",
    model,
    tools: toolset("always_allow"),
  });
  await engine.api("POST /v1/agents", { name: "careful", model, tools: toolset("always_ask") });
  const start = (line: string, options: OrkOptions = {}) =>
    startOrk(words(line), { server: engine, fetch: engine.fetch, ...options });
  return {
    ...engine,
    start,
    ork: (line: string, options?: OrkOptions) => start(line, options).result,
    /** The log of the newest session. */
    log: () => [...engine.workspace.logs.values()].at(-1)!,
    /** A session that holds exactly these events, and that no harness acts on. */
    recorded(events: { position: number; event: object }[]) {
      const log = createSession(engine.workspace, {
        agent: helper.id,
        environment_id: environment.id,
      });
      for (const entry of events) log.restore(entry);
      return log.session.id as string;
    },
    /** Starts a run and returns its id. */
    async detached(line: string) {
      return (await start(`run ${line} --detach`).result).stdout.trim();
    },
  };
}

export function transcript(name: string) {
  const text = Deno.readTextFileSync(new URL(`transcripts/${name}.sse`, import.meta.url));
  return [...text.matchAll(/^id: (\d+)\n.*\ndata: (.*)$/gm)]
    .map(([, position, data]) => ({ position: Number(position), event: JSON.parse(data) }));
}

/** Events at consecutive positions. */
export function logOf(...events: object[]) {
  const processed_at = new Date().toISOString();
  return events.map((event, n) => ({
    position: n + 1,
    event: { id: `evt_${n}`, processed_at, ...event },
  }));
}

export const said = (type: string, text: string) => ({ type, content: [{ type: "text", text }] });
export const RUNNING = { type: "session.status_running" };
export const IDLE = { type: "session.status_idle", stop_reason: { type: "end_turn" } };

export const usualLines = (prompt: string) =>
  `user: ${prompt}
Let me look at the workspace.
tool bash {"command":"ls /workspace"}
  -> README.md src
This is the stand-in engine, not a model. You said: ${prompt}
turn finished: ok
`;

/** A script that says one thing, then waits to be released. */
export function heldScript() {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  const script = async (turn) => {
    await turn.say("started");
    await turn.until(promise);
    await turn.say(`finished ${turn.prompt}`);
  };
  return { script, release };
}

/** Waits of up to 20 s pass at once, and move the clock on. Limits on requests stay real. */
export function hurriedClock() {
  let skipped = 0;
  const now = () => Date.now() + skipped;
  function after(ms: number, callback: () => void) {
    if (ms > 20_000) return systemClock.after(ms, callback);
    const due = now() + ms;
    const timer = setTimeout(() => {
      skipped += Math.max(0, due - now());
      callback();
    }, ms / 500);
    return () => clearTimeout(timer);
  }
  const sleep = (ms: number, signal?: AbortSignal) =>
    abortable(new Promise<void>((resolve) => after(ms, resolve)), signal);
  return { now, after, sleep };
}

/** `workspace`, with one hurried clock for the engine and for ork. */
export async function hurriedWorkspace(...[behaviour, config]: Parameters<typeof workspace>) {
  const clock = hurriedClock();
  const engine = await workspace({ now: clock.now, ...behaviour }, config);
  const start = (line: string, options: OrkOptions = {}) =>
    engine.start(line, { clock, ...options });
  return { ...engine, clock, start, ork: (line: string, options?) => start(line, options).result };
}

export const typesIn = (log) => log.entries.map(({ event }) => event.type);

/** A trigger of `helper`, which fires only when the test says so. */
export async function addTrigger(engine, name: string) {
  const [agent] = (await engine.api("GET /v1/agents")).data.filter((row) => row.name === "helper");
  const [environment] = (await engine.api("GET /v1/environments")).data;
  return await engine.api("POST /v1/triggers", {
    name,
    agent: agent.id,
    session_mode: "SESSION_PER_EVENT",
    source: { type: "cron", schedule: "0 2 * * *", payload: name },
    session: { environment_id: environment.id },
  });
}
