import { join } from "node:path";
import type { ApiRequest } from "../../api/client.ts";
import { SKILL_VERSIONS, SKILLS } from "../../api/collections.ts";
import type { Part } from "../../api/multipart.ts";
import { readSkill, readSkillVersion } from "../../api/resources/skill.ts";
import { asObject, asText, type JsonObject } from "../../base/json.ts";
import { checkedName } from "../../skills/declaration.ts";
import { MANIFEST } from "../../skills/directory.ts";
import { openSkill, readManifest } from "../../skills/source.ts";
import { zipPart } from "../../skills/upload.ts";
import type { Input } from "../../system/input.ts";
import type { Kind } from "./kind.ts";
import { filledText, identity, object, optional } from "./schemas.ts";

export const SKILL: Kind = {
  name: "Skill",
  collection: SKILLS,
  schema: object({
    display_title: identity(255),
    path: optional(
      filledText(),
      `The folder with ${MANIFEST}, or an archive of it, relative to the manifest. ` +
        "Without it the skill must exist, and its files are left as they are.",
    ),
  }),
  checkBeforeWrite: ({ path }) =>
    path ? [] : [{ path: ["path"], message: "is required, since the skill does not exist yet" }],
  localContent: { field: "path", read: readSkillAt },
  isForeign: (row) => readSkill(row).source === "anthropic",
  // A plan adds these two fields to each side; see skill_content.ts.
  normalise: ({ files, executable }) => ({ files, executable }),
  // Where either side has no file modes, they cannot be compared.
  fillOmitted: ({ files, executable }, current) => ({
    files,
    executable: executable && current.executable ? executable : current.executable,
  }),
  create: async (body) => ({
    method: "POST",
    path: SKILLS.path(),
    multipart: [await archiveOf(body), { name: "display_title", text: asText(body.display_title) }],
  }),
  update: async (_path, { row, body }): Promise<ApiRequest[]> => [{
    method: "POST",
    path: SKILL_VERSIONS.path(readSkill(row).id ?? ""),
    multipart: [await archiveOf(body)],
  }],
  rowAfter: (row, reply) => ({ ...asObject(row), latest_version: readSkillVersion(reply).version }),
};

async function readSkillAt(path: string, input: Input): Promise<JsonObject> {
  const location = await input.resolve(path);
  const skill = await openSkill(location, path);
  const name = checkedName(await readManifest(skill.files), skill.manifestName);
  await (await import("../../skills/secrets.ts")).refuseSecrets(input, skill);
  for (const file of skill.files) input.pathsRead.add(join(skill.folder, file.name));
  return { name, location };
}

// A zip keeps executable bits, and lets the folder go up under the name that the engine requires.
async function archiveOf({ location, name }: JsonObject): Promise<Part> {
  return await zipPart(asText(name), (await openSkill(asText(location))).files);
}
