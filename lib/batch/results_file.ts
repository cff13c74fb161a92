// The file of results, which is also what lets a batch go on after its process has died.
//
// A batch is known by a random id, which its runs carry in their metadata. Every line starts with
// that id, and the start of the first line is on the disk before any run is made. So the file
// names its runs even when it has no result yet, and a new file is always a new batch.
import { dirname } from "node:path";
import { cannot, OrkError, quote, reasonOf, UsageError } from "../base/errors.ts";
import { asObject, type Json, parseJson } from "../base/json.ts";
import { describeLimit, MAX_REPLY_BYTES } from "../base/limits.ts";
import { escapeUnsafe } from "../base/text.ts";
import { statIfPresent, writeFileAtomically } from "../system/files.ts";
import { type CaseResult, isResult, keyOf, RESULT_FORMAT } from "./result.ts";

const OPENING = `{"format":${RESULT_FORMAT},"batch":"`;
const NEWLINE = 10;
const CHUNK_BYTES = 256 * 1024;

interface Span {
  start: number;
  /** Without the line break. */
  length: number;
}

export class ResultsFile {
  /** As the user named it. */
  readonly name: string;
  readonly path: string;
  readonly #file: Deno.FsFile;
  #batch: string | undefined;
  #isResumed = false;
  /** Where the latest line of each case is. Answers can be long, so they stay on the disk. */
  readonly #latest = new Map<string, Span>();
  #hasSupersededLines = false;
  /** Where the last whole line ends. */
  #end = 0;
  #lacksLineBreak = false;
  #isPrepared = false;

  private constructor(file: Deno.FsFile, { path, name }: { path: string; name: string }) {
    this.#file = file;
    this.path = path;
    this.name = name;
  }

  /** Locks and reads the file, or makes it. Nothing in it changes before `prepare`. */
  static async open(path: string, name: string): Promise<ResultsFile> {
    const results = new ResultsFile(await openLocked(path, name), { path, name });
    try {
      results.#scan();
    } catch (error) {
      results.#file.close();
      throw error;
    }
    results.#isResumed = results.#batch !== undefined;
    return results;
  }

  get batch(): string {
    return this.#batch ??= crypto.randomUUID();
  }

  /** Whether an earlier process may have started runs for it. */
  get isResumed(): boolean {
    return this.#isResumed;
  }

  get(key: string): CaseResult | undefined {
    const span = this.#latest.get(key);
    return span && parseJson(new TextDecoder().decode(this.#read(span))) as CaseResult;
  }

  /** The latest result of each case. */
  *[Symbol.iterator](): Generator<CaseResult> {
    for (const key of this.#latest.keys()) yield this.get(key)!;
  }

  /** Makes it a new batch. The old lines stay on the disk until `prepare`. */
  startAfresh(): void {
    this.#latest.clear();
    this.#batch = undefined;
    this.#end = 0;
    this.#isResumed = this.#hasSupersededLines = this.#lacksLineBreak = false;
  }

  /** Makes a new file the home of another's batch, and deletes the other. */
  async takeOver(other: ResultsFile): Promise<void> {
    if (other.isResumed) {
      this.#batch = other.batch;
      this.#isResumed = true;
      this.prepare();
      for (const result of other) this.add(result);
    }
    await other.remove();
  }

  /** Call before the first run. It drops a torn last line, and puts the batch's id on the disk. */
  prepare(): void {
    if (this.#isPrepared) return;
    const text = this.#end === 0 ? `${OPENING}${this.batch}",` : this.#lacksLineBreak ? "\n" : "";
    const written = this.#write(text);
    try {
      this.#file.truncateSync(this.#end + written);
      this.#file.syncSync();
    } catch (error) {
      cannot("write", this.name)(error);
    }
    if (this.#end > 0) this.#end += written;
    this.#isPrepared = true;
  }

  add({ format, batch, ...rest }: CaseResult): void {
    const written = this.#write(`${escapeUnsafe(JSON.stringify({ format, batch, ...rest }))}\n`);
    this.#note(keyOf(rest), { start: this.#end, length: written - 1 });
    this.#end += written;
  }

  /** Deletes the file, which still has to be closed. */
  async remove(): Promise<void> {
    this.#hasSupersededLines = false;
    // An empty file is a new batch, also where one that is open cannot be deleted.
    await this.#file.truncate(0);
    await Deno.remove(this.path).catch(() => {});
  }

  /** Leaves one line for each case, and unlocks the file. */
  async close(): Promise<void> {
    try {
      if (this.#isPrepared && this.#hasSupersededLines) await this.#dropSupersededLines();
    } finally {
      this.#file.close();
    }
  }

  async #dropSupersededLines(): Promise<void> {
    // Windows lets nothing else write a locked file.
    if (Deno.build.os === "windows") this.#file.unlockSync();
    const lines = this.#latest.values().flatMap((
      span,
    ) => [this.#read(span), Uint8Array.of(NEWLINE)]);
    await writeFileAtomically(this.path, ReadableStream.from(lines));
  }

  #note(key: string, span: Span): void {
    this.#hasSupersededLines ||= this.#latest.has(key);
    this.#latest.set(key, span);
  }

  #scan(): void {
    let number = 0;
    for (const { span, text, isLast } of this.#lines()) {
      number++;
      const value = parseLine(text);
      if (isLast && value === undefined && this.#isTorn(text)) return;
      if (text.trim() !== "") this.#note(keyOf(this.#checked(value, { line: number, text })), span);
      if (this.#latest.size === 0) continue;
      this.#end = span.start + span.length + (isLast ? 0 : 1);
      this.#lacksLineBreak = isLast;
    }
  }

  /** Whether a last line that is not JSON is one that ork began. The first also gives the id. */
  #isTorn(text: string): boolean {
    if (this.#latest.size > 0) return true;
    if (!text.startsWith(OPENING)) return OPENING.startsWith(text);
    this.#batch = batchIn(text);
    return true;
  }

  #checked(value: Json | undefined, { line, text }: { line: number; text: string }): CaseResult {
    const refuse = (problem: string, hint: string): UsageError =>
      new UsageError(`${this.name}:${line}: ${problem}`, { hints: [hint] });
    const { format } = asObject(value);
    if (typeof format === "number" && format > RESULT_FORMAT) {
      throw refuse(
        `this result has format ${format}, from a newer ork`,
        "Upgrade ork to use the file.",
      );
    }
    if (!isResult(value)) {
      throw refuse(
        "this line is not a result of ork's",
        this.#latest.size > 0 || text.startsWith(OPENING)
          ? "Delete the line. Its case is read from the engine again, at no cost."
          : "Give --results the name of a new file.",
      );
    }
    if (value.batch !== (this.#batch ??= value.batch)) {
      throw refuse(
        "this result is of another batch than those above it",
        "Keep each batch in a file of its own.",
      );
    }
    return value;
  }

  /** `isLast` is a line with no line break after it. */
  *#lines(): Generator<{ span: Span; text: string; isLast: boolean }> {
    const decoder = new TextDecoder();
    const { size } = this.#file.statSync();
    for (let start = 0, length = CHUNK_BYTES; start < size;) {
      const chunk = this.#read({ start, length });
      let from = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, from)) >= 0; from = end + 1) {
        const span = { start: start + from, length: end - from };
        yield { span, text: decoder.decode(chunk.subarray(from, end)), isLast: false };
      }
      if (from > 0) start += from;
      else if (chunk.length < length) {
        return yield {
          span: { start, length: chunk.length },
          text: decoder.decode(chunk),
          isLast: true,
        };
      } else if ((length *= 2) > MAX_REPLY_BYTES) {
        throw new UsageError(
          `${this.name} has a line longer than ${describeLimit(MAX_REPLY_BYTES)}`,
        );
      }
    }
  }

  /** Fewer bytes only at the file's end. */
  #read({ start, length }: Span): Uint8Array {
    const bytes = new Uint8Array(length);
    this.#file.seekSync(start, Deno.SeekMode.Start);
    let filled = 0;
    for (let count; filled < length && (count = this.#file.readSync(bytes.subarray(filled)));) {
      filled += count;
    }
    return bytes.subarray(0, filled);
  }

  /** Writes after the last whole line, at once, so that two lines never mix. Gives the bytes written. */
  #write(text: string): number {
    const bytes = new TextEncoder().encode(text);
    try {
      this.#file.seekSync(this.#end, Deno.SeekMode.Start);
      for (let done = 0; done < bytes.length;) done += this.#file.writeSync(bytes.subarray(done));
    } catch (error) {
      cannot("write", this.name)(error);
    }
    return bytes.length;
  }
}

function batchIn(line: string): string | undefined {
  return line.startsWith(OPENING) ? /^([\w-]+)"/.exec(line.slice(OPENING.length))?.[1] : undefined;
}

/** The batch that a file is for. It takes no lock, and rejects if the file cannot be read. */
export async function batchOfFile(path: string): Promise<string | undefined> {
  using file = await Deno.open(path);
  const start = new Uint8Array(256);
  return batchIn(new TextDecoder().decode(start.subarray(0, await file.read(start) ?? 0)));
}

function parseLine(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** The system releases the lock when its holder dies, so it is never stale. */
async function openLocked(path: string, name: string): Promise<Deno.FsFile> {
  while (true) {
    let file: Deno.FsFile;
    try {
      if ((await statIfPresent(path))?.isFile === false) throw new Error("it is not a plain file");
      await Deno.mkdir(dirname(path), { recursive: true });
      file = await Deno.open(path, { read: true, write: true, create: true });
    } catch (cause) {
      throw new UsageError(`cannot keep results in ${quote(name)}: ${reasonOf(cause)}`, { cause });
    }
    if (!await file.tryLock(true).catch(cannot("lock", name))) {
      file.close();
      throw new OrkError(`another ork is at work on ${name}`, {
        hints: ["Wait for it to end, or give --results another file."],
      });
    }
    // Whoever held the lock may have put a new file in this one's place just before it let go.
    if ((await file.stat()).ino === (await statIfPresent(path))?.ino) return file;
    file.close();
  }
}
