// The process's own streams.
//
// Another program that shares stdout or stderr, as Node does with its children, may have made them
// non-blocking. A write to a full pipe then fails instead of waiting, and `Deno.stdout` does not say
// how much of it went out, so it can be neither resumed nor repeated.
import { systemClock } from "./clock.ts";

/** Resolves to the number of bytes taken, which may be 0. */
export type Write = (bytes: Uint8Array) => number | Promise<number>;

const RETRY_MS = 2;
const O_NONBLOCK = 0o4000;

export function stdoutWriter(): (bytes: Uint8Array) => Promise<number> {
  const usual: Write = Deno.stdout.isTerminal()
    ? (bytes) => Deno.stdout.writeSync(bytes)
    // A pipe can stay full for ever, and a synchronous write would keep signals from being handled.
    : (bytes) => Deno.stdout.write(bytes);
  let careful: Promise<Write | undefined> | undefined;
  return async (bytes) => {
    // The other program can make the change at any time.
    if (!careful && mayBeNonBlocking()) careful = carefulWriter();
    return await (await careful ?? usual)(bytes);
  };
}

/** `Deno.stderr` has no buffer, so a write that fails has written nothing. */
export const writeStderr: Write = patient((bytes) => Deno.stderr.writeSync(bytes));

function patient(write: Write): Write {
  return async (bytes) => {
    try {
      return await write(bytes);
    } catch (error) {
      if (!(error instanceof Deno.errors.WouldBlock)) throw error;
      await systemClock.sleep(RETRY_MS);
      return 0;
    }
  };
}

// Only Linux tells. Windows has no such mode.
function mayBeNonBlocking(): boolean {
  if (Deno.build.os !== "linux") return Deno.build.os !== "windows";
  try {
    const flags = /^flags:\s*(\d+)/m.exec(Deno.readTextFileSync("/proc/self/fdinfo/1"))?.[1];
    return (parseInt(flags ?? "0", 8) & O_NONBLOCK) !== 0;
  } catch {
    return false;
  }
}

/** Another way to stdout, which loses no count. A file needs none. */
async function carefulWriter(): Promise<Write | undefined> {
  const info = await Deno.stat("/dev/stdout").catch(() => undefined);
  if (!info || info.isFile) return undefined;
  const file = await Deno.open("/dev/stdout", { write: true }).catch(() => undefined);
  if (file) return patient((bytes) => file.write(bytes));
  if (!info.isSocket && !info.isFifo) return undefined;
  // Linux does not open a socket again, nor another user's pipe.
  const socket = new (await import("node:net")).Socket({ fd: 1, readable: false });
  // The callback of the write gets the error too.
  socket.on("error", () => {});
  return (bytes) =>
    new Promise((resolve, reject) =>
      socket.write(bytes, (error) => error ? reject(error) : resolve(bytes.length))
    );
}

/** Whether a write failed because its reader has gone. A socket that had unread data is reset. */
export function isReaderGone(error: unknown): boolean {
  return error instanceof Deno.errors.BrokenPipe ||
    ["EPIPE", "ECONNRESET"].includes(Object(error).code);
}

export function stdinHasInput(): boolean {
  try {
    const { isFifo, isFile, size } = Deno.statSync("/dev/stdin");
    return isFifo ? !isClosedAndEmpty() : isFile && size > 0;
  } catch {
    // Windows has no such path.
    return false;
  }
}

const [POLLIN, POLLHUP] = [0x1, 0x10];

// Reading would take the input from whatever reads it next, such as a shell's `while read`.
function isClosedAndEmpty(): boolean {
  const libc = Deno.dlopen(Deno.build.os === "darwin" ? "libSystem.dylib" : "libc.so.6", {
    poll: { parameters: ["buffer", "usize", "i32"], result: "i32" },
  });
  // A `struct pollfd` for descriptor 0: the descriptor, the events asked for, and those found.
  const request = Int16Array.of(0, 0, POLLIN, 0);
  libc.symbols.poll(request, 1n, 0);
  libc.close();
  return request[3] === POLLHUP;
}
