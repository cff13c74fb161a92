// The files that an agent wrote. They are read into results, and never saved on this machine.
import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { OrkError, quote } from "../../base/errors.ts";
import { describeLimit, MAX_INPUT_BYTES, readLimited } from "../../base/limits.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import {
  isOver,
  listOutputs,
  type OutputFile,
  OUTPUTS_DIRECTORY,
  outputsDueInMs,
  readOutput,
  type Runs,
} from "../../runs/mod.ts";
import { NEXT_OFFSET, ROW_OFFSET, rowLimit, rowPage, TEXT_OFFSET, textPage } from "../bounds.ts";
import { NEXT, RUN_ID, tool } from "../tool.ts";

/** For a run that has only just ended, it first waits for the last files to be listed. */
async function settledOutputs(
  runs: Runs,
  id: string,
): Promise<{ files: OutputFile[]; complete: boolean }> {
  const run = await runs.info(id);
  if (isOver(run)) await runs.clock.sleep(outputsDueInMs(runs, run.finishedAt), runs.signal);
  return { files: await listOutputs(runs, id), complete: isOver(run) };
}

export const listOutputFiles = tool({
  name: "list_output_files",
  title: "List a run's output files",
  description: `List the files that the agent wrote to ${OUTPUTS_DIRECTORY}. Only those outlive ` +
    "its sandbox. Read one with read_output_file.",
  effect: "reads",
  input: z.strictObject({
    run_id: RUN_ID,
    limit: rowLimit({ usual: 50, most: 200 }),
    offset: ROW_OFFSET,
  }),
  output: z.object({
    files: z.array(z.object({ name: z.string(), size_bytes: z.number().optional() })),
    total: z.int(),
    complete: z.boolean().describe("False while the run is under way, and may write more"),
    next_offset: NEXT_OFFSET,
    next: NEXT,
  }),
  run: async ({ run_id: id, limit, offset }, { runs }) => {
    const { files, complete } = await settledOutputs(runs, id);
    const { rows, ...more } = rowPage(files, { offset, limit, again: "list_output_files" });
    const shown = rows.map(({ name, sizeBytes }) => ({ name, size_bytes: sizeBytes }));
    return { files: shown, complete, ...more };
  },
});

export const readOutputFile = tool({
  name: "read_output_file",
  title: "Read an output file",
  description: "Read a text file that the agent wrote. A long one comes in pages.",
  effect: "reads",
  input: z.strictObject({
    run_id: RUN_ID,
    name: z.string().describe("The file's name, from list_output_files"),
    offset: TEXT_OFFSET,
  }),
  output: z.object({ name: z.string(), text: z.string(), next_offset: NEXT_OFFSET, next: NEXT }),
  run: async ({ run_id: id, name: given, offset }, { runs, redact }) => {
    // An agent's answer usually gives the whole path.
    const name = given.replace(new RegExp(`^${OUTPUTS_DIRECTORY}/`), "");
    const { files } = await settledOutputs(runs, id);
    const file = files.find((file) => file.name === name);
    if (!file) {
      const near = nearMatches(name, files.map(({ name }) => name));
      throw new OrkError(`run ${id} has no output file named ${quote(name)}`, {
        hints: [...didYouMean(near.map(quote)), "list_output_files shows them."],
      });
    }
    const unfit = (why: string): OrkError =>
      new OrkError(`${quote(name)} is ${why}`, {
        hints: [`This command saves the run's files: ork runs download ${id}`],
      });
    const tooLarge = (): OrkError => unfit(`larger than ${describeLimit(MAX_INPUT_BYTES)}`);
    if ((file.sizeBytes ?? 0) > MAX_INPUT_BYTES) throw tooLarge();
    // All of it for each page, since only the whole can be checked against its hash.
    const bytes = await readLimited(readOutput(runs, id, file), MAX_INPUT_BYTES, tooLarge);
    if (!isUtf8(bytes) || bytes.includes(0)) throw unfit("not UTF-8 text");
    const text = redact(new TextDecoder().decode(bytes));
    return { name, ...textPage(text, { offset, again: "read_output_file" }) };
  },
});
