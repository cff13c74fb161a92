import { abortable, systemClock } from "../system/clock.ts";
import { ClosedPipeError, OrkError, reasonOf } from "../base/errors.ts";
import { writeAll } from "../system/files.ts";
import { processRunner } from "../system/subprocess.ts";
import type { Context, OutputStream } from "../system/context.ts";
import { networkFetch, trustSystemCertificates } from "../system/network.ts";
import {
  isReaderGone,
  stdinHasInput,
  stdoutWriter,
  type Write,
  writeStderr,
} from "../system/stdio.ts";
import { trapSignals } from "./signals.ts";
import { lazyPrompter } from "./prompt/lazy.ts";
import { Interrupts } from "../system/interrupts.ts";

/** The context of the real process. Installs its signal handlers. */
export function systemContext(): Context {
  const interrupts = new Interrupts();
  trapSignals(interrupts);
  const inherited = Deno.env.toObject();
  trustSystemCertificates();
  const env: Context["env"] = (name) => {
    const value = Deno.env.get(name);
    // An MCP client hands on its set-up's placeholder for a variable that it does not have itself.
    const isPlaceholder = value?.replace(/^\$\{(?:env:)?(\w+)(?::-)?\}$/, "$1") === name &&
      value !== name;
    return isPlaceholder ? undefined : value || undefined;
  };
  const stderr = outputStream(Deno.stderr, writeStderr);
  const writeStdout = stdoutWriter();
  // A terminal is still written to after an interrupt, to put it back as it was.
  const stopping = Deno.stdout.isTerminal() ? undefined : interrupts.signal;
  const stdout = outputStream(Deno.stdout, (bytes) => abortable(writeStdout(bytes), stopping));
  const context: Context = {
    env,
    cwd: () => Deno.cwd(),
    os: Deno.build.os,
    stdin: {
      isTerminal: Deno.stdin.isTerminal(),
      hasInput: stdinHasInput,
      open: () => Deno.stdin.readable,
    },
    stdout,
    // There is nowhere to report a failure to write a message.
    stderr: { ...stderr, write: (content) => stderr.write(content).catch(() => {}) },
    clock: systemClock,
    fetch: networkFetch(env),
    prompts: lazyPrompter(() => context),
    run: processRunner(() => inherited),
    interrupts,
  };
  return context;
}

function outputStream(
  stream: { isTerminal(): boolean },
  write: Write,
): OutputStream {
  const encoder = new TextEncoder();
  let previous: Promise<unknown> = Promise.resolve();
  async function writeWhole(content: string | Uint8Array): Promise<void> {
    try {
      await writeAll({ write }, typeof content === "string" ? encoder.encode(content) : content);
    } catch (error) {
      if (error instanceof OrkError) throw error;
      if (isReaderGone(error)) throw new ClosedPipeError();
      throw new OrkError(`cannot write the output: ${reasonOf(error)}`, { cause: error });
    }
  }
  const isTerminal = stream.isTerminal();
  return {
    isTerminal,
    columns: () => (isTerminal && consoleSize()?.columns) || 80,
    rows: () => (isTerminal && consoleSize()?.rows) || 24,
    write(content: string | Uint8Array): Promise<void> {
      // Partial writes of two callers must not interleave.
      const written = previous.then(() => writeWhole(content));
      previous = written.catch(() => {});
      return written;
    },
  };
}

function consoleSize(): { columns: number; rows: number } | undefined {
  try {
    return Deno.consoleSize();
  } catch {
    // The terminal has gone.
    return undefined;
  }
}
