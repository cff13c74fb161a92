// Opening a batch: a new one, or the one that an earlier process began.
import { quote, UsageError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import type { Drafts } from "../drafts/drafts.ts";
import type { Draft } from "../drafts/read.ts";
import {
  checkMetadata,
  loadPrices,
  type Mount,
  type RunAgent,
  type RunPlan,
  type Runs,
  type RunSettings,
} from "../runs/mod.ts";
import type { StateStore } from "../system/state.ts";
import {
  findAgent,
  labelOf,
  onModels,
  pinAgent,
  pinAgents,
  type PinnedAgent,
  settingsOf,
} from "./agents.ts";
import { Batch, type BatchOptions, type BatchSpec } from "./batch.ts";
import { checkToolResults } from "./cases/tool_results.ts";
import { changedSkill, contentsOfStores } from "./dependencies.ts";
import { type EarlierRuns, findEarlierRuns, metadataOf } from "./earlier_runs.ts";
import { OutputFolders } from "./outputs.ts";
import { isResumable, keyOf } from "./result.ts";
import { ResultsFile } from "./results_file.ts";
import { digestOfSettings } from "./settings.ts";
import { checkBelonging, type Trial, trialsOf } from "./trials.ts";
import { openUnfinished } from "./unfinished.ts";

export interface BatchRequest extends BatchOptions {
  /** A text is a name or an id with any `@VERSION`, or a manifest. */
  agents: readonly (string | Draft)[];
  /** Each agent runs on each of these. With none, it runs on its own or on that of `settings`. */
  models: readonly string[];
  /** The batch closes them. */
  drafts: Drafts;
  /**
   * An unfinished `batch` with `results` goes on with its versions of the agent and its skills. An
   * `eval` does not, since its gate would pass newer ones unseen.
   */
  kind: "batch" | "eval";
  /** Holds the results until the batch has finished, if `results` is not set. */
  state: StateStore;
  settings: Omit<RunSettings, "agent">;
  /** What every run of these agents gets. */
  mountsFor(agents: readonly RunAgent[]): Promise<Mount[]>;
  mountsDigest: string;
  results: { path: string; name: string } | undefined;
  outputs: { root: string; cwd: string } | undefined;
}

/** It starts no run. The batch holds the lock on its results until it is closed. */
export async function openBatch(unpaced: Runs, request: BatchRequest): Promise<Batch> {
  const { results, outputs, fresh, suiteIds } = request;
  const warnings = new Set<string>();
  const runs = unpaced.with({
    api: unpaced.api.paced(),
    // Each agent's plan would give the same ones.
    warn: (text) => warnings.size < warnings.add(text).size ? unpaced.warn(text) : undefined,
  });
  const earlierRunsOf = (file: ResultsFile | undefined): Promise<EarlierRuns> => {
    if (fresh) file?.startAfresh();
    return findEarlierRuns(runs, file?.isResumed ? file.batch : undefined);
  };
  let file = results && await ResultsFile.open(results.path, results.name);
  try {
    void loadPrices(runs);
    runs.prefetchEnvironment(request.settings.environment);
    let earlier = await earlierRunsOf(file);
    const agents = onModels(await agentsOf(runs, request, { earlier, file }), request.models);
    const { settings, plans, trials, mounts } = await planTrials(runs, request, agents);
    if (file?.isResumed) {
      for (const traces of [file, earlier.cases.values()]) {
        checkBelonging(traces, trials, { file: file.name, suiteIds });
      }
    } else {
      const unfinished = await openUnfinished(request.state, commandKey(request, trials));
      if (!file) file = unfinished;
      else if (unfinished) {
        // Someone who stops a batch to add --results must not pay for it again.
        if (fresh) unfinished.startAfresh();
        await file.takeOver(unfinished).finally(() => unfinished.close());
      }
      earlier = await earlierRunsOf(file);
    }
    return new Batch(runs, {
      ...request,
      id: file?.batch ?? crypto.randomUUID(),
      agents,
      settings,
      trials,
      plans,
      mounts,
      file,
      isFileTemporary: !results,
      earlier,
      folders: outputs &&
        await OutputFolders.below(outputs.root, { cwd: outputs.cwd, trials, suiteIds }),
    });
  } catch (error) {
    await request.drafts.close(runs, { isUnfinished: false });
    await file?.close();
    throw error;
  }
}

async function planTrials(
  runs: Runs,
  request: BatchRequest,
  agents: readonly PinnedAgent[],
): Promise<Pick<BatchSpec, "settings" | "plans" | "trials" | "mounts">> {
  const { cases, repeat, attachments, kind } = request;
  const mounts = await request.mountsFor(agents);
  if (request.maxTotalCostUsd !== undefined) {
    await requirePrices(runs, agents, request.settings.model);
  }
  const settings = {
    ...request.settings,
    environment: await runs.environmentId(request.settings.environment),
  };
  const plans = new Map<PinnedAgent, RunPlan>();
  const labels = metadataOf({ batch: "", id: "", repeat, attempt: 1, fingerprint: "", kind });
  for (const agent of new Set(agents)) {
    const plan = await runs.plan(settingsOf(agent, settings));
    checkMetadata({ ...plan.request.metadata, ...labels });
    plans.set(agent, plan);
  }
  checkToolResults(cases, agents, settings.declaredTools);
  attachments.share(mounts);
  const digest = await digestOfSettings({ ...request, mounts, plan: plans.get(agents[0]!)! });
  const stores = await contentsOfStores(runs, mounts);
  const trials = await trialsOf({ cases, agents, repeat, attachments, settings: digest, stores });
  return { settings, plans, trials, mounts };
}

/** Unlike a results file, ork's own state is resumed only by a command that asks for the very same runs. */
function commandKey({ kind, settings }: BatchRequest, trials: readonly Trial[]): Json {
  const runs = trials.map((trial) => [keyOf(trial), trial.fingerprint, trial.agent.pinnedSkills]);
  return [kind, { ...settings.metadata }, runs];
}

async function agentsOf(
  runs: Runs,
  { agents: references, models, drafts, settings, kind, cases }: BatchRequest,
  { earlier, file }: { earlier: EarlierRuns; file: ResultsFile | undefined },
): Promise<PinnedAgent[]> {
  const wanted = await Promise.all(
    references.map((one) => typeof one === "string" ? findAgent(runs, one, drafts) : one),
  );
  const agents = await pinAgents(runs, wanted, {
    drafts,
    hasDenials: Boolean(settings.deny?.length),
  });
  let agent = agents[0]!;
  const [trace = earlier.cases.values().next().value] = file ?? [];
  // A draft's earlier state cannot be had again, so `checkBelonging` refuses any change of one.
  if (kind === "eval" || agent.draft || trace?.draft || trace?.agentId !== agent.id) return agents;
  const isLatest = wanted.every((one) => "id" in one && one.version === undefined);
  const hasNewVersion = isLatest && trace.version !== agent.version;
  if (!hasNewVersion && !changedSkill(trace.skills, agent.pinnedSkills)) return agents;
  const isFinished = cases.every(({ id }) =>
    (models.length > 0 ? models : [undefined]).every((model) => {
      const stored = file?.get(keyOf({ ...trace, id, model }));
      return stored && !isResumable(stored);
    })
  );
  if (isFinished) return agents;
  if (hasNewVersion) {
    const newest = agent.version;
    agent = await pinAgent(runs, { id: agent.id, version: trace.version });
    await runs.warn(
      `the batch goes on with ${labelOf(agent)}, although there is now a version ${newest}`,
    );
  }
  for (let skill; (skill = changedSkill(trace.skills, agent.pinnedSkills));) {
    agent.pinnedSkills[skill] = trace.skills![skill]!;
    await runs.warn(
      `the batch goes on with its version of the skill ${skill}, which has since changed`,
    );
  }
  return [agent];
}

/** A limit on a cost that cannot be told would never be reached. */
export async function requirePrices(
  runs: Runs,
  agents: readonly PinnedAgent[],
  override?: string,
): Promise<void> {
  const prices = await loadPrices(runs);
  for (const { model } of agents) {
    const used = { ...model, id: override ?? model.id };
    if (prices?.hasPrice(used)) continue;
    throw new UsageError(
      `--max-total-cost cannot hold: the engine gave no price for ${quote(used.id ?? "")}`,
      { hints: ["--max-tokens limits each run without a price."] },
    );
  }
}
