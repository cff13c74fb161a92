import { countOf } from "../../base/text.ts";
import type { Mount } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { withProgress } from "../output/progress.ts";
import { CLEAR_LINE } from "../output/style.ts";

/** Makes these mounts show their upload on stderr: a bar for one file, and a count for several. */
export function withUploadProgress(cli: Cli, mounts: readonly Mount[]): Mount[] {
  const { stderr, env } = cli.context;
  if (!stderr.isTerminal || env("TERM") === "dumb") return [...mounts];
  const total = mounts.reduce(
    (sum, mount) => sum + (mount.type === "files" ? mount.files.length : 0),
    0,
  );
  const done = new Set<string>();
  async function* counted(
    chunks: AsyncIterable<Uint8Array>,
    path: string,
  ): AsyncGenerator<Uint8Array> {
    yield* chunks;
    const line = done.add(path).size < total
      ? `Uploading: ${done.size} of ${countOf(total, "file")}`
      : "";
    await stderr.write(CLEAR_LINE + line);
  }
  return mounts.map((mount) => {
    if (mount.type !== "files") return mount;
    const files = mount.files.map(({ mountPath, source }) => {
      if (typeof source === "string") return { mountPath, source };
      const { filename, content: { size, open } } = source;
      const shown = (buffer?: Uint8Array): AsyncIterable<Uint8Array> =>
        total > 1
          ? counted(open(buffer), mountPath)
          : withProgress(cli, open(buffer), { label: filename, total: size });
      return { mountPath, source: { filename, content: { size, open: shown } } };
    });
    return { ...mount, files };
  });
}
