// File contents as lines of bytes, one character for each, so that any encoding and line end survives.
import { Buffer } from "node:buffer";
import { MAX_INPUT_BYTES } from "../base/limits.ts";

/** Git looks this far for a NUL byte. */
const SNIFFED_BYTES = 8000;

export function toByteString(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

export function fromByteString(text: string): Uint8Array {
  return Buffer.from(text, "latin1");
}

/** `undefined` for a file that is binary, or too large to compare by line. */
export async function readText(path: string): Promise<string | undefined> {
  if ((await Deno.stat(path)).size > MAX_INPUT_BYTES) return undefined;
  const bytes = await Deno.readFile(path);
  return bytes.subarray(0, SNIFFED_BYTES).includes(0) ? undefined : toByteString(bytes);
}

/** Each line keeps its ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
