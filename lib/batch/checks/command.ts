// The check that a program of the user's makes.
import { resolve } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import type { Runs } from "../../runs/mod.ts";
import { Deadline } from "../../system/clock.ts";
import type { Context } from "../../system/context.ts";
import { shellCommand } from "../../system/subprocess.ts";
import type { CaseResult } from "../result.ts";
import type { Verdict } from "./plain.ts";

export interface CommandSetting extends Pick<Context, "run" | "os" | "cwd"> {
  /** Where commands run. */
  directory: string;
  /** Left out of a command's environment. */
  hiddenVariables: readonly string[];
}

const LIMIT_MINUTES = 5;
const LONGEST_DETAIL = 500;
/** With these a shell says that it could not run the program. */
const NOT_STARTED = [126, 127];

export async function commandVerdict(
  { clock, signal }: Runs,
  { command, result }: { command: string; result: CaseResult },
  { run, os, cwd, directory, hiddenVariables }: CommandSetting,
): Promise<Verdict> {
  const { program, args, env } = shellCommand(os, command);
  const tooSlow = (): Error => new Error(`it was stopped after ${LIMIT_MINUTES} minutes`);
  const deadline = new Deadline(clock, LIMIT_MINUTES * 60_000, tooSlow).arm();
  const { pass: _pass, outcome: _outcome, checks: _checks, ...unscored } = result;
  const outputDir = result.outputDir && resolve(cwd(), result.outputDir);
  const decoder = new TextDecoder();
  let said = "";
  const listen = (chunk: Uint8Array): Promise<void> => {
    if (said.length <= LONGEST_DETAIL) said += decoder.decode(chunk, { stream: true });
    return Promise.resolve();
  };
  try {
    const { code } = await run(program, args, {
      cwd: directory,
      env: { ...Object.fromEntries(hiddenVariables.map((name) => [name, undefined])), ...env },
      stdin: `${JSON.stringify({ ...unscored, outputDir })}\n`,
      stdout: listen,
      stderr: listen,
      signal: AbortSignal.any([deadline.signal, signal ?? []].flat()),
      ownGroup: true,
    });
    if (code === 0) return { pass: true };
    const detail = shorten(said.trim(), LONGEST_DETAIL) || `it ended with exit status ${code}`;
    return { pass: NOT_STARTED.includes(code) ? null : false, detail };
  } catch (error) {
    signal?.throwIfAborted();
    return { pass: null, detail: reasonOf(error) };
  } finally {
    deadline.disarm();
  }
}
