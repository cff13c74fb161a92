// A folder with a file of cases for each agent, named after it.
import { join } from "node:path";
import { nameKey } from "../../apply/identity.ts";
import { quote, unreadable, UsageError } from "../../base/errors.ts";
import { listWords } from "../../base/text.ts";
import { entriesOf, isDirectory } from "../../system/directories.ts";
import type { Input } from "../../system/input.ts";
import { EXTENSIONS } from "./rows.ts";

export interface AgentCases {
  path: string;
  /** The file's name without its extension, which is safe in the names of other files. */
  stem: string;
}

/** By the agent's name. Throws if none has cases, since a gate on them could never fail. */
export async function findCaseFiles(
  input: Input,
  folder: string,
  agents: readonly string[],
): Promise<Map<string, AgentCases>> {
  const hints = [`Name each file after its agent, as in ${agents[0] ?? "triage"}.yaml.`];
  const absolute = await input.resolve(folder);
  if (!await isDirectory(absolute)) {
    throw new UsageError(`${quote(folder)} is not a folder of cases`, { hints });
  }
  const entries = await entriesOf(absolute).catch((cause: unknown) => {
    throw unreadable(folder, cause);
  });
  const files = entries.flatMap((name) => {
    const [, stem = "", extension = ""] = /^(.+?)\.(\w+)(?:\.gz)?$/is.exec(name) ?? [];
    const holdsCases = ["txt", ...Object.keys(EXTENSIONS)].includes(extension.toLowerCase());
    return holdsCases ? { path: join(folder, name), stem } : [];
  });
  const found = new Map<string, AgentCases>();
  for (const agent of agents) {
    const own = files.filter(({ stem }) => slugOf(stem) === slugOf(agent));
    if (own.length > 1) {
      const paths = listWords(own.map(({ path }) => quote(path)), "and");
      throw new UsageError(`the cases of ${quote(agent)} are in ${paths}; keep one file`);
    }
    if (own[0]) found.set(agent, own[0]);
  }
  if (found.size > 0) return found;
  throw new UsageError(`${quote(folder)} has cases for none of the agents`, { hints });
}

/** A file's name cannot keep an agent's case, `/` or `:` on every system, and rarely has its spaces. */
function slugOf(name: string): string {
  return nameKey(name).toLowerCase().replace(/[\s/:-]+/g, "-");
}
