// What a run gives back: its files, and its changes to the code that it was sent.
import type { OrkError } from "../../base/errors.ts";
import type { RunContext } from "../context.ts";
import { changeOf, type CopyChange, type LocalFolder, prefetch, unsavedEdits } from "./changes.ts";
import { type Destination, downloadOutputs, type SavedOutputs } from "./download.ts";
import { originOf } from "./origins.ts";
import { isBelow, isSince } from "./overlay.ts";
import { type OutputFile, readOutput } from "./records.ts";
import {
  missingError,
  type Settled,
  settledBefore,
  type SettleOptions,
  withSettled,
} from "./settle.ts";

export interface ChangedCopy {
  name: string;
  isRepository: boolean;
  /** Differs each time that the folder is sent anew. */
  sentAt: number;
  /** Whether the agent changed a repository after its last save. Those edits are not in the change. */
  unsaved: "certain" | "possible" | undefined;
  /** The folder that it was sent from, if this machine remembers. */
  origin(): Promise<string | undefined>;
  /** The output that holds a path's content. */
  outputName(path: string): string;
  /** `local` is asked for an original that neither the run nor the state folder has. */
  change(local: LocalFolder | undefined): Promise<CopyChange>;
}

export class RunOutputs {
  readonly runId: string;
  /** The newest version of each file, sorted by name. */
  readonly files: readonly OutputFile[];
  /** Set if the agent wrote files that the engine has not listed. */
  readonly missing: OrkError | undefined;
  /** False while the run is under way, and may write more. */
  readonly isFinal: boolean;
  readonly copies: readonly ChangedCopy[];
  /** The ids of every version of every file. */
  readonly fileIds: readonly string[];
  /** How many times a folder was sent again, which ends a patch and starts the next. */
  readonly earlierPatches: number;
  readonly #settled: Settled;

  private constructor(settled: Settled, hasEnded: boolean) {
    const { runId, files, records, overlays, activity } = this.#settled = settled;
    this.runId = runId;
    this.files = files;
    this.isFinal = hasEnded || activity.isOver;
    this.missing = missingError(settled);
    this.fileIds = records.map(({ id }) => id);
    this.earlierPatches = activity.replaced.size;
    this.copies = overlays.map((overlay) => ({
      name: overlay.copy.name,
      isRepository: overlay.copy.kind === "repository",
      sentAt: activity.turns.indexOf(overlay.copy.position),
      unsaved: unsavedEdits(activity, overlay.copy),
      origin: (): Promise<string | undefined> =>
        originOf(settled.context.state, { runId, ...overlay.copy }),
      outputName: (path): string => overlay.copy.prefix + path,
      async change(local): Promise<CopyChange> {
        const change = await changeOf(settled, overlay, local);
        await prefetch(change);
        return change;
      },
    }));
  }

  static use<T>(
    context: RunContext,
    options: SettleOptions & { runId: string },
    work: (outputs: RunOutputs) => T | Promise<T>,
  ): Promise<T> {
    return withSettled(
      context,
      options,
      (settled) => work(new RunOutputs(settled, options.hasEnded ?? false)),
    );
  }

  /** The outputs of one of the `earlierPatches`, counted from 1. */
  async earlier(number: number): Promise<RunOutputs> {
    const end = [...this.#settled.activity.replaced.keys()][number - 1];
    if (end === undefined) throw new RangeError(`there is no earlier patch ${number}`);
    return new RunOutputs(await settledBefore(this.#settled, end), true);
  }

  /** The files that belong to no patch, be it an earlier one. */
  looseFiles(): OutputFile[] {
    const { records, activity: { copies, replaced } } = this.#settled;
    const all = [...copies.values(), ...[...replaced.values()].flat()];
    const inPatch = new Set(
      records.filter((record) =>
        all.some((copy) => isBelow(copy, record.name) && isSince(copy, record))
      ).map(({ id }) => id),
    );
    return this.files.filter(({ id }) => !inPatch.has(id));
  }

  /** It throws at the end of the bytes if they are not those that the engine recorded. */
  read(file: OutputFile): AsyncIterable<Uint8Array> {
    return readOutput(this.#settled.context, this.runId, file);
  }

  /** Saves what it can. With `only`, the other files are left as they are. */
  save(destination: Destination, only = this.files): Promise<SavedOutputs> {
    return downloadOutputs({ ...this.#settled, files: [...only] }, destination);
  }
}
