// From the flags that describe a run to its settings, goals and mounts.
import { invalidValue, UsageError } from "../../base/errors.ts";
import {
  checkMetadata,
  type Goals,
  type Mount,
  type Recipient,
  RUBRIC_LIMITS,
  type RunSettings,
} from "../../runs/mod.ts";
import { sourceName } from "../../system/input.ts";
import type { Cli } from "../cli.ts";
import { nonBlank, nonBlankItems } from "../parse/values.ts";
import { textOrFile } from "../resource/long_values.ts";
import type { WantedMounts } from "./mounts.ts";
import { DEFAULT_ITERATIONS, type GoalFlags, type SetupFlags } from "./options.ts";
import { readTools } from "./tools.ts";

export interface Setup {
  settings: Omit<RunSettings, "agent">;
  /** Two or more, or none. A single model is in `settings`. */
  comparedModels: string[];
  goals: Goals;
  /** Unset when nothing is to be mounted. */
  mounts: WantedMounts | undefined;
}

const LONGEST_SYSTEM_PROMPT = 100_000;

/** Reads and checks all local input. It sends no request. */
export async function readSetup(cli: Cli, flags: SetupFlags): Promise<Setup> {
  const { maxCost, maxTokens, metadata = {}, file, dir, repo, repoTokenFile, memory } = flags;
  if (maxCost !== undefined && maxCost <= 0) {
    throw invalidValue("--max-cost", String(maxCost), "more than 0");
  }
  checkMetadata(metadata);
  const system = nonBlank(
    await textOrFile(cli, { flag: "--system", text: flags.system, file: flags.systemFile }),
  );
  if (flags.systemFile !== undefined && !system) {
    throw new UsageError(`${sourceName(flags.systemFile)} is empty`);
  }
  if (system && system.length > LONGEST_SYSTEM_PROMPT) {
    throw new UsageError(
      `the system prompt is longer than the limit of ${LONGEST_SYSTEM_PROMPT} characters`,
    );
  }
  const mountsAny = (file ?? dir ?? repo ?? repoTokenFile ?? memory) !== undefined;
  const models = [...new Set(nonBlankItems(flags.model))];
  return {
    comparedModels: models.length > 1 ? models : [],
    settings: {
      ...await readTools(cli, flags),
      environment: nonBlank(flags.environment),
      vaults: nonBlankItems(flags.vaultId),
      model: models.length === 1 ? models[0] : undefined,
      system,
      metadata,
      budget: { maxCostUsd: maxCost, maxTokens },
    },
    goals: await readGoals(cli, flags),
    mounts: mountsAny ? await (await import("./mounts.ts")).readMounts(cli, flags) : undefined,
  };
}

async function readGoals(
  { input }: Cli,
  { rubric, maxIterations, outputSchema }: GoalFlags,
): Promise<Goals> {
  const goals: Goals = {};
  if (rubric !== undefined) {
    const text = (await input.text(rubric)).trim();
    if (text === "") throw new UsageError(`${sourceName(rubric)} is empty`);
    if (text.length > RUBRIC_LIMITS.characters) {
      throw new UsageError(
        `${sourceName(rubric)} is longer than the limit of ${RUBRIC_LIMITS.characters} characters`,
      );
    }
    goals.rubric = { text, maxIterations: maxIterations ?? DEFAULT_ITERATIONS };
  } else if (maxIterations !== undefined) throw new UsageError("--max-iterations needs --rubric");
  if (outputSchema !== undefined) {
    const schema = await input.value(outputSchema);
    const { compileAnswerSchema } = await import("../../base/json_schema.ts");
    goals.schema = { schema, check: compileAnswerSchema(schema, sourceName(outputSchema)) };
  }
  return goals;
}

/** The mounts for a run or for new runs of some agents, which show their upload on a terminal. */
export async function mountsFor(
  cli: Cli,
  { mounts, settings: { deny } }: Pick<Setup, "mounts" | "settings">,
  to: Recipient["to"],
): Promise<Mount[]> {
  if (!mounts) return [];
  const [{ resolveMounts }, { withUploadProgress }] = await Promise.all([
    import("./mounts.ts"),
    import("./upload_progress.ts"),
  ]);
  return withUploadProgress(cli, await resolveMounts(cli, mounts, { to, deny }));
}
