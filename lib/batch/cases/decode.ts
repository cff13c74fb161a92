// From the bytes of a file of cases to its text. Only a byte order mark or `--encoding` says that
// a file is not UTF-8: a guess would send mangled prompts.
import { invalidValue, OrkError, reasonOf, UsageError } from "../../base/errors.ts";
import { describeLimit, MAX_INPUT_BYTES, readLimited } from "../../base/limits.ts";

const MARKS = { "utf-8": [0xef, 0xbb, 0xbf], "utf-16le": [0xff, 0xfe], "utf-16be": [0xfe, 0xff] };
const GZIP = [0x1f, 0x8b];
const HINTS = [
  'Save it as UTF-8 (in Excel, as "CSV UTF-8"), or name its encoding: --encoding windows-1252',
];

function startsWith(bytes: Uint8Array, prefix: readonly number[]): boolean {
  return prefix.every((byte, index) => bytes[index] === byte);
}

export async function gunzipped(bytes: Uint8Array, source: string): Promise<Uint8Array> {
  if (!startsWith(bytes, GZIP)) return bytes;
  const chunks = new Blob([bytes as BlobPart]).stream().pipeThrough(
    new DecompressionStream("gzip"),
  );
  const tooLarge = (): Error =>
    new UsageError(`${source} unpacks to more than ${describeLimit(MAX_INPUT_BYTES)}`);
  return await readLimited(chunks, MAX_INPUT_BYTES, tooLarge).catch((cause: unknown) => {
    if (cause instanceof OrkError) throw cause;
    throw new UsageError(`${source} is a damaged gzip file: ${reasonOf(cause)}`, { cause });
  });
}

/** The text with LF line ends. */
export function decoded(
  bytes: Uint8Array,
  { source, encoding }: { source: string; encoding?: string | undefined },
): string {
  const [marked] = Object.entries(MARKS).find(([, mark]) => startsWith(bytes, mark)) ?? [];
  const decoder = strictDecoder(marked ?? encoding ?? "utf-8");
  const refuse = (before: string): UsageError => {
    const line = before.split(/\r\n?|\n/).length;
    const name = decoder.encoding.toUpperCase();
    return new UsageError(`${source}:${line}: this is not ${name} text`, { hints: HINTS });
  };
  let text: string;
  try {
    text = decoder.decode(bytes);
  } catch {
    throw refuse(new TextDecoder(decoder.encoding).decode(bytes).split("\ufffd", 1)[0]!);
  }
  if (text.includes("\0")) throw refuse(text.split("\0", 1)[0]!);
  return text.replace(/\r\n?/g, "\n");
}

function strictDecoder(label: string): TextDecoder {
  try {
    return new TextDecoder(label, { fatal: true });
  } catch {
    throw invalidValue("--encoding", label, "a name such as windows-1252, shift_jis or utf-16le");
  }
}
