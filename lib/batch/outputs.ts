// The files that the run of a case wrote.
import { join, resolve } from "node:path";
import { downloadOutputs, listOutputs, outputsDueInMs, type Runs } from "../runs/mod.ts";
import { cannot } from "../base/errors.ts";
import { labelOf } from "./agents.ts";
import { isCaseFault } from "./attempt.ts";
import { digestOf } from "./digest.ts";
import { type CaseResult, isResumable } from "./result.ts";
import type { Trial } from "./trials.ts";

/** Waits until the engine has had time to find them. A run that called no tool wrote none late. */
async function untilListed(runs: Runs, { tools, finishedAt }: CaseResult): Promise<void> {
  const dueMs = tools.length > 0 ? outputsDueInMs(runs, finishedAt ?? undefined) : 0;
  if (dueMs > 0) await runs.clock.sleep(dueMs, runs.signal);
}

export async function writtenFiles(runs: Runs, result: CaseResult): Promise<string[]> {
  await untilListed(runs, result);
  return (await listOutputs(runs, result.runId!)).map(({ name }) => name);
}

/** A folder for each case, below one for each agent and above one for each repeat if there are several. */
export class OutputFolders {
  readonly #cwd: string;
  readonly #folderOf: (result: CaseResult) => string;

  private constructor(cwd: string, folderOf: (result: CaseResult) => string) {
    this.#cwd = cwd;
    this.#folderOf = folderOf;
  }

  static async below(
    root: string,
    { cwd, trials }: { cwd: string; trials: readonly Trial[] },
  ): Promise<OutputFolders> {
    // By id, since a stored result has the name that the agent had then.
    const labels = new Map(
      trials.map((trial) => [`${trial.agentId}@${trial.version}`, labelOf(trial.agent)]),
    );
    await Deno.mkdir(resolve(cwd, root), { recursive: true }).catch(cannot("create", root));
    const agents = await folderNames([...labels.values()]);
    const cases = await folderNames(trials.map(({ id }) => id));
    const hasRepeats = trials.some(({ repeat }) => repeat > 1);
    return new OutputFolders(cwd, ({ id, agentId, version, repeat }) =>
      join(
        root,
        agents.size > 1 ? agents.get(labels.get(`${agentId}@${version}`)!)! : "",
        // The gate's confirming runs are repeats that no other run of the batch has.
        cases.get(id)! + (repeat > 1 && !hasRepeats ? `+${repeat}` : ""),
        hasRepeats ? String(repeat) : "",
      ));
  }

  /** The result, with its files saved. If some are not, it is `unfinished`, and so tried again. */
  async save(runs: Runs, result: CaseResult): Promise<CaseResult> {
    const { status } = result;
    const outputDir = this.#folderOf(result);
    if (result.outputDir === outputDir || isResumable(result)) return result;
    try {
      await untilListed(runs, result);
      const directory = resolve(this.#cwd, outputDir);
      const { saved, failures } = await downloadOutputs(runs, {
        runId: result.runId!,
        directory,
      });
      if (failures[0]) throw failures[0];
      return { ...result, files: saved.map((file) => file.name), outputDir };
    } catch (error) {
      if (!isCaseFault(error)) throw error;
      return status === "ok" ? { ...result, status: "unfinished", error: error.message } : result;
    }
  }
}

const LONGEST_NAME = 60;

/** A name for each text that is safe on any system, and unlike the others in any letter case. */
async function folderNames(texts: readonly string[]): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  const taken = new Set<string>();
  for (const text of new Set(texts)) {
    const safe = text.replace(/[^\p{L}\p{N}_@.-]|^\.|\.$/gu, "_");
    const plain = [...safe].slice(0, LONGEST_NAME).join("");
    const name = plain === text && !taken.has(text.toLowerCase())
      ? text
      : `${plain}~${(await digestOf(text)).slice(0, 8)}`;
    taken.add(name.toLowerCase());
    names.set(text, name);
  }
  return names;
}
