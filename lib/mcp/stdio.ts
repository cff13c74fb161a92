// The stdio transport, on the context's streams. The SDK's own drops a malformed request without a
// reply, which leaves the client waiting.
import { Buffer } from "node:buffer";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { OrkError } from "../base/errors.ts";
import { asObject, isObject, type Json } from "../base/json.ts";
import { describeLimit, MAX_INPUT_BYTES } from "../base/limits.ts";
import type { Context } from "../system/context.ts";

export interface Stdio {
  transport: Transport;
  /** Resolves at the end of stdin, and rejects if either stream fails. */
  ended: Promise<void>;
  /** Resolves once all that was sent has been written, or cannot be. */
  flush(): Promise<void>;
}

const INVALID = {
  code: ErrorCode.InvalidRequest,
  message: "Invalid request: send one JSON-RPC 2.0 message on each line, and no batch",
};

export function openStdio({ stdin, stdout }: Pick<Context, "stdin" | "stdout">): Stdio {
  const { promise: ended, resolve, reject } = Promise.withResolvers<void>();
  let written = Promise.resolve();
  const transport: Transport = {
    start: () => Promise.resolve(void read().then(resolve, reject)),
    send: (message) =>
      written = written.then(() => stdout.write(`${JSON.stringify(message)}\n`)).catch(reject),
    close: () => Promise.resolve(transport.onclose?.()),
  };
  async function read(): Promise<void> {
    for await (const line of linesOf(stdin.open())) if (line.trim() !== "") receive(parsed(line));
  }
  function receive(value: Json): void {
    const { data } = JSONRPCMessageSchema.safeParse(value);
    if (data) return transport.onmessage?.(data);
    // A parser's own words would quote the line, which may hold anything.
    transport.onerror?.(new Error("ignored a line of stdin that is not a JSON-RPC message"));
    for (const { id, method } of [value].flat().map(asObject)) {
      if (method === undefined || (typeof id !== "string" && typeof id !== "number")) continue;
      void transport.send({ jsonrpc: "2.0", id, error: INVALID });
    }
  }
  return { transport, ended, flush: () => written };
}

function parsed(line: string): Json {
  try {
    const value: Json = JSON.parse(line);
    // Clients in typed languages write null for a field that they leave unset.
    if (isObject(value) && value.params === null) delete value.params;
    return value;
  } catch {
    return null;
  }
}

async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let [line, size] = ["", 0];
  for await (const chunk of chunks) {
    const pieces = decoder.decode(chunk, { stream: true }).split("\n");
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        yield line;
        [line, size] = ["", 0];
      }
      line += piece;
      size += Buffer.byteLength(piece);
      if (size > MAX_INPUT_BYTES) {
        throw new OrkError(
          `the client sent a message larger than ${describeLimit(MAX_INPUT_BYTES)}`,
        );
      }
    }
  }
  yield line;
}
