// The way in: start a run, attach to one, look at one, answer it or cancel it.
import { SESSION_FILES } from "../api/collections.ts";
import { rowsIn } from "../api/paging.ts";
import { applySettings, type AttachOptions, attachRun } from "./attach.ts";
import { type Cancellation, cancelRun } from "./cancel.ts";
import type { RunContext } from "./context.ts";
import { type Spend, spendOf } from "./cost/spend.ts";
import { type EnvironmentDefaults, resolveEnvironment } from "./environment.ts";
import type { FolderMounts } from "./files/folder_mount.ts";
import type { Mount } from "./files/mounts.ts";
import type { RunOutputs } from "./files/outputs.ts";
import type { SettleOptions } from "./files/settle.ts";
import { probeAtRest } from "./log/probe.ts";
import { fetchSession, type RunSession } from "./log/session.ts";
import { planRun, type RunPlan } from "./plan.ts";
import { infoOf, readHistory, type RunHistory, type RunInfo } from "./result.ts";
import type { Run } from "./run.ts";
import type { RunSettings, TurnSettings } from "./settings.ts";
import { type StartOptions, startRun } from "./start.ts";
import { type Answers, checkAnswers, checkFirstAnswers, sendAnswers } from "./tools/answer.ts";
import type { ToolCall } from "./tools/calls.ts";
import { Claims } from "./tools/claims.ts";
import { type Handlers, MAYBE_DONE } from "./tools/handlers.ts";
import { LocalCalls, type Outcome } from "./tools/local_calls.ts";

export type RunsOptions = Omit<RunContext, "cache"> & Partial<RunContext> & EnvironmentDefaults;

export class Runs implements RunContext {
  readonly api: RunContext["api"];
  readonly names: RunContext["names"];
  readonly clock: RunContext["clock"];
  readonly state: RunContext["state"];
  readonly lacksBash: RunContext["lacksBash"];
  readonly signal: RunContext["signal"];
  readonly warn: RunContext["warn"];
  readonly cache: RunContext["cache"];
  readonly #options: RunsOptions;

  constructor(options: RunsOptions) {
    this.api = options.api;
    this.names = options.names;
    this.clock = options.clock;
    this.state = options.state;
    this.lacksBash = options.lacksBash;
    this.signal = options.signal;
    this.warn = options.warn;
    this.cache = options.cache ?? new Map();
    this.#options = options;
  }

  /** The same runs, with another signal, client or place for warnings. */
  with(changes: Partial<RunContext>): Runs {
    return new Runs({ ...this.#options, cache: this.cache, ...changes });
  }

  /** Checks the settings against the agent, for any number of starts. */
  async plan(settings: RunSettings): Promise<RunPlan> {
    const environmentId = await this.environmentId(settings.environment);
    return await planRun(this, { ...settings, environmentId });
  }

  /** Resolves once the run has its message. If that stays unknown, it throws `UnconfirmedError`. */
  async start(request: (RunSettings | RunPlan) & StartOptions): Promise<Run> {
    return await startRun(this, "request" in request ? request : await this.plan(request), request);
  }

  attach(id: string, options: AttachOptions = {}): Promise<Run> {
    return attachRun(this, id, options);
  }

  /** With `settings`, it first stores their denials, and throws if one could not hold. */
  async info(id: string, settings?: TurnSettings): Promise<RunInfo> {
    const found = await probeAtRest(this, id, { withCalls: true });
    if (!settings || found.ending) return infoOf(found);
    return infoOf({ ...found, session: await applySettings(this, found, settings) });
  }

  history(id: string): Promise<RunHistory> {
    return readHistory(this, id);
  }

  /** A message's mounts, with its folders and repositories made into working copies. */
  async withFolders(wanted: FolderMounts): Promise<Mount[]> {
    return await (await import("./files/folder_mount.ts")).withFolders(this, wanted);
  }

  /** Whether any output is listed yet. It costs one request, and never reads the log. */
  async hasOutputs(runId: string): Promise<boolean> {
    const request = { path: SESSION_FILES.path(runId), query: { limit: 1 }, signal: this.signal };
    return rowsIn(await this.api.json(request)).length > 0;
  }

  /** Waits for the last files of a turn that has ended. Their changes last only as long as `work`. */
  async withOutputs<T>(
    runId: string,
    options: SettleOptions,
    work: (outputs: RunOutputs) => T | Promise<T>,
  ): Promise<T> {
    const { RunOutputs } = await import("./files/outputs.ts");
    return await RunOutputs.use(this, { ...options, runId }, work);
  }

  /** Of all its turns so far. */
  async spend(id: string): Promise<Spend> {
    return await spendOf(this, await fetchSession(this, id));
  }

  /** Answers calls that the run waits on. Throws for a tool that is denied in it. */
  async answer(session: RunSession, answers: Answers): Promise<void> {
    checkAnswers(session, answers);
    const claims = new Claims(this.state, session);
    for (const { id } of answers.calls) {
      // The log shows a call whose handler is at work as one that only waits.
      if (await claims.progressOf(id)) {
        await this.warn(`${id} has begun on this machine. ${MAYBE_DONE}`);
      }
    }
    await sendAnswers(this, session.id, answers);
    await checkFirstAnswers(this, session.id, answers);
  }

  /** Runs the handler of a waiting call that the user has approved, and sends its result. */
  runCall(
    session: RunSession,
    call: ToolCall,
    { handlers, rerun }: { handlers: Handlers; rerun: boolean },
  ): Promise<Outcome> {
    const { signal = new AbortController().signal } = this;
    return new LocalCalls(this, handlers, session)
      .attempt(call, { approved: true, rerun, isOwnTurn: false, signal });
  }

  cancel(reference: string): Promise<Cancellation> {
    return cancelRun(this, reference);
  }

  environmentId(given: string | undefined): Promise<string> {
    return resolveEnvironment(this, this.#options, given);
  }

  /** Starts looking up the environment, so that it shares a round trip with the agent. */
  prefetchEnvironment(given: string | undefined): void {
    const defaults = { ...this.#options, chooseEnvironment: () => Promise.resolve("") };
    // `plan` meets any failure again, and reports it.
    resolveEnvironment(this, defaults, given).catch(() => {});
  }
}
