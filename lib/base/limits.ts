export const MIB = 1024 * 1024;

export const MAX_INPUT_BYTES = 16 * MIB;
export const MAX_FRAME_BYTES = 16 * MIB;
export const MAX_REPLY_BYTES = 64 * MIB;
export const MAX_NESTING = 100;
/** Keys and values in a YAML file, with its aliases expanded. */
export const MAX_YAML_VALUES = 500_000;
/** Keys and values that are parsed at once, where a list is read in pieces. Each takes a kilobyte. */
export const MAX_YAML_PIECE_VALUES = 50_000;
/** Characters of text in a YAML file, with its aliases expanded. */
export const MAX_YAML_TEXT = 64 * MIB;

export function describeLimit(bytes: number): string {
  return `the limit of ${bytes / MIB} MiB`;
}

/** Gathers a stream into one buffer, and gives up with `tooLarge()` as soon as it passes `limit`. */
export async function readLimited(
  chunks: AsyncIterable<Uint8Array>,
  limit: number,
  tooLarge: () => Error,
): Promise<Uint8Array> {
  let whole = new Uint8Array(0);
  let size = 0;
  // Each chunk is copied at once: one from a gzip reply keeps 16 times its length in memory.
  for await (const chunk of chunks) {
    const end = size + chunk.length;
    if (end > limit) throw tooLarge();
    if (end > whole.length) {
      whole = new Uint8Array(whole.buffer.transfer(Math.min(limit, Math.max(end, 2 * size))));
    }
    whole.set(chunk, size);
    size = end;
  }
  return new Uint8Array(whole.buffer.transfer(size));
}
