// All that a batch or an eval reads on this machine, checked before the first request.
import { basename, dirname, join, sep } from "node:path";
import { invalidValue, quote, UsageError } from "../../base/errors.ts";
import { countOf } from "../../base/text.ts";
import { Attachments } from "../../batch/attachments.ts";
import { parseExpectFlag } from "../../batch/cases/expectations.ts";
import { type CaseFile, readCases } from "../../batch/cases/mod.ts";
import { checkSelection, selectCases } from "../../batch/cases/selection.ts";
import { digestOfMounts } from "../../batch/settings.ts";
import type { Cli } from "../cli.ts";
import { textOrFile } from "../resource/long_values.ts";
import type { WantedMounts } from "../runs/mounts.ts";
import { outputDirectory } from "../runs/outputs.ts";
import { readSetup, type Setup } from "../runs/setup.ts";
import type { BatchFlags } from "./options.ts";

export interface BatchInput {
  flags: BatchFlags;
  file: CaseFile;
  attachments: Attachments;
  setup: Setup;
  mountsDigest: string;
}

export interface InputOptions {
  /** Further files that no `--dir` may send. */
  withheld?: readonly string[];
  /** `--only` may then select none of these cases, and the caller checks it against all the files. */
  isOneOfSeveral?: boolean;
}

export async function readInput(
  cli: Cli,
  flags: BatchFlags,
  { withheld = [], isOneOfSeveral = false }: InputOptions = {},
): Promise<BatchInput> {
  const { results, outputDir, maxTotalCost, prompt: text, promptFile } = flags;
  if (results?.trim() === "" || results === "-") {
    throw invalidValue("--results", results, "the name of a file");
  }
  if (flags.retryFailed && results === undefined) {
    throw new UsageError("--retry-failed needs --results");
  }
  if (maxTotalCost !== undefined && maxTotalCost <= 0) {
    throw invalidValue("--max-total-cost", String(maxTotalCost), "more than 0");
  }
  if (outputDir !== undefined) await outputDirectory(cli, outputDir);
  const template = await textOrFile(cli, { flag: "--prompt", text, file: promptFile });
  if (template?.trim() === "") throw new UsageError("--prompt is blank");

  const setup = await readSetup(cli, flags);
  const own = [results ?? [], outputDir ?? [], withheld].flat();
  setup.mounts &&= await withoutPaths(cli, setup.mounts, own);
  const format = flags.casesFormat || undefined;
  const suite = await readCases(cli.input, flags.cases, {
    format,
    encoding: flags.encoding,
    template,
    expect: flags.expect?.map(parseExpectFlag),
    ignored: flags.ignoreField,
  });
  if (!isOneOfSeveral) checkSelection([suite], flags);
  const file = selectCases(suite, flags);
  if (file.cases.length < suite.cases.length) {
    if (flags.fresh && results !== undefined) {
      throw new UsageError(`--fresh would drop the results of the other cases from ${results}`, {
        hints: ["To run these cases anew, leave out --results, or give it another file."],
      });
    }
    const place = isOneOfSeveral ? ` in ${suite.source}` : "";
    await cli.messages.note(
      `Taking ${file.cases.length} of ${countOf(suite.cases.length, "case")}${place}.`,
    );
  }
  const attachments = await Attachments.read(cli.input, file);
  const mountsDigest = await digestOfMounts(cli.input, setup.mounts ?? { ready: [], folders: [] });
  return { flags, file, attachments, setup, mountsDigest };
}

/** A folder that held the batch's own files would give the answers away, and differ at each start. */
async function withoutPaths(
  cli: Cli,
  mounts: WantedMounts,
  paths: readonly string[],
): Promise<WantedMounts> {
  const real = await Promise.all(paths.map((path) => realPathOf(cli, path)));
  const folders = mounts.folders.map((folder) => {
    const files = folder.files.filter((name) =>
      !real.some((path) => (join(folder.root, name) + sep).startsWith(path + sep))
    );
    if (files.length > 0) return { ...folder, files };
    throw new UsageError(`${quote(folder.root)} holds only the batch's own files`);
  });
  return { ...mounts, folders };
}

/** With its links resolved, as far as it exists. */
export async function realPathOf({ input }: Cli, given: string): Promise<string> {
  const path = await input.resolve(given);
  return await Deno.realPath(path)
    .catch(async () => join(await Deno.realPath(dirname(path)), basename(path)))
    .catch(() => path);
}
