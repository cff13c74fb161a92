// A change in the format of `git diff --binary`.
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import type { FileVersion } from "../system/file_versions.ts";
import type { FileDiff } from "./diff.ts";
import { fromByteString, toByteString } from "./text.ts";

const BASE85 =
  "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/** A line of binary data starts with the letter for its number of bytes. */
const LENGTHS = BASE85.slice(10, 62);

export interface PatchLine {
  kind: "header" | "hunk" | "data";
  /** A byte string, without its newline. */
  text: string;
}

/** The lines as a patch file has them. */
export function patchBytes(lines: readonly PatchLine[]): Uint8Array {
  return fromByteString(lines.map(({ text }) => `${text}\n`).join(""));
}

/** With `binaryData` false, a binary file is only named, as a reader wants it. */
export async function* patchLines(
  diffs: readonly FileDiff[],
  { binaryData }: { binaryData: boolean },
): AsyncGenerator<PatchLine[]> {
  const as = (kind: PatchLine["kind"], lines: string[]): PatchLine[] =>
    lines.map((text) => ({ kind, text }));
  for (const diff of diffs) {
    const { path, renamed, before, after, binary, hunks } = diff;
    const old = before ? nameOf(`a/${renamed?.from ?? path}`) : "/dev/null";
    const fresh = after ? nameOf(`b/${path}`) : "/dev/null";
    yield as("header", headerOf(diff));
    if (binary && binaryData) {
      for await (const lines of binaryPatch(binary)) yield as("data", lines);
    } else if (binary) yield as("data", [`Binary files ${old} and ${fresh} differ`]);
    else if (hunks.length > 0) {
      // The tab tells `patch` where a name with spaces ends.
      yield as(
        "header",
        [`--- ${old}`, `+++ ${fresh}`].map((line) =>
          line.slice(4).includes(" ") ? `${line}\t` : line
        ),
      );
      yield as("hunk", hunks);
    }
  }
}

function headerOf({ path, renamed, before, after }: FileDiff): string[] {
  const modeOf = (version: FileVersion | undefined): string =>
    version?.executable ? "100755" : "100644";
  const lines = [`diff --git ${nameOf(`a/${renamed?.from ?? path}`)} ${nameOf(`b/${path}`)}`];
  if (!before) lines.push(`new file mode ${modeOf(after)}`);
  else if (!after) lines.push(`deleted file mode ${modeOf(before)}`);
  else if (after.executable !== undefined && modeOf(before) !== modeOf(after)) {
    lines.push(`old mode ${modeOf(before)}`, `new mode ${modeOf(after)}`);
  }
  if (renamed) {
    lines.push(
      `similarity index ${renamed.similarity}%`,
      `rename from ${nameOf(renamed.from)}`,
      `rename to ${nameOf(path)}`,
    );
  }
  return lines;
}

/** As Git writes it with `core.quotePath` off. No path of a change holds a control character. */
function nameOf(path: string): string {
  const name = toByteString(new TextEncoder().encode(path));
  return name.includes('"') ? `"${name.replaceAll('"', '\\"')}"` : name;
}

async function* binaryPatch(sides: NonNullable<FileDiff["binary"]>): AsyncGenerator<string[]> {
  const read = (path: string | undefined): Promise<Uint8Array> | undefined =>
    path === undefined ? undefined : Deno.readFile(path);
  const [before, after] = [await read(sides.before), await read(sides.after)];
  // Git applies binary data only to the very blob that the patch names.
  yield [`index ${blobId(before)}..${blobId(after)}`, "GIT binary patch"];
  // The second literal lets `git apply --reverse` undo the first.
  for (const content of [after, before]) {
    yield [`literal ${content?.length ?? 0}`];
    const packed = deflateSync(content ?? new Uint8Array());
    let lines: string[] = [];
    for (let start = 0; start < packed.length; start += LENGTHS.length) {
      if (lines.push(base85Line(packed.subarray(start, start + LENGTHS.length))) < 1000) continue;
      yield lines;
      lines = [];
    }
    yield [...lines, ""];
  }
}

function blobId(content: Uint8Array | undefined): string {
  if (!content) return "0".repeat(40);
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}

function base85Line(bytes: Uint8Array): string {
  let line = LENGTHS.charAt(bytes.length - 1);
  for (let start = 0; start < bytes.length; start += 4) {
    const word = [0, 1, 2, 3].reduce((sum, offset) => sum * 256 + (bytes[start + offset] ?? 0), 0);
    for (let power = 4; power >= 0; power--) line += BASE85[Math.floor(word / 85 ** power) % 85];
  }
  return line;
}
