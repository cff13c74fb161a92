import { FILES } from "../../lib/api/collections.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { completedWith, parsedOption } from "../../lib/cli/parse/options.ts";
import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { filePart } from "../../lib/cli/output/transfer.ts";
import { group } from "../../lib/cli/parse/tree.ts";
import { nonBlank, requireText } from "../../lib/cli/parse/values.ts";
import { UsageError } from "../../lib/base/errors.ts";
import { listCommand } from "../../lib/cli/resource/list.ts";
import { actionOn, resource, resourceCommand } from "../../lib/cli/resource/resource.ts";
import { deleteCommand, getCommand } from "../../lib/cli/resource/verbs.ts";
import { StateStore } from "../../lib/system/state.ts";
import { FILE_VIEW, fileContentCommand } from "./content.ts";

const FILE = resource({
  command: "agent files",
  collection: FILES,
  sample: "file_3RT8",
  view: FILE_VIEW,
});

export default function files(): AnyCommand {
  return group({
    summary: "Upload files for sessions to mount, and download what agents wrote",
    examples: ["ork agent files create -f totals.csv", "ork agent files list"],
    subcommands: {
      "list": listCommand(FILE),
      "get": getCommand(FILE),
      "create": create,
      "content|download": fileContentCommand(FILE),
      "delete": deleteCommand(FILE),
    },
  });
}

function create(cli: Cli): AnyCommand {
  // It collects repeats only to refuse them.
  const file = parsedOption<"-f, --file <path>", string[]>(
    "-f, --file <path>",
    "The file to upload, or - for stdin",
    (_flag, text, earlier = []) => [...earlier, text],
  );
  return resourceCommand(FILE, {
    effect: "writes",
    summary: "Upload a file",
    examples: [
      "ork agent files create -f totals.csv",
      "ork agent files create -f - --filename totals.csv -o id",
    ],
  })
    .addOption(completedWith(file, "files").makeOptionMandatory())
    .option("--filename <name>", "Name to store it under, if not its own")
    .option("--content-type <type>", "Media type, if not that of its extension")
    .option("--display-title <title>", "Ignored: files have no title")
    .action(async (flags) => {
      if (flags.file.length > 1) throw new UsageError("--file can be given only once");
      const path = requireText("--file", flags.file[0]);
      if (nonBlank(flags.displayTitle)) {
        await cli.messages.warn("--display-title is ignored: files have no title");
      }
      const filename = nonBlank(flags.filename);
      const contentType = nonBlank(flags.contentType) ??
        (await import("../../lib/base/content_type.ts")).contentTypeOf(filename ?? path);
      const part = await filePart(cli, path, {
        name: "file",
        contentType,
        ...filename && { filename },
      });
      const api = await cli.api();
      const reply = await api.json({
        method: "POST",
        path: FILES.path(),
        multipart: [part],
        action: actionOn(FILE, "upload", path),
      });
      // The reply may be the very file that a run uploaded, which is now wanted for its own sake.
      const { spareUpload } = await import("../../lib/runs/mod.ts");
      await spareUpload(new StateStore(cli.context), FILES.read(reply));
      await cli.output.printCreated(reply, FILE.view);
    });
}
