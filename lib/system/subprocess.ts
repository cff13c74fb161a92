import { abortable, systemClock } from "./clock.ts";

/** Where a child's output goes: into the result, nowhere, or to a function chunk by chunk. */
export type Sink = "capture" | "ignore" | ((chunk: Uint8Array) => Promise<void>);

export interface ProcessOptions {
  /** Added to ork's own environment; `undefined` removes a variable. Secrets go here, not in `args`. */
  env?: Readonly<Record<string, string | undefined>>;
  cwd?: string;
  /** Empty by default. The child need not read it. */
  stdin?: string | Uint8Array | ReadableStream<Uint8Array>;
  /** Captured by default. */
  stdout?: Sink;
  stderr?: Sink;
  /**
   * Ends the child with SIGTERM, and with SIGKILL two seconds later. The call then rejects with
   * the signal's reason. A sink that rejects ends the child in the same way.
   */
  signal?: AbortSignal;
  /**
   * Makes ending the child end all that it started too. Such a child cannot open the terminal, and
   * learns of Ctrl-C only through `signal`.
   */
  ownGroup?: boolean;
  /** With `ownGroup`: ends the group when the child exits, and when ork dies, even of SIGKILL. */
  supervised?: boolean;
  /** Puts the child in a session of its own, so that it outlives ork and misses its Ctrl-C. */
  detached?: boolean;
}

export interface ProcessResult {
  code: number;
  stdout: string;
  stderr: string;
}

/**
 * Runs a program with no shell, and resolves once it has exited, even if a daemon that it started
 * keeps its pipes open. A missing program is `Deno.errors.NotFound`.
 */
export type RunProcess = (
  program: string,
  args: readonly string[],
  options?: ProcessOptions,
) => Promise<ProcessResult>;

export interface ShellCommand {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/**
 * How to run a user's command line in the system's shell. The line travels in the environment,
 * since it may hold a secret and other users can see a process's arguments.
 */
export function shellCommand(os: typeof Deno.build.os, line: string): ShellCommand {
  const env = { ORK_SHELL_COMMAND: line };
  return os === "windows"
    ? { program: "cmd", args: ["/d", "/c", "%ORK_SHELL_COMMAND%"], env }
    : { program: "/bin/sh", args: ["-c", 'eval "$ORK_SHELL_COMMAND"'], env };
}

/** A shell's exit statuses for a command that is not executable, and for one that is not found. */
export const NOT_STARTED: readonly number[] = [126, 127];

/** The part of a child's `env` that keeps these variables from it. */
export function unset(names: readonly string[]): Record<string, undefined> {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

/** A `RunProcess` whose children start from the given environment. */
export function processRunner(environment: () => Record<string, string>): RunProcess {
  return async (program, args, options = {}) => {
    const { stdin, stdout = "capture", stderr = "capture", signal } = options;
    const { cwd, ownGroup = false, detached = false } = options;
    signal?.throwIfAborted();
    const variables = Object.entries({ ...environment(), ...options.env })
      .filter((entry): entry is [string, string] => entry[1] !== undefined);
    const child = new Deno.Command(program, {
      args: [...args],
      env: Object.fromEntries(variables),
      clearEnv: true,
      stdin: stdin === undefined ? "null" : "piped",
      stdout: stdout === "ignore" ? "null" : "piped",
      stderr: stderr === "ignore" ? "null" : "piped",
      detached: detached || (ownGroup && Deno.build.os !== "windows"),
      ...(cwd && { cwd }),
    }).spawn();
    if (detached) child.unref();
    const watchdog = options.supervised ? startWatchdog(child.pid) : undefined;
    const over = new AbortController();
    const watch = { exited: child.status, signal: over.signal };
    if (stdin !== undefined) {
      // A broken pipe only means that the child did not want the rest.
      const input = stdin instanceof ReadableStream
        ? stdin
        : new Blob([stdin as BlobPart]).stream();
      input.pipeTo(child.stdin, watch).catch(() => {});
    }
    try {
      const finished = Promise.all([
        stdout === "ignore" ? "" : drain(child.stdout, stdout, watch),
        stderr === "ignore" ? "" : drain(child.stderr, stderr, watch),
        child.status,
      ]);
      const [out, err, { code }] = await abortable(finished, signal);
      if (watchdog) await endGroup(child);
      return { code, stdout: out, stderr: err };
    } catch (error) {
      over.abort();
      await (ownGroup ? endGroup(child) : endChild(child));
      throw signal?.aborted ? signal.reason : error;
    } finally {
      over.abort();
      await watchdog?.dismiss();
    }
  };
}

/** A shell that ends the process group if its stdin closes first, as it does when ork dies. */
function startWatchdog(group: number): { dismiss(): Promise<void> } | undefined {
  if (Deno.build.os === "windows") return undefined;
  const script = 'read -r _ || { kill -s TERM -- "-$1" && sleep "$2" && kill -s KILL -- "-$1"; }';
  const shell = new Deno.Command("/bin/sh", {
    args: ["-c", script, "ork-watchdog", String(group), String(GRACE_MS / 1000)],
    clearEnv: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  return {
    async dismiss(): Promise<void> {
      await new Blob(["\n"]).stream().pipeTo(shell.stdin).catch(() => {});
      await shell.status;
    },
  };
}

const TICK_MS = 20;
/** How long a pipe may stay empty, in all, once the child has exited. */
const EMPTY_TICKS = 10;
/** No more than this of the child's own output can be left in a pipe when it exits. */
const PIPE_CAPACITY = 1024 * 1024;

/**
 * Reads to the end of the stream, or until all that the child wrote must have been read. Ticks are
 * counted instead of time, so that neither a busy machine nor a slow sink loses output.
 */
async function drain(
  stream: ReadableStream<Uint8Array>,
  sink: Exclude<Sink, "ignore">,
  { exited, signal }: { exited: Promise<unknown>; signal: AbortSignal },
): Promise<string> {
  const reader = stream.getReader();
  const close = (): void => void reader.cancel().catch(() => {});
  signal.addEventListener("abort", close);
  let state: "reading" | "writing" | "closed" = "reading";
  let ticker: ReturnType<typeof setInterval> | undefined;
  let ticksLeft = EMPTY_TICKS;
  let bytesLeft = Infinity;
  void exited.then(() => {
    if (state === "closed") return;
    bytesLeft = PIPE_CAPACITY;
    ticker = setInterval(() => state === "reading" && --ticksLeft === 0 && close(), TICK_MS);
  });
  const decoder = new TextDecoder();
  let text = "";
  try {
    while (bytesLeft >= 0) {
      state = "reading";
      const { value: chunk } = await reader.read();
      if (!chunk) break;
      state = "writing";
      bytesLeft -= chunk.length;
      if (sink === "capture") text += decoder.decode(chunk, { stream: true });
      else await sink(chunk);
    }
    return text + decoder.decode();
  } finally {
    state = "closed";
    clearInterval(ticker);
    close();
  }
}

/** Shorter than the time that ork gives itself to clean up after Ctrl-C. */
const GRACE_MS = 2000;

async function endChild(child: Deno.ChildProcess): Promise<void> {
  delivered(() => child.kill("SIGTERM"));
  const timer = setTimeout(() => delivered(() => child.kill("SIGKILL")), GRACE_MS);
  await child.status;
  clearTimeout(timer);
}

async function endGroup(child: Deno.ChildProcess): Promise<void> {
  if (Deno.build.os === "windows") {
    await new Deno.Command("taskkill", { args: ["/T", "/F", "/PID", String(child.pid)] }).output();
    return await endChild(child);
  }
  const send = (signal: Deno.Signal): boolean => delivered(() => Deno.kill(-child.pid, signal));
  send("SIGTERM");
  // SIGCONT finds out whether any of the group is left, and wakes one that was stopped.
  for (let waited = 0; waited < GRACE_MS && send("SIGCONT"); waited += TICK_MS) {
    await systemClock.sleep(TICK_MS);
  }
  send("SIGKILL");
  await child.status;
}

/** Signalling a process that has gone throws. */
function delivered(send: () => void): boolean {
  try {
    send();
    return true;
  } catch {
    return false;
  }
}
