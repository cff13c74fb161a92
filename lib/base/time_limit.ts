// `node:vm` is slow to load, so import this only from a module that is loaded on demand.
import { createContext, Script } from "node:vm";
import { OrkError } from "./errors.ts";

const CALL = new Script("work()");
const sandbox = createContext({});

/**
 * Stops synchronous `work` after `seconds` with an `OrkError`. A regular expression that
 * backtracks blocks timers and signal handlers, so only V8 itself can stop it.
 */
export function withTimeLimit<T>(seconds: number, work: () => T): T {
  sandbox.work = work;
  try {
    return CALL.runInContext(sandbox, { timeout: seconds * 1000 });
  } catch (error) {
    if (Object(error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new OrkError(`it was stopped after ${seconds}s`);
  } finally {
    sandbox.work = undefined;
  }
}
