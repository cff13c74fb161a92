// Opening a batch: a new one, or the one that a results file says an earlier process began.
import { resolveAgentVersion } from "../api/agent_versions.ts";
import { quote, UsageError } from "../base/errors.ts";
import {
  checkMetadata,
  loadPrices,
  type Mount,
  type RunPlan,
  type Runs,
  type RunSettings,
} from "../runs/mod.ts";
import { labelOf, pinAgent, pinAgents, type PinnedAgent } from "./agents.ts";
import { Batch, type BatchOptions } from "./batch.ts";
import type { Case } from "./cases/mod.ts";
import { type EarlierRuns, findEarlierRuns, metadataOf } from "./earlier_runs.ts";
import { OutputFolders } from "./outputs.ts";
import { isResumable, keyOf } from "./result.ts";
import { ResultsFile } from "./results_file.ts";
import { digestOfSettings } from "./settings.ts";
import { checkBelonging, trialsOf } from "./trials.ts";

export interface BatchRequest extends BatchOptions {
  /** Names or ids, each with any `@VERSION`. */
  agents: readonly string[];
  cases: readonly Case[];
  repeat: number;
  /** Whether an unfinished batch goes on with its version of an agent that has since changed. */
  keepsVersion: boolean;
  settings: Omit<RunSettings, "agent">;
  /** For every run. */
  mounts: readonly Mount[];
  mountsDigest: string;
  results: { path: string; name: string } | undefined;
  outputs: { root: string; cwd: string } | undefined;
}

/** It starts no run. The batch holds the lock on its results until it is closed. */
export async function openBatch(unpaced: Runs, request: BatchRequest): Promise<Batch> {
  const file = request.results &&
    await ResultsFile.open(request.results.path, request.results.name);
  const warnings = new Set<string>();
  const runs = unpaced.with({
    api: unpaced.api.paced(),
    // Each agent's plan would give the same ones.
    warn: (text) => warnings.size < warnings.add(text).size ? unpaced.warn(text) : undefined,
  });
  try {
    return await prepare(runs, request, file);
  } catch (error) {
    await file?.close();
    throw error;
  }
}

async function prepare(
  runs: Runs,
  request: BatchRequest,
  file: ResultsFile | undefined,
): Promise<Batch> {
  const { cases, repeat, attachments, mounts, outputs } = request;
  void loadPrices(runs);
  runs.prefetchEnvironment(request.settings.environment);
  const id = file?.batch ?? crypto.randomUUID();
  const earlier = await findEarlierRuns(runs, file?.isResumed ? id : undefined);
  const agents = await agentsOf(runs, request, { earlier, file });
  if (request.maxTotalCostUsd !== undefined) {
    await requirePrices(runs, agents, request.settings.model);
  }

  const settings = {
    ...request.settings,
    environment: await runs.environmentId(request.settings.environment),
  };
  const plans = new Map<PinnedAgent, RunPlan>();
  const labels = metadataOf({ batch: id, id: "", repeat, attempt: 1, fingerprint: "" });
  for (const agent of new Set(agents)) {
    const plan = await runs.plan({ ...settings, agent });
    checkMetadata({ ...plan.request.metadata, ...labels });
    plans.set(agent, plan);
  }
  attachments.share(mounts);
  const digest = await digestOfSettings({ ...request, plan: plans.get(agents[0]!)! });
  const trials = await trialsOf({ cases, agents, repeat, attachments, settings: digest });
  if (file) {
    for (const traces of [file, earlier.cases.values()]) checkBelonging(traces, trials, file.name);
  }
  const folders = outputs && await OutputFolders.below(outputs.root, { cwd: outputs.cwd, trials });
  return new Batch(runs, {
    ...request,
    id,
    agents,
    settings,
    trials,
    plans,
    file,
    earlier,
    folders,
  });
}

async function agentsOf(
  runs: Runs,
  { agents: references, keepsVersion, cases }: BatchRequest,
  { earlier, file }: { earlier: EarlierRuns; file: ResultsFile | undefined },
): Promise<PinnedAgent[]> {
  const wanted = await Promise.all(references.map((text) => resolveAgentVersion(runs.names, text)));
  const agents = await pinAgents(runs, wanted);
  const latest = agents[0]!;
  const [trace = earlier.cases.values().next().value] = file ?? [];
  if (!keepsVersion || wanted[0]?.version !== undefined) return agents;
  if (trace?.agentId !== latest.id || trace.version === latest.version) return agents;
  const isFinished = cases.every(({ id }) => {
    const stored = file?.get(keyOf({ ...trace, id }));
    return stored && !isResumable(stored);
  });
  if (isFinished) return agents;
  const kept = await pinAgent(runs, { id: latest.id, version: trace.version });
  await runs.warn(
    `the batch goes on with ${labelOf(kept)}, although there is now a version ${latest.version}`,
  );
  return [kept];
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
