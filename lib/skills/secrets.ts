// The rule for secrets, applied to a skill's files.
import { quote, UsageError } from "../base/errors.ts";
import { explainSecrets, type Withheld } from "../base/withheld.ts";
import type { Input } from "../system/input.ts";
import { SecretRule } from "../system/secret_rule.ts";
import { MANIFEST } from "./directory.ts";
import type { FoundSkill, SourceFile } from "./source.ts";

type Readable = Pick<SourceFile, "name" | "read">;

/** `folder` is the skill's own, or the one that holds its archive. */
export async function secretsAmong(
  input: Input,
  { folder, files }: { folder: string; files: readonly Readable[] },
): Promise<Withheld[]> {
  const rule = await SecretRule.forFolder(input, folder);
  const found: Withheld[] = [];
  for (const { name, read } of files) {
    const detail = rule.checkContent(name, await read());
    if (detail) found.push({ path: name, detail });
  }
  return found;
}

/** The files to send. Throws a `UsageError` if `SKILL.md` is not among them. */
export async function withoutSecrets<T extends Readable>(
  input: Input,
  { folder, files, warn }: {
    folder: string;
    files: readonly T[];
    warn(message: string): Promise<void>;
  },
): Promise<T[]> {
  const secrets = await secretsAmong(input, { folder, files });
  if (secrets.some(({ path }) => path === MANIFEST)) throw refusal(folder, secrets);
  if (secrets.length > 0) {
    await warn(`left out, as it ${explainSecrets(secrets)}`);
  }
  return files.filter(({ name }) => !secrets.some(({ path }) => path === name));
}

/** For a caller that must send the whole skill or nothing. */
export async function refuseSecrets(input: Input, skill: FoundSkill): Promise<void> {
  const secrets = await secretsAmong(input, skill);
  if (secrets.length > 0) throw refusal(skill.folder, secrets);
}

function refusal(folder: string, secrets: readonly Withheld[]): UsageError {
  return new UsageError(
    `the skill in ${quote(folder)} ${explainSecrets(secrets)}`,
  );
}
