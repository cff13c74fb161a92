// Commands that get a run's change on stdin, each at most once on this machine.
import pLimit, { type LimitFunction } from "p-limit";
import { reasonOf } from "../../base/errors.ts";
import { asNumber, type Json } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { Deadline } from "../../system/clock.ts";
import type { Interrupts } from "../../system/interrupts.ts";
import type { RecordKind } from "../../system/state.ts";
import { NOT_STARTED, shellCommand, unset } from "../../system/subprocess.ts";
import type { RunContext } from "../context.ts";
import type { CommandHost, ToolCommand } from "../tools/command.ts";
import { RECENT_MS, type RunChange, type WatchStatus } from "./watched.ts";

export interface Hook extends ToolCommand {
  status: WatchStatus;
}

export interface HookOptions {
  hooks: readonly Hook[];
  /** Names the runs that are watched, and is the same after a restart. */
  scope: Json;
  host: CommandHost;
  interrupts: Pick<Interrupts, "protect" | "forced">;
}

/** When a hook first watched a scope. A restart catches up on the endings since then. */
const FIRST_STARTS: RecordKind<number> = { name: "hook-starts", keepDays: 365, read: asNumber };
/** By command and change, so that watches with overlapping filters announce it once. */
const ANNOUNCED: RecordKind<true> = { name: "hook-changes", keepDays: 30, read: () => true };

const HOOK_TIMEOUT_MS = 60_000;
/** For each hook, so that one which hangs holds up no other. */
const CONCURRENT_RUNS = 4;
const LONGEST_COMPLAINT = 300;

export class Hooks {
  readonly #context: RunContext;
  readonly #options: HookOptions;
  readonly #queues: Map<Hook, LimitFunction>;
  readonly #firstStarts = new Map<Hook, number>();

  private constructor(context: RunContext, options: HookOptions) {
    this.#context = context;
    this.#options = options;
    this.#queues = new Map(options.hooks.map((hook) => [hook, pLimit(CONCURRENT_RUNS)]));
  }

  /** The server must have replied once, so that its time is known. */
  static async start(context: RunContext, options: HookOptions): Promise<Hooks> {
    const { api, state, warn } = context;
    const hooks = new Hooks(context, options);
    let remembers = true;
    for (const hook of options.hooks) {
      const key = [options.scope, hook.status, hook.command, hook.cwd];
      const first = await state.get(FIRST_STARTS, key) ?? api.serverTime();
      hooks.#firstStarts.set(hook, first);
      remembers &&= await state.set(FIRST_STARTS, key, first);
    }
    if (!remembers) {
      await warn(
        "ork has no state folder (set XDG_STATE_HOME), so a restart will announce waiting runs " +
          "again, and miss those that ended meanwhile",
      );
    }
    return hooks;
  }

  /** Queues the hooks of a change. `isPast` marks an ending from before this process watched. */
  announce(change: RunChange, { isPast }: { isPast: boolean }): void {
    const longAgo = this.#context.api.serverTime() - RECENT_MS;
    for (const [hook, inTurn] of this.#queues) {
      const since = Math.max(this.#firstStarts.get(hook) ?? Infinity, longAgo);
      const isNews = !isPast || Date.parse(change.at ?? "") >= since;
      if (hook.status !== change.status || !isNews) continue;
      inTurn(() => this.#runOnce(hook, change)).catch(async (error: unknown) => {
        if (this.#options.interrupts.forced.aborted) return;
        // The command is not repeated: it may hold a secret.
        const problem = `the --on ${hook.status} hook failed for run ${change.runId}`;
        await this.#context.warn(`${problem}: ${reasonOf(error)}`);
      });
    }
  }

  async #runOnce(hook: Hook, change: RunChange): Promise<void> {
    // A change that is still queued stays unrecorded, so a restart announces it.
    if (this.#context.signal?.aborted) return;
    await this.#options.interrupts.protect((async () => {
      if (await this.#claim(hook, change)) await this.#run(hook, change);
    })());
  }

  #claim(hook: Hook, change: RunChange): Promise<boolean> {
    const { state } = this.#context;
    const { command, cwd } = hook;
    const key = announcementOf(hook, change);
    return state.withLock({ kind: ANNOUNCED, key: [command, cwd], signal: undefined }, async () => {
      const isNew = !await state.get(ANNOUNCED, key);
      // Written again at each start, so that it lasts as long as its run waits.
      await state.set(ANNOUNCED, key, true);
      return isNew;
    });
  }

  async #run(hook: Hook, change: RunChange): Promise<void> {
    const { command, cwd } = hook;
    const { host, interrupts } = this.#options;
    const { program, args, env } = shellCommand(host.os, command);
    const tooSlow = (): Error => new Error(`it was stopped after ${HOOK_TIMEOUT_MS / 1000}s`);
    const deadline = new Deadline(this.#context.clock, HOOK_TIMEOUT_MS, tooSlow).arm();
    const decoder = new TextDecoder();
    let complaint = "";
    const { code } = await host.run(program, args, {
      cwd,
      env: {
        ...unset(host.hiddenVariables),
        ...env,
        ORK_RUN_ID: change.runId,
      },
      stdin: `${JSON.stringify(change)}\n`,
      stdout: "ignore",
      stderr(chunk): Promise<void> {
        complaint = (complaint + decoder.decode(chunk, { stream: true })).slice(-4096);
        return Promise.resolve();
      },
      signal: AbortSignal.any([deadline.signal, interrupts.forced]),
      ownGroup: true,
    }).finally(() => deadline.disarm());
    if (code === 0) return;
    // Nobody was told, so the change is still news to a restart with the command repaired.
    if (NOT_STARTED.includes(code)) {
      await this.#context.state.delete(ANNOUNCED, announcementOf(hook, change));
    }
    const lastLine = shorten(complaint.trim().split("\n").at(-1) ?? "", LONGEST_COMPLAINT);
    throw new Error(`exit status ${code}${lastLine && `: ${lastLine}`}`);
  }
}

function announcementOf({ command, cwd }: Hook, change: RunChange): Json {
  return [command, cwd, change.id];
}
