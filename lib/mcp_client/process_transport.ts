// A stdio server on ork's own subprocess runner. The SDK's transport signals only the process that
// it started, which for `npx` is not the server, and does nothing when ork is killed.
// @ts-types="@modelcontextprotocol/sdk/shared/stdio"
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types";
import { Buffer } from "node:buffer";
import { quote, reasonOf } from "../base/errors.ts";
import { MAX_FRAME_BYTES } from "../base/limits.ts";
import { unnamedTokenVariables } from "../runs/mod.ts";
import { unset } from "../system/subprocess.ts";
import type { Host, StdioServer } from "./config.ts";

const KEPT_STDERR = 8000;
const SHOWN_LINES = 10;

export class ProcessTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Why the process is gone, unless ork ended it. */
  ending: string | undefined;
  readonly #server: StdioServer;
  readonly #host: Host;
  readonly #stdin = new TextEncoderStream();
  readonly #writer = this.#stdin.writable.getWriter();
  readonly #stdout = new ReadBuffer({ maxBufferSize: MAX_FRAME_BYTES });
  readonly #stop = new AbortController();
  #stderr = "";
  #exited: Promise<void> | undefined;

  constructor(server: StdioServer, host: Host) {
    this.#server = server;
    this.#host = host;
  }

  /** The last lines of the server's stderr. */
  get lastWords(): string[] {
    const lines = this.#host.reporter.redact(this.#stderr).split(/\r?\n/);
    return lines.filter((line) => line.trim()).slice(-SHOWN_LINES);
  }

  start(): Promise<void> {
    const { command, args, env, cwd } = this.#server;
    const { context, hiddenVariables } = this.#host;
    const explain = (error: unknown): string =>
      error instanceof Deno.errors.NotFound
        ? `the program ${quote(command)} or the folder ${quote(cwd)} was not found`
        : reasonOf(error);
    const decoder = new TextDecoder();
    this.#exited = context.run(command, args, {
      cwd,
      env: { ...unset(unnamedTokenVariables(args.join(" "))), ...env, ...unset(hiddenVariables) },
      stdin: this.#stdin.readable,
      stdout: (chunk) => Promise.try(() => this.#receive(chunk)),
      stderr: (chunk) => {
        this.#stderr = (this.#stderr + decoder.decode(chunk, { stream: true })).slice(-KEPT_STDERR);
        return Promise.resolve();
      },
      signal: this.#stop.signal,
      ownGroup: true,
      supervised: true,
    }).then(({ code }) => `it ended with exit status ${code}`, explain).then((ending) => {
      if (!this.#stop.signal.aborted) this.ending = ending;
      this.onclose?.();
    });
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    // A server that has stopped reading is noticed by its exit, or by the call's time limit.
    this.#writer.write(serializeMessage(message)).catch(() => {});
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#exited;
  }

  #receive(chunk: Uint8Array): void {
    this.#stdout.append(Buffer.from(chunk));
    while (true) {
      try {
        const message = this.#stdout.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Some servers log to stdout. The buffer has dropped that line.
      }
    }
  }
}
