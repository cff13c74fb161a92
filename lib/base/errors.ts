import { shorten } from "./text.ts";

/** Why a command ended without success. Each kind has its own exit code. */
export type FailureKind =
  | "failure"
  | "usage"
  | "auth"
  | "not-found"
  | "waiting"
  | "changes"
  | "unmet"
  | "hangup"
  | "interrupted"
  | "terminated";

export interface ErrorDetails {
  kind?: FailureKind;
  /** What to do next, printed under the message. */
  hints?: readonly string[];
  cause?: unknown;
}

/** A failure that ork can explain. */
export class OrkError extends Error {
  readonly kind: FailureKind;
  hints: readonly string[];

  constructor(message: string, { kind = "failure", hints = [], cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.kind = kind;
    this.hints = hints;
  }

  /** Adds advice on the way up. Unlike a new error, this keeps the class and its fields. */
  addHints(...hints: string[]): this {
    this.hints = [...this.hints, ...hints];
    return this;
  }
}

/** A wrong command line or unusable input. */
export class UsageError extends OrkError {
  constructor(message: string, details: Omit<ErrorDetails, "kind"> = {}) {
    super(message, { ...details, kind: "usage" });
  }
}

/** Ends a command with the exit code of `kind`, once all that there is to say has been said. */
export class SilentExit extends OrkError {
  constructor(kind: FailureKind = "failure") {
    super(`ended as ${kind}`, { kind });
  }
}

/** Whether it is a failure to report. A `SilentExit` or a fault in ork must end the command instead. */
export function isFailure(error: unknown): error is OrkError {
  return error instanceof OrkError && !(error instanceof SilentExit);
}

export function isNotFound(error: unknown): boolean {
  return error instanceof OrkError && error.kind === "not-found";
}

/** Ctrl-C, or a prompt that was abandoned. */
export class InterruptedError extends SilentExit {
  constructor() {
    super("interrupted");
  }
}

/** The reader of stdout has gone, as `head` does once it has enough. */
export class ClosedPipeError extends Error {}

/** The innermost reason for an error, less the runtime's error number and repeated path. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause instanceof Error && !(error instanceof OrkError)) return reasonOf(error.cause);
  return error.message.replace(/ \(os error \d+\).*$/s, "");
}

/** A user's or server's value as it appears in a message: quoted, on one line, and short. */
export function quote(value: string): string {
  return JSON.stringify(shorten(value, 200));
}

/** For `catch`: turns a fault of the file system into `cannot create "/path": reason`. */
export function cannot(verb: string, path: string): (cause: unknown) => never {
  return (cause) => {
    throw new OrkError(`cannot ${verb} ${quote(path)}: ${reasonOf(cause)}`, { cause });
  };
}

/** A file or directory that the user pointed at cannot be read. */
export function unreadable(path: string, cause: unknown): UsageError {
  return new UsageError(`cannot read ${quote(path)}: ${reasonOf(cause)}`, { cause });
}

export function invalidValue(flag: string, value: string, expected: string): UsageError {
  return new UsageError(`invalid value ${quote(value)} for ${flag}: expected ${expected}`);
}
