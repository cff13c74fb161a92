import { textsIn } from "../../lib/patch/support.ts";
import { tempDir } from "../../support/files.ts";
import { workspace } from "./support.ts";

/**
 * An engine, a user with a home, and their folder `app`. `agent` sets what the next turns do, and
 * `ork` runs in the folder.
 */
export async function project(files: Record<string, string | Uint8Array>, behaviour = {}) {
  const engine = await workspace({ script() {}, ...behaviour });
  const dir = await tempDir(
    Object.fromEntries(Object.entries(files).map(([name, content]) => [`app/${name}`, content])),
  );
  const root = dir.join("app");
  const env = { HOME: dir.join("home"), PATH: Deno.env.get("PATH") };
  const id = (): string => engine.log().session.id;
  return {
    engine,
    dir,
    root,
    id,
    ork: (line: string, options = {}) =>
      engine.ork(line.replace(/\bID\b/, id), {
        cwd: root,
        ...options,
        env: { ...env, ...Object(options).env },
      }),
    agent: (script) => void (engine.behaviour.script = script),
    texts: (folder = root) => textsIn(folder),
    edit: (name: string, text: string) => Deno.writeTextFile(`${root}/${name}`, text),
    async [Symbol.asyncDispose]() {
      await engine[Symbol.asyncDispose]();
      await dir[Symbol.asyncDispose]();
    },
  };
}

/** An agent with file tools alone. A file that is `null` is deleted, in the way that its note says. */
export const writes = (files: Record<string, string | null>) => async (turn) => {
  const deleted = Object.keys(files).filter((name) => files[name] === null);
  for (const [name, content] of Object.entries(files)) {
    if (content !== null) await turn.write(name, content);
  }
  if (deleted.length > 0) await turn.write(".ork-work/app.deleted", deleted.join("\n"));
};

/** Enough files to make a folder go as an archive. */
export const PADDING = Object.fromEntries(
  Array.from({ length: 101 }, (_, n) => [`pad/${n}`, `${n}`]),
);

export const numbered = (changes: Record<number, string> = {}) =>
  Array.from({ length: 9 }, (_, n) => `${changes[n + 1] ?? `line ${n + 1}`}\n`).join("");
