// `runs watch` on a stand-in engine with many runs: how soon it shows them, and what it costs.
import { join } from "node:path";
import { shellQuote } from "../../lib/base/shell.ts";
import { systemClock } from "../../lib/system/clock.ts";
import { onTerminal } from "../on_terminal.ts";
import { type StandIn, startStandIn } from "../stand_in.ts";
import { memory, ork, type Result, type Setting } from "./contenders.ts";

const HOUR_MS = 3_600_000;
const LONGEST_WAIT_MS = 180_000;

interface Figures {
  requests: number;
  /** Of each call that has been answered, in order. */
  delaysMs: number[];
  answers: number;
}

/** An engine of tests/support/busy_engine.ts, with a state folder of its own for ork. */
class Workspace implements AsyncDisposable {
  readonly #engine: StandIn;
  readonly #env: Record<string, string>;

  constructor(engine: StandIn, directory: string) {
    this.#engine = engine;
    this.#env = { ...engine.env, XDG_STATE_HOME: join(directory, crypto.randomUUID()) };
  }

  async control(order: Record<string, string | number | boolean> = {}): Promise<Figures> {
    const init = { method: "POST", body: JSON.stringify(order) };
    return await (await fetch(this.#env.CONTROL_URL!, init)).json();
  }

  start(words: string[], { terminal = false } = {}): Process {
    const { argv } = ork("", words, () => {});
    const shown = terminal ? onTerminal(argv, 80) : { argv, env: {} };
    return new Process(shown.argv, { ...this.#env, ...shown.env });
  }

  [Symbol.asyncDispose](): PromiseLike<void> {
    return this.#engine[Symbol.asyncDispose]();
  }
}

class Process implements AsyncDisposable {
  output = "";
  readonly child: Deno.ChildProcess;

  constructor([program = "", ...args]: readonly string[], env: Record<string, string>) {
    this.child = new Deno.Command(program, {
      args,
      env,
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    void this.child.stdout.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void (this.output += text) }));
  }

  async shows(text: string, { times = 1, everyMs = 5 } = {}): Promise<void> {
    const began = performance.now();
    while (this.output.split(text).length <= times) {
      if (performance.now() - began > LONGEST_WAIT_MS) throw new Error(`${text} never showed`);
      await systemClock.sleep(everyMs);
    }
  }

  /** Its peak so far. Only Linux tells. */
  get mb(): number {
    const status = Deno.readTextFileSync(`/proc/${this.child.pid}/status`);
    return Number(/^VmHWM:\s*(\d+)/m.exec(status)?.[1]) * 1024 / 1e6;
  }

  [Symbol.asyncDispose](): PromiseLike<void> {
    return this.child[Symbol.asyncDispose]();
  }
}

/** With this many runs that finished an hour ago, and five that work. */
async function workspaceOf(directory: string, finished: number): Promise<Workspace> {
  const workspace = new Workspace(await startStandIn("busy_engine.ts"), directory);
  await workspace.control({ prompt: "finish", count: finished, clockOffsetMs: -HOUR_MS });
  await workspace.control({ prompt: "work", count: 5, clockOffsetMs: 0, latencyMs: 50 });
  return workspace;
}

/** The median time until a terminal shows the five working runs with their tool. */
async function timeToShow(workspace: Workspace, latencyMs: number): Promise<number> {
  await workspace.control({ latencyMs });
  const times: number[] = [];
  for (let round = 0; round < 5; round++) {
    const began = performance.now();
    await using watch = workspace.start(["runs", "watch"], { terminal: true });
    await watch.shows("$ make", { times: 6 });
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[2]!;
}

async function requestsOf(workspace: Workspace, work: () => Promise<unknown>): Promise<number> {
  const before = await workspace.control();
  await work();
  return (await workspace.control()).requests - before.requests;
}

async function thousand(directory: string): Promise<Result[]> {
  await using workspace = await workspaceOf(directory, 1000);
  const [far, near] = [await timeToShow(workspace, 450), await timeToShow(workspace, 50)];
  const trips = (far - near) / 400;
  await using fresh = await workspaceOf(directory, 1000);
  const began = performance.now();
  await using watch = fresh.start(["runs", "watch"], { terminal: true });
  const atFirst = await requestsOf(fresh, () => watch.shows("live"));
  const firstPass = `${((performance.now() - began) / 1000).toFixed(1)} s`;
  const rate = await requestsOf(fresh, () => systemClock.sleep(20_000)) / 20;
  const list = (): Promise<unknown> =>
    workspace.start(["runs", "list", "--status", "waiting"]).child.status;
  await list();
  const again = await requestsOf(workspace, list);
  return [
    [
      `working runs shown in ${near.toFixed(0)} ms: ${trips.toFixed(1)} round trips (at most 3)`,
      Math.round(trips) <= 3,
    ],
    [
      `after a first pass of ${atFirst} requests in ${firstPass}, ${rate} a second (at most 2)`,
      rate <= 2,
    ],
    [`a second list of waiting runs: ${again} requests (at most 25)`, again <= 25],
  ];
}

async function tenThousand(directory: string): Promise<Result[]> {
  await using workspace = await workspaceOf(directory, 10_000);
  await using watch = workspace.start(["runs", "watch"]);
  await watch.shows('"running"', { times: 5 });
  // The first pass is over once the requests have slowed down.
  while (await requestsOf(workspace, () => systemClock.sleep(2000)) > 6);
  const peaks: number[] = [];
  for (let wave = 1; wave <= 20; wave++) {
    await workspace.control({ prompt: "finish", count: 500 });
    await watch.shows('"status":"ok"', { times: wave * 500, everyMs: 200 });
    peaks.push(watch.mb);
  }
  const [half, whole] = [peaks[9]!, peaks[19]!];
  return [
    memory("10000 runs, and 10000 more that pass through", { ms: 0, mb: whole }),
    [`the last 5000 of them add ${(whole - half).toFixed(0)} MB (under 10)`, whole - half < 10],
  ];
}

export async function watch({ directory }: Setting): Promise<Result[]> {
  return [...await thousand(directory), ...await tenThousand(directory)];
}

/** The delays of the next `count` calls, shortest first. */
async function delaysOf(
  workspace: Workspace,
  count: number,
  order: Parameters<Workspace["control"]>[0],
): Promise<number[]> {
  const before = (await workspace.control()).delaysMs.length;
  let { delaysMs } = await workspace.control(order);
  for (let waitedMs = 0; delaysMs.length < before + count; waitedMs += 250) {
    if (waitedMs > LONGEST_WAIT_MS) throw new Error("a call was never answered");
    await systemClock.sleep(250);
    ({ delaysMs } = await workspace.control());
  }
  return delaysMs.slice(before).sort((a, b) => a - b);
}

export async function worker({ directory }: Setting): Promise<Result[]> {
  await using workspace = new Workspace(await startStandIn("busy_engine.ts"), directory);
  await workspace.control({ latencyMs: 50 });
  const ran = join(directory, "calls.txt");
  const tool = `lookup=echo "$ORK_CALL_ID" >> ${shellQuote(ran)}`;
  await using process = workspace.start(["runs", "watch", "--agent", "support", "--tool", tool]);
  const held = async (count: number): Promise<number[]> => {
    await workspace.control({ prompt: "wait and call", count });
    await systemClock.sleep(count > 1 ? 6000 : 3000);
    return await delaysOf(workspace, count, { release: true });
  };
  const [followed, atOnce]: [number[], number[]] = [[], []];
  for (let round = 0; round < 7; round++) {
    followed.push(...await held(1));
    atOnce.push(...await delaysOf(workspace, 1, { prompt: "call", count: 1 }));
  }
  const crowds = [await held(200), await delaysOf(workspace, 200, { prompt: "call", count: 200 })];
  await systemClock.sleep(3000);
  const { answers, delaysMs: { length: calls } } = await workspace.control();
  const handled = (await Deno.readTextFile(ran)).trimEnd().split("\n").length;
  const delay = (what: string, ms: number[], mostMs: number): Result => {
    const [median, longest] = [ms.toSorted((a, b) => a - b)[ms.length >> 1]!, Math.max(...ms)];
    const times = `median ${median.toFixed(0)} ms (at most ${mostMs}), longest ${
      longest.toFixed(0)
    }`;
    return [`${what}: ${times}`, median <= mostMs];
  };
  return [
    delay("a call of a run that has been working", followed, 500),
    delay("a call in a run's first moment", atOnce, 3000),
    delay("200 working runs that call at once", crowds[0]!, 6000),
    delay("200 new runs that call at once", crowds[1]!, 6000),
    [
      `${calls} calls, ${handled} handled, ${answers} answers`,
      handled === calls && answers === calls,
    ],
    memory("the worker", { ms: 0, mb: process.mb }, 200),
  ];
}
