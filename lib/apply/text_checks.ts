// Slips in the text that a plan would publish. Text that the server has already is not checked.
import { basename } from "node:path";
import { conflictLine } from "../base/conflict_markers.ts";
import { explainSecrets } from "../base/withheld.ts";
import { MANIFEST } from "../skills/directory.ts";
import { folderOf } from "../system/folder_of.ts";
import type { Input } from "../system/input.ts";
import { SecretRule } from "../system/secret_rule.ts";
import { KINDS } from "./kinds/mod.ts";
import { textsIn } from "./pasted_secrets.ts";
import type { PlanStep } from "./plan_step.ts";
import { locate, throwIfAny } from "./problems.ts";

/** Throws one `UsageError` with every pasted secret and unresolved merge conflict. */
export async function checkNewText(input: Input, steps: readonly PlanStep[]): Promise<void> {
  const problems: string[] = [];
  for (const { kind, source, changes } of steps.filter(({ changes }) => changes.length > 0)) {
    const file = basename(source.file);
    // A skill's files were checked for secrets when they were read, and may be test data.
    const isSkill = kind === KINDS.Skill;
    const texts = changes.flatMap(({ path, after }) => textsIn(after, path))
      .filter(({ path }) => !isSkill || path.at(-1) === MANIFEST);
    const rule = isSkill
      ? undefined
      : await SecretRule.forFolder(input, await input.resolve(folderOf(source.file)));
    for (const { path, text } of texts) {
      const [line, detail] = [conflictLine(text), rule?.checkContent(file, text)];
      const message = line
        ? `has an unresolved merge conflict on its line ${line}`
        : detail && explainSecrets([{ path: file, detail }]);
      if (message) problems.push(locate(source, { path, message }));
    }
  }
  throwIfAny(problems);
}
