// What `export` does from start to end, and what it says on the way.
import { join } from "node:path";
import type { Cli } from "../cli.ts";
import { OrkError, quote, UsageError } from "../../base/errors.ts";
import { statIfPresent } from "../../system/files.ts";
import { StateStore } from "../../system/state.ts";
import { countOf, safeLine } from "../../base/text.ts";
import { formatYaml } from "../../base/yaml.ts";
import { type Export, exportResources, parseKind } from "../../apply/export.ts";
import { writeExport } from "../../apply/export_files.ts";
import { KINDS } from "../../apply/kinds/mod.ts";
import { formatMarkdownAgent } from "../../apply/markdown.ts";
import { Workspace } from "../../apply/workspace.ts";

export interface ExportOptions {
  kind: string | undefined;
  name: string | undefined;
  outputDir: string | undefined;
  /** Whether agents come out as Markdown. */
  markdown: boolean;
  /** Replaces files that ork did not write, or that have changed since. */
  force: boolean;
  /** Whether `--query` is to pick from the list of manifests. */
  filtered: boolean;
}

export async function exportManifests(cli: Cli, options: ExportOptions): Promise<void> {
  const { name, outputDir, markdown, force } = options;
  const kind = options.kind === undefined ? undefined : parseKind(options.kind);
  if (outputDir !== undefined) await checkDirectory(cli, outputDir);
  else if (force) throw new UsageError("--force needs --output-dir");
  else if (
    markdown && (kind !== KINDS.Agent || name === undefined || cli.output.format !== "text")
  ) {
    throw new UsageError("--markdown prints one agent, and no other format", {
      hints: ["Name it, as in `ork export agent helper --markdown`, or add --output-dir."],
    });
  }
  const workspace = new Workspace(await cli.api());
  const result = await exportResources(workspace, { kind, name });
  let conflicts: string[] = [];
  if (outputDir === undefined) await print(cli, result, options);
  else {
    const directory = await cli.input.resolve(outputDir);
    const state = new StateStore(cli.context);
    const written = await writeExport(result, {
      api: workspace.api,
      input: cli.input,
      state,
      directory,
      markdown,
      force,
    });
    for (const path of written.manifests) await cli.output.line(join(outputDir, path));
    conflicts = written.conflicts.map((path) => join(outputDir, path));
  }

  for (const { collection } of result.skipped) {
    await cli.messages.note(`This server has no ${collection.plural}, so none are exported.`);
  }
  for (const warning of result.warnings.sort()) await cli.messages.warn(warning);
  const { resources, omissions } = result;
  const lines = [
    ...listUnder(
      `the export leaves out ${countOf(omissions.length, "resource")}:`,
      omissions.sort(),
    ),
    ...listUnder(
      "these files may hold your edits, so their resources were not written:",
      conflicts,
    ),
  ];
  if (lines.length > 0) {
    const hints = conflicts.length > 0
      ? ["`ork diff` shows what differs. --force replaces them."]
      : [];
    throw new OrkError(lines.join("\n"), { hints });
  }
  if (resources.length === 0) await cli.messages.note("There is nothing to export.");
}

function listUnder(heading: string, items: readonly string[]): string[] {
  return items.length > 0 ? [heading, ...items.map(safeLine)] : [];
}

async function checkDirectory(cli: Cli, path: string): Promise<void> {
  if (path.trim() === "") throw new UsageError("--output-dir is blank");
  if (cli.output.format === "json") {
    throw new UsageError("--output-dir writes YAML files, so it cannot be used with JSON output");
  }
  // Any other fault is reported when the directory is made.
  const existing = await statIfPresent(await cli.input.resolve(path)).catch(() => undefined);
  if (existing && !existing.isDirectory) {
    throw new UsageError(`--output-dir ${quote(path)} is not a directory`);
  }
}

async function print(
  cli: Cli,
  { resources }: Export,
  { filtered, markdown }: ExportOptions,
): Promise<void> {
  const manifests = resources.map(({ manifest }) => manifest);
  if (cli.output.format === "json" || filtered) await cli.output.print(manifests);
  else if (markdown) {
    for (const agent of manifests) {
      await cli.output.verbatim(formatMarkdownAgent(agent).trimEnd());
    }
  } else await cli.output.write(manifests.map(formatYaml).join("---\n"));
  if (resources.some(({ kind }) => kind === KINDS.Skill)) {
    await cli.messages.hint(
      "Skills are printed without their files; --output-dir writes those too.",
    );
  }
}
