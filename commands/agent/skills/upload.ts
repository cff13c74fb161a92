// What creating a skill and adding a version to one share.
import type { Part } from "../../../lib/api/multipart.ts";
import type { Cli } from "../../../lib/cli/cli.ts";
import { withProgress } from "../../../lib/cli/output/progress.ts";
import { completedWith, type Flag, listOption } from "../../../lib/cli/parse/options.ts";
import { nonBlank, requireText } from "../../../lib/cli/parse/values.ts";
import type { Json } from "../../../lib/base/json.ts";

export const UPLOAD_DETAILS =
  "A skill is a directory with a SKILL.md. Give that directory, its files one by one, its " +
  "SKILL.md alone, or a .zip, .skill, .tar or .tar.gz of it. A directory or archive may also " +
  "hold one skill further down, as a repository does. It goes up under the name in SKILL.md.\n\n" +
  "Of a directory, hidden files and secrets are left out unless you name them with another " +
  "--file. Links must stay inside it, and scripts stay executable.";

export function skillFilesOption(): Flag<"-f, --file <path>", string[]> {
  return completedWith(
    listOption("-f, --file <path>", "A directory, an archive or a file"),
    "files",
  );
}

export async function readSkill(
  cli: Cli,
  { file = [""], contentType }: { file?: string[]; contentType?: string },
): Promise<Part[]> {
  const paths = file.map((path) => requireText("--file", path));
  const { skillParts } = await import("../../../lib/skills/upload.ts");
  const parts = await skillParts(cli.input, paths, {
    contentType: nonBlank(contentType),
    warn: (message) => cli.messages.warn(message),
  });
  return parts.map(({ content: { size, open }, ...part }) => ({
    ...part,
    content: {
      size,
      open: (buffer?: Uint8Array) =>
        withProgress(cli, open(buffer), { label: part.filename, total: size }),
    },
  }));
}

export async function uploadSkill(
  cli: Cli,
  request: { path: string; multipart: Part[]; action: string },
): Promise<Json> {
  return await (await cli.api()).json({ method: "POST", ...request });
}
