// `runs watch`: one watcher, whose changes go to the screen or to stdout, and to the hooks.
import { timeZoneOf, zonedTime } from "../../base/time_zone.ts";
import {
  changeOf,
  hasStatusIn,
  loadPrices,
  type RunChange,
  RunWatcher,
  type WatchedRun,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { runsFor } from "../runs/connect.ts";
import { type FilterFlags, readFilters } from "../runs/filters.ts";
import { reasonText } from "../runs/view.ts";
import { readHooks, startHooks } from "./hook_flags.ts";

export type WatchFlags = FilterFlags & { on?: string[] };

export async function watchRuns(cli: Cli, flags: WatchFlags): Promise<void> {
  const wantedHooks = readHooks(cli, flags);
  cli.followsLogins = true;
  const screen = hasFullScreen(cli)
    ? new (await import("./screen.ts")).WatchScreen(cli, flags.status ?? [])
    : undefined;
  const stop = new AbortController();
  const signal = AbortSignal.any([cli.signal, stop.signal]);
  const runs = (await runsFor(cli))
    .with({ signal, ...screen && { warn: (text: string) => screen.warn(text) } });
  // Started now, so that they share a round trip with the sessions.
  void loadPrices(runs);
  const { status, ...selection } = await readFilters(cli, flags);
  const hooks = await startHooks(cli, runs, { hooks: wantedHooks, flags });

  async function announce(run: WatchedRun, { isPast }: { isPast: boolean }): Promise<void> {
    screen?.take(run);
    const isPrinted = !screen && !isPast;
    if (!hasStatusIn(run, status) || !(hooks || isPrinted)) return;
    const change = changeOf(run, await loadPrices(runs));
    hooks?.announce(change, { isPast });
    if (isPrinted) await printChange(cli, change);
  }

  const watcher = new RunWatcher(runs, {
    ...selection,
    withTools: screen !== undefined,
    onChange: announce,
    async onOutage(problem): Promise<void> {
      if (screen) return;
      if (problem) await cli.messages.warn(`${problem}; still trying`);
      else await cli.messages.note("The engine answers again.");
    },
  });
  const parts = [watcher.run(), screen?.show(runs, watcher) ?? []].flat();
  try {
    await Promise.race(parts);
  } finally {
    stop.abort();
    await Promise.allSettled(parts);
  }
}

/** `--debug` writes to the terminal at any moment, so it gets lines too. */
function hasFullScreen(cli: Cli): boolean {
  return cli.interactive && cli.output.forPeople && cli.context.env("TERM") !== "dumb" &&
    !cli.flags.debug;
}

function printChange({ output, context }: Cli, change: RunChange): Promise<void> {
  if (!output.forPeople) return output.jsonLines([change]);
  const time = zonedTime(output.now(), timeZoneOf(context)).toPlainTime()
    .toString({ smallestUnit: "second" });
  const { runId, agent, status } = change;
  return output.line([time, runId, agent, status, reasonText(change)].join("  ").trimEnd());
}
