// The files that the run of a case wrote.
import { join, resolve } from "node:path";
import type { Runs } from "../runs/mod.ts";
import { cannot } from "../base/errors.ts";
import { hasStatus } from "../api/errors.ts";
import { statIfPresent } from "../system/files.ts";
import { labelOf } from "./agents.ts";
import { isCaseFault } from "./attempt.ts";
import { digestOf } from "./digest.ts";
import { agentKeyOf, type CaseResult, isResumable } from "./result.ts";
import type { Trial } from "./trials.ts";

export function writtenFiles(runs: Runs, { runId }: CaseResult): Promise<string[]> {
  return runs.withOutputs(runId!, { hasEnded: true }, ({ files, missing }) => {
    if (missing) throw missing;
    return files.map(({ name }) => name);
  });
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
    { cwd, trials, suiteIds }: {
      cwd: string;
      trials: readonly Trial[];
      suiteIds: Iterable<string>;
    },
  ): Promise<OutputFolders> {
    // By id, since a stored result has the name that the agent had then.
    const labels = new Map(
      trials.map((trial) => [agentKeyOf(trial), labelOf(trial.agent)]),
    );
    await Deno.mkdir(resolve(cwd, root), { recursive: true }).catch(cannot("create", root));
    const agents = await folderNames([...labels.values()]);
    // Of the whole suite, so that a case has the same folder whichever others run.
    const cases = await folderNames([...suiteIds]);
    const hasRepeats = trials.some(({ repeat }) => repeat > 1);
    return new OutputFolders(cwd, ({ id, repeat, ...agent }) =>
      join(
        root,
        agents.size > 1 ? agents.get(labels.get(agentKeyOf(agent))!)! : "",
        // The gate's confirming runs are repeats that no other run of the batch has.
        cases.get(id)! + (repeat > 1 && !hasRepeats ? `+${repeat}` : ""),
        hasRepeats ? String(repeat) : "",
      ));
  }

  /** The result, with its files saved. If some are not, it is `unfinished`, and so tried again. */
  async save(runs: Runs, result: CaseResult): Promise<CaseResult> {
    const { status } = result;
    const outputDir = this.#folderOf(result);
    if (isResumable(result)) return result;
    const directory = resolve(this.#cwd, outputDir);
    const had = new Set<string>();
    if (result.outputDir === outputDir) {
      const { files = [], tools } = result;
      for (const name of files) {
        if (await statIfPresent(join(directory, name)).catch(() => false)) had.add(name);
      }
      // A run that called a tool and has no files may have had them listed late.
      if (had.size === files.length && (files.length > 0 || tools.length === 0)) return result;
    }
    try {
      return await runs.withOutputs(result.runId!, { hasEnded: true }, async (outputs) => {
        const wanted = outputs.files.filter(({ name }) => !had.has(name));
        const failure = (await outputs.save({ directory }, wanted)).failures[0] ?? outputs.missing;
        if (failure) throw failure;
        return { ...result, files: outputs.files.map(({ name }) => name), outputDir };
      });
    } catch (error) {
      if (!isCaseFault(error)) throw error;
      // A run that has been deleted since has nothing more to give, and must not be paid for again.
      if (result.outputDir === outputDir && hasStatus(error, 404)) return result;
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
