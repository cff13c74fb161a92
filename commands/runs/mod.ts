import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { group, lazy } from "../../lib/cli/parse/tree.ts";

export default function runs(): AnyCommand {
  return group({
    summary: "List, show, follow, answer and clean up runs",
    details: "A run is a session that has had a message. Its status is that of its latest turn.",
    section: "Run agents",
    examples: ["ork runs list", "ork runs tail"],
    subcommands: {
      list: lazy(() => import("./list.ts")),
      get: lazy(() => import("./get.ts")),
      tail: lazy(() => import("./tail.ts")),
      watch: lazy(() => import("./watch.ts")),
      diff: lazy(() => import("./diff.ts")),
      apply: lazy(() => import("./apply.ts")),
      download: lazy(() => import("./download.ts")),
      approve: async (cli) => (await import("./answer.ts")).approve(cli),
      deny: async (cli) => (await import("./answer.ts")).deny(cli),
      answer: async (cli) => (await import("./answer.ts")).answer(cli),
      tools: lazy(() => import("./tools.ts")),
      cancel: lazy(() => import("./cancel.ts")),
      prune: lazy(() => import("./prune.ts")),
    },
  });
}
