// A workspace for `runs watch`, whose agents do what their prompt says, and whose waits are short.
import { abortable, systemClock } from "../../../lib/system/clock.ts";
import { tempDir } from "../../support/files.ts";
import { until } from "./own_tools.ts";
import { workspace } from "./support.ts";

/** Runs `factor` times as fast as real time. Limits on requests stay real. */
export function fastClock({ factor = 20 } = {}) {
  const began = Date.now();
  let skipped = 0;
  const now = () => Math.round(began + (Date.now() - began) * factor + skipped);
  const after = (ms: number, callback: () => void) =>
    systemClock.after(ms > 20_000 ? ms : ms / factor, callback);
  function sleep(ms: number, signal?: AbortSignal) {
    const { promise, resolve } = Promise.withResolvers<void>();
    return abortable(promise, signal).finally(systemClock.after(ms / factor, resolve));
  }
  return { now, after, sleep, skip: (ms: number) => void (skipped += ms) };
}

export async function watched(behaviour = {}, config?: object) {
  const clock = fastClock();
  const gate = Promise.withResolvers<void>();
  const engine = await workspace({
    now: clock.now,
    async script(turn) {
      for (const step of turn.prompt.split(",")) {
        if (step === "fail") throw new Error("the model is overloaded");
        if (step === "hold") await turn.until(gate.promise);
        if (step === "bash") await turn.tool("bash", { command: "make clean" }, "cleaned");
        if (step === "pay") await turn.customTool("pay", { amount: 5 });
      }
      await turn.say("All done.");
    },
    ...behaviour,
  }, config);
  const dir = await tempDir({});
  const env = { PATH: Deno.env.get("PATH")!, XDG_STATE_HOME: dir.join("state") };
  const started: ReturnType<typeof engine.start>[] = [];
  const sweeps = () =>
    engine.requests.filter((route) => /sessions\?.*include_archived=true.*limit=100$/.test(route));
  return {
    ...engine,
    clock,
    dir,
    env,
    release: gate.resolve,
    /** Lets the scripts get as far as they can, and then moves the clock on. */
    async later(ms: number) {
      for (let step = 0; step < 20; step++) await systemClock.sleep(0);
      clock.skip(ms);
    },
    watch(flags = "", options: { env?: object; [name: string]: unknown } = {}) {
      const watch = engine.start(`runs watch ${flags}`, {
        clock,
        cwd: dir.path,
        ...options,
        env: { ...env, ...options.env },
      });
      started.push(watch);
      /** A watch never ends by itself, so it is ended if the text is long in coming. */
      const waitFor = (pattern: RegExp) =>
        watch.waitFor(pattern).finally(
          systemClock.after(60_000, () => watch.interrupts.terminate()),
        );
      return {
        ...watch,
        waitFor,
        /** Waits for the line of a change. */
        sees: (id: string, status: string) =>
          waitFor(new RegExp(`"runId":"${id}","agent":"\\w+","status":"${status}"`)),
        stop() {
          watch.interrupts.terminate();
          return watch.result;
        },
      };
    },
    /** Waits until a whole pass over the sessions has begun and ended. */
    async passed() {
      const before = sweeps().length;
      await until(() => sweeps().length >= before + 2);
    },
    message: (id: string, text: string) =>
      engine.api(`POST /v1/sessions/${id}/events`, {
        events: [{ type: "user.message", content: [{ type: "text", text }] }],
      }),
    /** Starts runs of `helper` that end at once. */
    async fill(count: number) {
      const [{ id: environment_id }] = engine.workspace.environments.all();
      const agent = engine.workspace.agents.all().find(({ name }) => name === "helper").id;
      const initial_events = [{ type: "user.message", content: [{ type: "text", text: "hi" }] }];
      for (let n = 0; n < count; n++) {
        await engine.api("POST /v1/sessions", { agent, environment_id, initial_events });
      }
    },
    /** The lines of a file that a hook or a tool appends to. */
    lines: async (name: string) =>
      (await dir.read(name).catch(() => "")).split("\n").filter(Boolean),
    async [Symbol.asyncDispose]() {
      for (const { interrupts } of started) [1, 2].forEach(() => interrupts.terminate());
      await Promise.all(started.map(({ result }) => result));
      await engine[Symbol.asyncDispose]();
      await dir[Symbol.asyncDispose]();
    },
  };
}
