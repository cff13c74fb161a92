import assert from "node:assert/strict";
import { runProgram } from "../../scripts/release/support.ts";

/** Runs a program that has to succeed, and returns its stdout. */
export async function succeed(...call: Parameters<typeof runProgram>) {
  const { code, stdout, stderr } = await runProgram(...call);
  assert.equal(code, 0, `${call[0]} ${call[1].join(" ")}\n${stdout}${stderr}`);
  return stdout;
}
