// What uploaded files, a session's files and skill archives share.
import type { ApiRequest } from "../../lib/api/client.ts";
import type { StoredFile } from "../../lib/api/resources/file.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import type { Flag } from "../../lib/cli/parse/options.ts";
import type { View } from "../../lib/cli/output/view.ts";
import { download } from "../../lib/cli/output/transfer.ts";
import type { CommandFactory } from "../../lib/cli/parse/command.ts";
import { nonBlank } from "../../lib/cli/parse/values.ts";
import { adviceOn, withAdvice } from "../../lib/cli/resource/advice.ts";
import { fileOption } from "../../lib/cli/resource/long_values.ts";
import {
  actionOn,
  type Addressable,
  CREATED_COLUMN,
  example,
  ID_COLUMN,
  locate,
  referenceArgument,
  resourceCommand,
} from "../../lib/cli/resource/resource.ts";
import { sizeColumn } from "../../lib/cli/resource/views.ts";

export const FILE_VIEW: View<StoredFile> = {
  columns: [
    ID_COLUMN,
    { header: "Name", value: "filename" },
    sizeColumn("size_bytes"),
    { header: "Type", value: "mime_type" },
    CREATED_COLUMN,
  ],
};

export function outputFileOption(): Flag<"--output-file <path>", string> {
  return fileOption("--output-file <path>", "Save to this file instead of writing to stdout");
}

/** Downloads to `--output-file`, or to stdout. */
export function saveContent(
  cli: Cli,
  request: ApiRequest | (() => Promise<ApiRequest>),
  { outputFile }: { outputFile?: string },
): Promise<void> {
  return download(cli, request, { path: nonBlank(outputFile), createParents: true });
}

export function fileContentCommand(resource: Addressable): CommandFactory {
  return (cli) =>
    resourceCommand(resource, {
      effect: "writes",
      summary: "Download a file that an agent wrote",
      examples: [example(resource, `content ${resource.sample} --output-file report.csv`)],
      prints: false,
    })
      .addArgument(referenceArgument(resource.collection))
      .addOption(outputFileOption())
      .action(async (reference, flags) => {
        const path = `${await locate(cli, resource, { reference, flags })}/content`;
        await withAdvice(
          saveContent(cli, { path, action: actionOn(resource, "download", reference) }, flags),
          adviceOn(403, "Files that an agent wrote can be downloaded; uploaded ones cannot."),
        );
      });
}
