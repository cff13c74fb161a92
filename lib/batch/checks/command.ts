// The check that a program of the user's makes.
import { resolve } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import type { Runs } from "../../runs/mod.ts";
import { Deadline } from "../../system/clock.ts";
import type { Context } from "../../system/context.ts";
import { NOT_STARTED, shellCommand, unset } from "../../system/subprocess.ts";
import type { CaseResult } from "../result.ts";
import type { Evidence } from "./evidence.ts";
import type { CommandPlace } from "./check.ts";
import type { Verdict } from "./plain.ts";
import type { Scratch, SentFolder } from "./scratch.ts";

export interface CommandSetting extends Pick<Context, "run" | "os" | "cwd"> {
  /** The folder of the cases. */
  directory: string;
  /** Needed if any command runs in a patched copy of them. */
  folders: readonly SentFolder[];
  /** Left out of a command's environment. */
  hiddenVariables: readonly string[];
}

const LIMIT_MINUTES = 5;
const LONGEST_DETAIL = 500;
const DETAIL_HEAD = 150;

interface Request {
  command: string;
  place: CommandPlace | undefined;
  result: CaseResult;
  evidence: Evidence;
}

export async function commandVerdict(
  runs: Runs,
  request: Request,
  setting: CommandSetting,
): Promise<Verdict> {
  const { place, evidence } = request;
  const { directory, folders } = setting;
  const runIn = (scratch: Scratch): Promise<Verdict> =>
    execute(runs, { ...request, scratch }, setting);
  if (!place) return await runIn({ cwd: directory, env: {} });
  const { withScratch } = await import("./scratch.ts");
  return await evidence.withOutputs((outputs) => withScratch(outputs, { place, folders }, runIn));
}

async function execute(
  { clock, signal }: Runs,
  { command, result, scratch }: Request & { scratch: Scratch },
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
    said += decoder.decode(chunk, { stream: true });
    // A test runner says what failed at the end.
    if (said.length > LONGEST_DETAIL) {
      said = `${said.slice(0, DETAIL_HEAD)}...${said.slice(DETAIL_HEAD + 3 - LONGEST_DETAIL)}`;
    }
    return Promise.resolve();
  };
  try {
    const { code } = await run(program, args, {
      cwd: scratch.cwd,
      env: {
        ...unset(hiddenVariables),
        ORK_CASES_DIR: directory,
        ...scratch.env,
        ...env,
      },
      stdin: `${JSON.stringify({ ...unscored, outputDir })}\n`,
      stdout: listen,
      stderr: listen,
      signal: AbortSignal.any([deadline.signal, signal ?? []].flat()),
      ownGroup: true,
    });
    if (code === 0) return { pass: true };
    const detail = said.trim().toWellFormed() || `it ended with exit status ${code}`;
    return { pass: NOT_STARTED.includes(code) ? null : false, detail };
  } catch (error) {
    signal?.throwIfAborted();
    return { pass: null, detail: reasonOf(error) };
  } finally {
    deadline.disarm();
  }
}
