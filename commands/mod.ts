import { booleanOption } from "../lib/cli/parse/options.ts";
import { TOPICS } from "../lib/cli/parse/help/topics.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { group, lazy } from "../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../lib/cli/parse/command.ts";

export default function root(): AnyCommand {
  return group({
    summary: "Run, evaluate and manage agents on Orca Agent Engine",
    examples: [
      "ork login                                      # connect to an engine",
      'ork run helper "Fix the tests" --dir .         # give an agent work',
      "ork chat helper                                # talk with it",
      "ork runs list                                  # see what ran",
      "ork eval helper@1 helper@2 --cases cases.csv   # compare two versions",
      "ork apply -f agents                            # update agents from files",
    ],
    foldedSections: ["Hosted distribution", "Inspect the server"],
    topics: TOPICS,
    subcommands: {
      "run": lazy(() => import("./run.ts")),
      "runs": lazy(() => import("./runs/mod.ts")),
      "chat": lazy(() => import("./chat.ts")),
      "batch": lazy(() => import("./batch.ts")),
      "eval": lazy(() => import("./eval.ts")),
      "usage": lazy(() => import("./usage.ts")),
      "mcp": lazy(() => import("./mcp/mod.ts")),

      "agent|agents": lazy(() => import("./agent/mod.ts")),
      "guardrails|guardrail": lazy(() => import("./guardrails.ts")),
      "model-prices|model-price|modelprices|modelprice": lazy(() => import("./model_prices.ts")),
      "admin": lazy(() => import("./admin/mod.ts")),
      "init": lazy(() => import("./init.ts")),
      "apply": lazy(() => import("./apply.ts")),
      "diff": lazy(() => import("./diff.ts")),
      "export": lazy(() => import("./export.ts")),
      "memory": lazy(() => import("./memory/mod.ts")),

      "connections": lazy(() => import("./connections/mod.ts")),
      "sources": lazy(() => import("./sources.ts")),
      "sinks": lazy(() => import("./sinks.ts")),
      "functions": lazy(() => import("./functions/mod.ts")),
      "kafka-connect": lazy(() => import("./kafka_connect/mod.ts")),
      "packages": lazy(() => import("./packages.ts")),
      "health": lazy(() => import("./health.ts")),

      "local": lazy(() => import("./local/mod.ts")),
      "login": lazy(() => import("./login.ts")),
      "logout": lazy(() => import("./logout.ts")),
      "context": lazy(() => import("./context.ts")),
      "doctor": lazy(() => import("./doctor.ts")),
      "completion": lazy(() => import("./completion.ts")),

      "api": lazy(() => import("./api.ts")),
      "api-groups": lazy(() => import("./api_groups.ts")),
      "api-resources": lazy(() => import("./api_resources.ts")),
      "api-versions": lazy(() => import("./api_versions.ts")),
      "healthz": lazy(() => import("./healthz.ts")),
      "readyz": lazy(() => import("./readyz.ts")),

      __complete: completer({ descriptions: true }),
      __completeNoDesc: completer({ descriptions: false }),
      help: async (cli) => (await import("./help.ts")).helpCommand(cli, root),
    },
  }).addOption(booleanOption("-v, --version", "Show the version of ork"));
}

function completer({ descriptions }: { descriptions: boolean }): CommandFactory {
  return async (cli) =>
    (await import("./complete.ts")).completeCommand(cli, { root, descriptions });
}
