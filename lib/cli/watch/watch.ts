// `runs watch`: one watcher, whose changes go to the screen or to stdout, to the hooks, and to
// a worker.
import {
  changeOf,
  hasStatusIn,
  loadPrices,
  loadWatch,
  type RunChange,
  type RunWorker,
  type WatchedRun,
} from "../../runs/mod.ts";
import { within } from "../../system/clock.ts";
import type { Cli } from "../cli.ts";
import { runsFor } from "../runs/connect.ts";
import { type FilterFlags, readFilters } from "../runs/filters.ts";
import type { ToolFlags } from "../runs/options.ts";
import { reasonText } from "../runs/view.ts";
import { readHooks, startHooks } from "./hook_flags.ts";
import { logLine } from "./log_line.ts";
import { checkWorkerFlags, readWorker, workerLog } from "./worker_flags.ts";

const MOMENT_MS = 1000;

export type WatchFlags = FilterFlags & ToolFlags & { on?: string[] };

export async function watchRuns(cli: Cli, flags: WatchFlags): Promise<void> {
  const wantedHooks = readHooks(cli, flags);
  cli.followsLogins = true;
  const settings = await readWorker(cli, flags);
  const screen = !settings && hasFullScreen(cli)
    ? new (await import("./screen.ts")).WatchScreen(cli, flags.status ?? [])
    : undefined;
  const stop = new AbortController();
  const signal = AbortSignal.any([cli.signal, stop.signal]);
  const runs = (await runsFor(cli))
    .with({ signal, ...screen && { warn: (text: string) => screen.warn(text) } });
  // Started now, so that they share a round trip with the sessions.
  void loadPrices(runs);
  const { status, ...selection } = await readFilters(cli, flags);
  if (settings) await checkWorkerFlags(cli, runs, { settings, flags });
  const hooks = await startHooks(cli, runs, { hooks: wantedHooks, flags });

  async function announce(run: WatchedRun, { isPast }: { isPast: boolean }): Promise<void> {
    screen?.take(run);
    const isPrinted = !screen && !isPast;
    if (!hasStatusIn(run, status) || !(hooks || isPrinted)) return;
    const change = changeOf(run, await loadPrices(runs));
    hooks?.announce(change, { isPast });
    if (isPrinted) await printChange(cli, change);
  }

  const watch = await loadWatch();
  const watcher = new watch.RunWatcher(runs, {
    ...selection,
    withTools: screen !== undefined,
    async onChange(run, when): Promise<void> {
      worker?.wake();
      // A wait that the worker is about to end is no reason to page anybody.
      if (!worker || run.status !== "waiting") await announce(run, when);
    },
    async onOutage(problem): Promise<void> {
      if (screen) return;
      if (problem) await cli.messages.warn(`${problem}; still trying`);
      else await cli.messages.note("The engine answers again.");
    },
  });
  const worker: RunWorker | undefined = settings && new watch.RunWorker(runs, {
    settings,
    watcher,
    ...workerLog(cli),
    onStuck: (run) => announce(run, { isPast: false }),
  });
  const parts = [watcher.run(), screen?.show(runs, watcher) ?? [], worker?.run() ?? []].flat();
  try {
    await Promise.race(parts);
  } finally {
    stop.abort();
    await Promise.allSettled(parts);
    const { clock, interrupts } = cli.context;
    await within(clock, MOMENT_MS, interrupts.drained());
    if (interrupts.hasProtectedWork) await cli.messages.note("Waiting for a hook to finish.");
  }
}

/** `--debug` writes to the terminal at any moment, so it gets lines too. */
function hasFullScreen(cli: Cli): boolean {
  return cli.interactive && cli.output.forPeople && cli.context.env("TERM") !== "dumb" &&
    !cli.flags.debug;
}

function printChange(cli: Cli, change: RunChange): Promise<void> {
  const { runId, agent, status } = change;
  return cli.output.forPeople
    ? cli.output.line(logLine(cli, [runId, agent, status, reasonText(change)]))
    : cli.output.jsonLines([change]);
}
