import { invalidValue } from "../../base/errors.ts";
import { listWords } from "../../base/text.ts";
import type { Runs } from "../../runs/mod.ts";
import type { Evaluation } from "../summary.ts";

/** `runs` is for what the results do not hold. */
export type ReportWriter = (evaluation: Evaluation, runs: Runs) => string | AsyncIterable<string>;

const WRITERS = new Map<string, () => Promise<ReportWriter>>([
  [".md", async () => (await import("./markdown.ts")).markdownReport],
  [".xml", async () => (await import("./junit.ts")).junitReport],
  [".csv", async () => (await import("./csv.ts")).csvReport],
  [".html", async () => (await import("./html.ts")).htmlReport],
]);

/** The writer that a file's extension names. */
export async function reportWriterFor(path: string): Promise<ReportWriter> {
  const load = WRITERS.get(/\.\w+$/.exec(path)?.[0].toLowerCase() ?? "");
  if (load) return await load();
  throw invalidValue(
    "--report",
    path,
    `a name that ends in ${listWords([...WRITERS.keys()], "or")}`,
  );
}
