// The check on what an output file holds.
import { OrkError, quote } from "../../base/errors.ts";
import { describeLimit, MAX_INPUT_BYTES, readLimited } from "../../base/limits.ts";
import type { RunOutputs } from "../../runs/mod.ts";
import { containsWhole } from "./numbers.ts";
import { canonical, filePattern, type Verdict } from "./plain.ts";

/** One file of that name has to hold all of `texts`. */
export async function fileVerdict(
  outputs: RunOutputs,
  { name, texts }: { name: string; texts: readonly string[] },
): Promise<Verdict> {
  const pattern = filePattern(name);
  let detail = `no output file is named ${quote(name)}`;
  for (const file of outputs.files.filter((file) => pattern.test(file.name.normalize()))) {
    const tooLarge = (): OrkError =>
      new OrkError(`${quote(file.name)} is larger than ${describeLimit(MAX_INPUT_BYTES)}`);
    const bytes = await readLimited(outputs.read(file), MAX_INPUT_BYTES, tooLarge);
    const content = canonical(new TextDecoder().decode(bytes));
    const lacking = texts.find((text) => !containsWhole(content, canonical(text)));
    if (lacking === undefined) return { pass: true };
    detail = `${quote(file.name)} lacks ${quote(lacking)}`;
  }
  return { pass: false, detail };
}
