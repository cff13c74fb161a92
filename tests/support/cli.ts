// Runs the whole CLI in process, from the root command, against a context that a test controls.
import root from "../../commands/mod.ts";
import type { Context, OutputStream, Prompter } from "../../lib/system/context.ts";
import { Interrupts } from "../../lib/system/interrupts.ts";
import { runProgram } from "../../lib/cli/program.ts";
import { type Clock, systemClock } from "../../lib/system/clock.ts";
import { networkFetch } from "../../lib/system/network.ts";
import { processRunner } from "../../lib/system/subprocess.ts";

export interface OrkOptions extends Partial<Pick<Context, "fetch" | "run" | "clock" | "os">> {
  /** A server to talk to. Sets the registry URL and an API key. */
  server?: { url: string; apiKey?: string };
  /** The whole environment; nothing is inherited. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  stdin?: string | Uint8Array | ReadableStream<Uint8Array>;
  /** Makes the three streams a terminal, this many columns wide (100 for `true`). */
  terminal?: boolean | number;
  /** Any prompt that is not given here fails the command. */
  prompts?: Partial<Prompter>;
}

export const TEST_KEY = "test-api-key";

/** Pauses take no time and are recorded; deadlines are real. */
export function instantClock(): Clock & { sleeps: number[] } {
  const sleeps: number[] = [];
  return {
    ...systemClock,
    sleeps,
    sleep(ms, signal) {
      sleeps.push(ms);
      return systemClock.sleep(0, signal);
    },
  };
}

function recorder(terminal: OrkOptions["terminal"], onWrite: () => void) {
  const chunks: Uint8Array[] = [];
  const decoder = new TextDecoder();
  let text = "";
  const stream: OutputStream = {
    isTerminal: Boolean(terminal),
    columns: () => typeof terminal === "number" ? terminal : terminal ? 100 : 80,
    rows: () => 40,
    write(content) {
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      chunks.push(bytes);
      text += decoder.decode(bytes, { stream: true });
      onWrite();
      return Promise.resolve();
    },
  };
  return { stream, chunks, text: () => text };
}

export function testContext(options: OrkOptions = {}, onWrite = () => {}) {
  const { server, terminal, stdin } = options;
  const env: Record<string, string | undefined> = {
    NO_COLOR: "1",
    LANG: "C.UTF-8",
    TZ: "UTC",
    ...server && { ORCA_REGISTRY_URL: server.url, ORCA_API_KEY: server.apiKey ?? TEST_KEY },
    ...options.env,
  };
  const stdout = recorder(terminal, onWrite);
  const stderr = recorder(terminal, onWrite);
  const unexpected = ({ message }: { message: string }) =>
    Promise.reject(new Error(`unexpected prompt: ${message}`));
  const context: Context = {
    env: (name) => env[name] || undefined,
    cwd: () => options.cwd ?? Deno.cwd(),
    os: options.os ?? Deno.build.os,
    stdin: {
      isTerminal: Boolean(terminal) && stdin === undefined,
      hasInput: () => Boolean(stdin),
      open: () => stdin instanceof ReadableStream ? stdin : new Blob([stdin ?? ""]).stream(),
    },
    stdout: stdout.stream,
    stderr: stderr.stream,
    clock: options.clock ?? instantClock(),
    fetch: options.fetch ?? networkFetch((name) => env[name] || undefined),
    prompts: {
      pick: unexpected,
      choose: unexpected,
      confirm: unexpected,
      text: unexpected,
      secret: unexpected,
      compose: unexpected,
      fullScreen: () => unexpected({ message: "a full screen" }),
      keepTyping: () => Promise.resolve(() => {}),
      ...options.prompts,
    },
    run: options.run ?? processRunner(() => JSON.parse(JSON.stringify(env))),
    interrupts: new Interrupts(),
  };
  return { context, stdout, stderr };
}

/** Starts a command that the test will watch or interrupt. */
export function startOrk(argv: string[], options: OrkOptions = {}) {
  let changed = Promise.withResolvers<void>();
  const notify = () => {
    changed.resolve();
    changed = Promise.withResolvers();
  };
  const { context, stdout, stderr } = testContext(options, notify);
  let ended = false;
  const result = runProgram(root, argv, context).then((code) => {
    ended = true;
    notify();
    return {
      code,
      stdout: stdout.text(),
      stderr: stderr.text(),
      json: () => JSON.parse(stdout.text()),
      ndjson: () => stdout.text().split("\n").filter(Boolean).map((line) => JSON.parse(line)),
      bytes: () => new Blob(stdout.chunks).bytes(),
    };
  });
  return {
    result,
    interrupts: context.interrupts,
    /** Resolves once stdout or stderr matches, and rejects if the command ends first. */
    async waitFor(pattern: RegExp) {
      while (true) {
        const match = pattern.exec(stdout.text()) ?? pattern.exec(stderr.text());
        if (match) return match;
        if (ended) throw new Error(`ended without ${pattern}:\n${stdout.text()}${stderr.text()}`);
        await changed.promise;
      }
    },
  };
}

export function ork(argv: string[], options: OrkOptions = {}) {
  return startOrk(argv, options).result;
}
