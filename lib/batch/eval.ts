// An eval: every case on every agent, and then the further runs that the regression gate asks for.
import { resolveAgentVersion } from "../api/agent_versions.ts";
import { readTool } from "../api/resources/agent.ts";
import type { PlacedFolder } from "../runs/mod.ts";
import { labelOf, pinAgent, settingsOf } from "./agents.ts";
import type { Batch, Hooks } from "./batch.ts";
import { atLine, type Case, type CaseFile } from "./cases/mod.ts";
import type { CommandSetting } from "./checks/command.ts";
import type { Check } from "./checks/check.ts";
import type { Judge } from "./checks/judge.ts";
import { score } from "./checks/score.ts";
import { checkToolName } from "./checks/tools.ts";
import type { Gate } from "./gate.ts";
import { requirePrices } from "./open.ts";
import { type CaseResult, keyOf } from "./result.ts";
import { evaluate, type Evaluation, forReports } from "./summary.ts";
import type { Trial } from "./trials.ts";

export interface EvalRequest {
  file: CaseFile;
  checks: ReadonlyMap<Case, readonly Check[]>;
  commands: Omit<CommandSetting, "folders">;
  /** Those of `--dir`, if any command runs in a patched copy of them. */
  patched: readonly PlacedFolder[] | undefined;
  /** A name or an id. Needed if any check is a rubric. */
  judge: string | undefined;
  gate: Gate;
}

export class Eval {
  readonly #batch: Batch;
  readonly #request: EvalRequest;
  readonly #judge: Judge | undefined;

  private constructor(batch: Batch, request: EvalRequest, judge: Judge | undefined) {
    this.#batch = batch;
    this.#request = request;
    this.#judge = judge;
  }

  /** It checks what needs the agents to be known, and starts no run. */
  static async prepare(batch: Batch, request: EvalRequest): Promise<Eval> {
    const { runs, spec: { agents, settings } } = batch;
    const twice = agents.find((agent, index) => agents.indexOf(agent) < index);
    if (twice) await runs.warn(`${labelOf(twice)} is named twice, and is run once`);
    const tools = [
      ...agents.flatMap((agent) => [agent, ...agent.roster]).flatMap(({ tools }) => tools),
      ...(settings.declaredTools ?? []).map((tool) => readTool(tool)),
    ];
    for (const [item, checks] of request.checks) {
      for (const check of checks) {
        const warning = atLine(request.file, item, () => checkToolName(check, tools));
        if (warning) await runs.warn(warning);
      }
    }
    const judge = request.judge === undefined ? undefined : await judgeFor(batch, request.judge);
    return new Eval(batch, request, judge);
  }

  async run(given: Omit<Hooks, "score">): Promise<Evaluation> {
    const batch = this.#batch;
    const { checks, patched, gate } = this.#request;
    const folders = !patched
      ? []
      : await (await import("./checks/scratch.ts")).sentFolders(patched, batch.spec.mounts);
    const commands = { ...this.#request.commands, folders };
    const judge = this.#judge;
    const results = new Map<string, CaseResult>();
    const hooks: Hooks = {
      ...given,
      score: (runner, { case: item }, result) =>
        score(runner, result, {
          messages: item.messages,
          checks: checks.get(item)!,
          commands,
          judge,
        }),
      onResult(result): void | Promise<void> {
        results.set(keyOf(result), forReports(result));
        return given.onResult(result);
      },
    };
    for (let trials = batch.spec.trials;;) {
      await batch.run(trials, hooks);
      const { tally } = batch;
      const evaluation = evaluate(batch.spec, { results, gate, judge: judge?.agent, tally });
      trials = this.#trialsFor(evaluation.wanted).filter((trial) => !results.has(keyOf(trial)));
      if (trials.length === 0 || tally.stopped) return evaluation;
    }
  }

  /** The rounds that each case wants, for the first agent and the last, a round at a time. */
  #trialsFor(wanted: Evaluation["wanted"]): Trial[] {
    const { trials, agents, repeat } = this.#batch.spec;
    const compared = [agents[0], agents.at(-1)];
    return trials.filter((trial) => trial.repeat === 1 && compared.includes(trial.agent))
      .flatMap((trial) => {
        const further = (wanted.get(trial.id) ?? repeat) - repeat;
        return Array.from(
          { length: further },
          (_, index) => ({ ...trial, repeat: repeat + index + 1 }),
        );
      }).sort((a, b) => a.repeat - b.repeat);
  }
}

/** The judge shares the environment, metadata and limits, and gets no other setting or mount. */
async function judgeFor({ runs, spec }: Batch, reference: string): Promise<Judge> {
  const agent = await pinAgent(runs, await resolveAgentVersion(runs.names, reference));
  if (spec.maxTotalCostUsd !== undefined) await requirePrices(runs, [agent]);
  const { environment, metadata, budget } = spec.settings;
  const plan = await runs.plan(settingsOf(agent, { environment, metadata, budget }));
  return { agent, plan, earlier: spec.earlier.judges, retryFailed: spec.retryFailed };
}
