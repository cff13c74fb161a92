import { integerOption } from "../../lib/cli/options.ts";
import type { AnyCommand } from "../../lib/cli/parser.ts";
import { group, lazy } from "../../lib/cli/tree.ts";
import { listCommand } from "../shared/list.ts";
import { archiveCommand, getCommand } from "../shared/verbs.ts";
import { AGENT } from "./resource.ts";

export default function agent(): AnyCommand {
  return group({
    summary: "Manage agents, and the sessions, environments and data that they use",
    section: "Manage resources",
    examples: ["ork agent list"],
    subcommands: {
      list: listCommand(AGENT),
      get: getCommand(AGENT, {
        filters: () => [{
          option: integerOption("--version <n>", "Show an earlier version", { min: 1 }),
          parameter: "version",
        }],
      }),
      archive: archiveCommand(AGENT),
      vaults: lazy(() => import("./vaults/mod.ts")),
    },
  });
}
