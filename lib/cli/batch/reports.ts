// The files of `--report`.
import { dirname } from "node:path";
import { cannot, quote, reasonOf, UsageError } from "../../base/errors.ts";
import { type ReportWriter, reportWriterFor } from "../../batch/reports/mod.ts";
import type { Evaluation } from "../../batch/summary.ts";
import type { Runs } from "../../runs/mod.ts";
import { checkWritable, statIfPresent, writeFileAtomically } from "../../system/files.ts";
import type { Cli } from "../cli.ts";
import { realPathOf } from "./input.ts";
import type { BatchFlags } from "./options.ts";

export interface Report {
  name: string;
  path: string;
  write: ReportWriter;
}

/** Refuses a report that could not be written or would replace an input, so call it after reading. */
export async function planReports(
  cli: Cli,
  names: readonly string[],
  { results }: BatchFlags,
): Promise<Report[]> {
  const reports: Report[] = [];
  for (const name of names) {
    const write = await reportWriterFor(name);
    const path = await realPathOf(cli, name);
    await checkWritable(path).catch((cause: unknown) => {
      throw new UsageError(`cannot write ${quote(name)}: ${reasonOf(cause)}`, { cause });
    });
    if (results !== undefined && path === await realPathOf(cli, results)) {
      throw new UsageError(`--report would replace ${quote(name)}, the file of --results`);
    }
    if (await isAmong(path, cli.input.pathsRead)) {
      throw new UsageError(`--report would replace ${quote(name)}, which this command reads`);
    }
    reports.push({ name, path, write });
  }
  return reports;
}

/** By identity, so that a link or another letter case names the same file. */
async function isAmong(path: string, others: Iterable<string>): Promise<boolean> {
  const file = await statIfPresent(path);
  if (!file?.isFile) return false;
  for (const other of others) {
    const { dev, ino } = await statIfPresent(other) ?? {};
    if (other === path || (ino && ino === file.ino && dev === file.dev)) return true;
  }
  return false;
}

export async function writeReports(
  cli: Cli,
  reports: readonly Report[],
  { evaluation, runs }: { evaluation: Evaluation; runs: Runs },
): Promise<void> {
  for (const report of reports) await saveReport(cli, report, report.write(evaluation, runs));
}

export async function saveReport(
  { messages }: Cli,
  { name, path }: Report,
  text: ReturnType<ReportWriter>,
): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true }).catch(cannot("write", name));
  await writeFileAtomically(path, typeof text === "string" ? text : encoded(text));
  await messages.hint(`Wrote ${name}`);
}

async function* encoded(parts: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  for await (const part of parts) yield new TextEncoder().encode(part);
}
