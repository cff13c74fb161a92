// From a credential, which may only say where its secret is, to the headers that carry it.
import { OrkError, UsageError } from "../../base/errors.ts";
import { Deadline } from "../../system/clock.ts";
import { shellCommand } from "../../system/subprocess.ts";
import type { Credential, Invocation } from "../invocation.ts";

const LONGEST_SECRET = 64 * 1024;
const TOKEN_COMMAND_MS = 60_000;
/** Long enough for someone at the terminal to log in through a browser. */
const ATTENDED_TOKEN_COMMAND_MS = 300_000;

/** Runs the token command, or reads the key file, anew on each call. */
export async function authHeaders(
  cli: Invocation,
  { credential, userInfo }: { credential: Credential | undefined; userInfo: string | undefined },
): Promise<Record<string, string>> {
  const basic = userInfo ? { authorization: `Basic ${btoa(unescape(userInfo))}` } : {};
  if (!credential) return basic;
  const { field, source } = credential;
  const secret = (await secretOf(cli, credential)).trim();
  cli.messages.conceal(secret);
  if (!secret) throw new OrkError(`the credential from ${source} is empty`, { kind: "auth" });
  if (secret.length > LONGEST_SECRET) throw tooLong(source);
  // The runtime's own complaint would quote the secret.
  if (/[^\x20-\x7e]/.test(secret)) {
    throw new UsageError(
      `the credential from ${source} holds a line break or another character that ` +
        "cannot go in a header",
    );
  }
  return field === "api_key" || field === "api_key_file"
    ? { ...basic, "x-api-key": secret }
    : { authorization: `Bearer ${secret}` };
}

async function secretOf(cli: Invocation, credential: Credential): Promise<string> {
  const { field, value, source } = credential;
  if (field === "token_command") return await runTokenCommand(cli, credential);
  if (field !== "api_key_file") return value;
  return await cli.input.text(value).catch((cause: unknown) => {
    if (!(cause instanceof UsageError)) throw cause;
    throw new OrkError(`the key file of ${source} is unusable: ${cause.message}`, {
      kind: "auth",
      hints: ["For the local engine, `ork local start` restores it. Otherwise run `ork login`."],
      cause,
    });
  });
}

async function runTokenCommand(
  { context, signal, flags }: Invocation,
  { value, source }: Credential,
): Promise<string> {
  const limitMs = flags.requestTimeout ??
    (context.stderr.isTerminal ? ATTENDED_TOKEN_COMMAND_MS : TOKEN_COMMAND_MS);
  const deadline = new Deadline(context.clock, limitMs, () => tooSlow(source, limitMs)).arm();
  const { program, args, env } = shellCommand(context.os, value);
  const decoder = new TextDecoder();
  let token = "";
  // It stays in ork's process group, so that it can ask for a passphrase on the terminal.
  const { code } = await context.run(program, args, {
    env,
    signal: AbortSignal.any([signal, deadline.signal]),
    stdout(chunk): Promise<void> {
      token += decoder.decode(chunk, { stream: true });
      return token.length > LONGEST_SECRET ? Promise.reject(tooLong(source)) : Promise.resolve();
    },
    // It may have something to tell the user, such as an address to log in at.
    stderr: (chunk) => context.stderr.write(chunk),
  }).finally(() => deadline.disarm());
  if (code === 0) return token;
  throw new OrkError(`the token command from ${source} ended with exit status ${code}`, {
    kind: "auth",
    hints: ["Run it yourself to see why. It has to print only the token."],
  });
}

function tooLong(source: string): OrkError {
  const limit = `${LONGEST_SECRET / 1024} KiB`;
  return new UsageError(`the credential from ${source} is larger than the limit of ${limit}`);
}

function tooSlow(source: string, limitMs: number): OrkError {
  return new OrkError(`the token command from ${source} did not end within ${limitMs / 1000}s`, {
    kind: "auth",
    hints: ["Run it yourself to see what it waits for. --request-timeout sets the limit."],
  });
}
