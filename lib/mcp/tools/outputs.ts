// The files that an agent wrote. They are read into results, and never saved on this machine.
import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { OrkError, quote } from "../../base/errors.ts";
import { describeLimit, MAX_INPUT_BYTES, readLimited } from "../../base/limits.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { isOver, OUTPUTS_DIRECTORY, type RunOutputs, type Runs } from "../../runs/mod.ts";
import { NEXT_OFFSET, ROW_OFFSET, rowLimit, rowPage, TEXT_OFFSET, textPage } from "../bounds.ts";
import { NEXT, RUN_ID, type ServerState, type Tool, tool } from "../tool.ts";

const MOST_PROBLEMS = 10;

/** For a run that has only just ended, it first waits for the last files to be listed. */
async function withOutputs<T>(
  runs: Runs,
  id: string,
  work: (outputs: RunOutputs) => T | Promise<T>,
): Promise<T> {
  const run = await runs.info(id);
  return await runs.withOutputs(run.id, { hasEnded: isOver(run) }, work);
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
    complete: z.boolean().describe("False while the run may write more, or a file is not listed"),
    next_offset: NEXT_OFFSET,
    next: NEXT,
  }),
  run: async ({ run_id: id, limit, offset }, { runs }) => {
    const { files, isFinal, missing } = await withOutputs(runs, id, (outputs) => outputs);
    const { rows, ...more } = rowPage(files, { offset, limit, again: "list_output_files" });
    const shown = rows.map(({ name, sizeBytes }) => ({ name, size_bytes: sizeBytes }));
    return {
      files: shown,
      complete: isFinal && !missing,
      ...missing && { next: missing.message },
      ...more,
    };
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
    const outputs = await withOutputs(runs, id, (outputs) => outputs);
    const { files } = outputs;
    const file = files.find((file) => file.name === name);
    if (!file) {
      if (outputs.missing) throw outputs.missing;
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
    const bytes = await readLimited(outputs.read(file), MAX_INPUT_BYTES, tooLarge);
    if (!isUtf8(bytes) || bytes.includes(0)) throw unfit("not UTF-8 text");
    const text = redact(new TextDecoder().decode(bytes));
    return { name, ...textPage(text, { offset, again: "read_output_file" }) };
  },
});

export function getPatch({ settings: { roots } }: ServerState): Tool {
  return tool({
    name: "get_patch",
    title: "Get a run's patch",
    description:
      "What the agent changed in the folder that it was given, as a Git diff. A long one " +
      "comes in pages. To merge it into the folder, run `ork runs apply RUN_ID` in a shell.",
    effect: "reads",
    input: z.strictObject({ run_id: RUN_ID, offset: TEXT_OFFSET }),
    output: z.object({
      text: z.string(),
      files_changed: z.int(),
      complete: z.boolean().describe("False while the run is under way, or if `problems` says why"),
      problems: z.array(z.string()).optional(),
      next_offset: NEXT_OFFSET,
      next: NEXT,
    }),
    run: ({ run_id: id, offset }, { runs, redact }) =>
      withOutputs(runs, id, async (outputs) => {
        const { diffsOfRun, patchBytes, patchLines, patchOf } = await import(
          "../../patch/mod.ts"
        );
        const place = { cwd: roots.folders[0] ?? ".", listFolder: roots.list.bind(roots) };
        const patch = await patchOf(outputs, place);
        const diffs = await diffsOfRun(patch);
        const lines = (await Array.fromAsync(patchLines(diffs, { binaryData: false }))).flat();
        const bytes = patchBytes(lines);
        const problems = [...patch.gaps, ...patch.warnings].slice(0, MOST_PROBLEMS);
        return {
          files_changed: diffs.length,
          complete: patch.isFinal && problems.length === 0,
          ...problems.length > 0 && { problems },
          ...textPage(redact(new TextDecoder().decode(bytes)), { offset, again: "get_patch" }),
        };
      }),
  });
}
