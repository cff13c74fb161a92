// The npm package: the bundle, and a command that runs it with Deno's own npm package.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { quote, UsageError } from "../../lib/base/errors.ts";
import { VERSION } from "../../lib/base/version.ts";
import { entriesOf } from "../../lib/system/directories.ts";
import { BUNDLE, ROOT } from "../paths.ts";
import { packArchive } from "./archive.ts";
import { RUNTIME_FLAGS } from "./executable.ts";
import { accompanyingFiles } from "./licenses.ts";
import { parseRepository } from "./repository.ts";

const COMMAND = "bin/ork.cjs";

export interface NpmPackage {
  name?: string | undefined;
  /** `OWNER/NAME` on GitHub, which npm checks against the workflow that publishes. */
  repository?: string | undefined;
}

/** Writes `ork-<version>.tgz`, whatever the package is called, and returns its path. */
export async function packForNpm(directory: string, options: NpmPackage = {}): Promise<string> {
  const manifest = `${JSON.stringify(manifestFor(options), null, 2)}\n`;
  const files = await accompanyingFiles();
  for (const name of ["ork.cjs", "launcher.cjs", "watchdog.mjs"]) {
    files.set(`bin/${name}`, join(ROOT, "scripts/release/npm", name));
  }
  for (const name of await entriesOf(BUNDLE)) files.set(`dist/${name}`, join(BUNDLE, name));
  const entries = [...files].map(async ([name, source]) => ({
    name: `package/${name}`,
    bytes: await Deno.readFile(source),
    executable: name === COMMAND,
  }));

  const path = join(directory, `ork-${VERSION}.tgz`);
  await mkdir(directory, { recursive: true });
  await packArchive(path, [
    { name: "package/package.json", bytes: new TextEncoder().encode(manifest), executable: false },
    ...await Promise.all(entries),
  ]);
  return path;
}

function manifestFor({ name = "ork", repository }: NpmPackage): object {
  if (!/^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/.test(name) || name !== name.toLowerCase()) {
    throw new UsageError(`${quote(name)} is not the name of an npm package`, {
      hints: ["A name is in lower case, such as ork or @acme/ork."],
    });
  }
  return {
    name,
    version: VERSION,
    description: "Command-line client for Orca Agent Engine",
    license: "Apache-2.0",
    ...repository && {
      repository: { type: "git", url: `git+https://github.com/${parseRepository(repository)}.git` },
    },
    type: "module",
    bin: { ork: COMMAND },
    engines: { node: ">=18" },
    dependencies: { deno: Deno.version.deno },
    // Deno has to read the bundle from real files, which Yarn would otherwise keep in a zip.
    preferUnplugged: true,
    ork: { runtimeFlags: RUNTIME_FLAGS },
  };
}
