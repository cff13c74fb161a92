// The flags that select runs, for every command that lists them or acts on many.
import { AGENTS, TRIGGERS } from "../../api/collections.ts";
import { isNotFound, UsageError } from "../../base/errors.ts";
import { timeZoneOf } from "../../base/time_zone.ts";
import {
  sessionPages,
  type SessionSource,
  STATUS_FILTERS,
  StatusCache,
  type StatusFilter,
  triggerSessions,
} from "../../runs/mod.ts";
import { StateStore } from "../../system/state.ts";
import type { Cli } from "../cli.ts";
import type { AnyOption } from "../parse/option.ts";
import { booleanOption, type Flag, keyValueOption, parsedOption } from "../parse/options.ts";
import { type PeriodFlags, periodOf, sinceOption, untilOption } from "../parse/times.ts";
import { nonBlank, parseChoice } from "../parse/values.ts";
import { referenceOption } from "../resource/reference_flags.ts";
import { runsFor, serverTime } from "./connect.ts";

export interface FilterFlags extends PeriodFlags {
  agent?: string;
  status?: StatusFilter[];
  trigger?: string;
  metadata?: Record<string, string>;
  noEvals?: boolean;
}

/** Give it to `selectRuns`. */
export interface Selection {
  sessions: SessionSource;
  /** Empty for any status. */
  status: StatusFilter[];
  cache: StatusCache;
}

export function noEvalsOption(): Flag<"--no-evals", boolean> {
  return booleanOption("--no-evals", "Leave out the runs of evals and their judges");
}

export function filterOptions(): AnyOption[] {
  return [
    referenceOption("--agent <agent>", { what: "Only this agent", collection: AGENTS }),
    parsedOption<"--status <status>", StatusFilter[]>(
      "--status <status>",
      "Only these statuses, separated by commas",
      (flag, text, earlier = []) => [
        ...earlier,
        // Scripts pass a blank value to mean "not set".
        ...text.split(",").flatMap((word) =>
          word.trim() ? parseChoice(flag, word.trim(), { choices: STATUS_FILTERS }) : []
        ),
      ],
      { choices: STATUS_FILTERS, repeatable: true },
    ),
    referenceOption("--trigger <trigger>", {
      what: "Only runs of this trigger",
      collection: TRIGGERS,
    }),
    keyValueOption("--metadata <key=value>", "Only runs with this metadata"),
    sinceOption("Only runs that began"),
    untilOption("Only runs that began"),
    noEvalsOption(),
  ];
}

/** For a command that acts on what matches: a script's empty variable must not widen that. */
export function refuseBlankFilters(flags: FilterFlags): void {
  for (const name of ["agent", "trigger", "status", "since", "until"] as const) {
    if (Object.hasOwn(flags, name) && !hasFilters({ [name]: flags[name] })) {
      throw new UsageError(`--${name} is blank`);
    }
  }
}

/** `--no-evals` does not count, since it leaves every agent's runs in. */
export function hasFilters(flags: FilterFlags): boolean {
  const { agent, trigger, status, metadata, since, until } = flags;
  return [nonBlank(agent), nonBlank(trigger), status?.length, metadata, since, until].some(Boolean);
}

export async function readFilters(cli: Cli, flags: FilterFlags): Promise<Selection> {
  const [agent, trigger] = [nonBlank(flags.agent), nonBlank(flags.trigger)];
  const runs = await runsFor(cli);
  const filter = {
    period: (flags.since ?? flags.until) &&
      periodOf(flags, await serverTime(runs), timeZoneOf(cli.context)),
    agentId: agent && await cli.names.idOf(AGENTS, agent),
    metadata: flags.metadata,
    withoutEvals: flags.noEvals,
  };
  const found = trigger ? await findTrigger(cli, trigger) : undefined;
  return {
    sessions: found
      ? triggerSessions(found, filter)
      : (context, page) => sessionPages(context, { ...filter, ...page }),
    status: flags.status ?? [],
    cache: new StatusCache(new StateStore(cli.context), runs.api.baseUrl),
  };
}

async function findTrigger(
  cli: Cli,
  reference: string,
): Promise<{ id: string | undefined; name: string | undefined }> {
  try {
    const id = await cli.names.idOf(TRIGGERS, reference);
    const rows = (await cli.names.rows(TRIGGERS)).map(TRIGGERS.read);
    return { id, name: rows.find((row) => row.id === id)?.name };
  } catch (error) {
    if (!isNotFound(error)) throw error;
    // The runs of a trigger that has been deleted may still carry its name.
    const deleted = { id: undefined, name: reference };
    const { value: first } = await triggerSessions(deleted, {})(await runsFor(cli), {}).next();
    if (!first?.sessions.length) throw error;
    return deleted;
  }
}
