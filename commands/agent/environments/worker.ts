// The worker of a self-hosted environment: whether it is there, and the key that it connects with.
import {
  type Environment,
  readEnvironmentKey,
  readWorkStats,
} from "../../../lib/api/resources/environment.ts";
import type { Block } from "../../../lib/cli/output/view.ts";
import type { CommandFactory } from "../../../lib/cli/parse/command.ts";
import { example, type Resource } from "../../../lib/cli/resource/resource.ts";
import { itemCommand } from "../../../lib/cli/resource/verbs.ts";

// These replies have no id. A format that needs one would fail, and lose a key that is shown once.
const FORMATS = ["text", "json", "yaml"] as const;

export function workerCommands(environment: Resource<Environment>): Record<string, CommandFactory> {
  return {
    "status": itemCommand(environment, {
      verb: "status",
      action: "get the status of",
      effect: "reads",
      summary: "Show whether an environment's worker is connected, and its queue",
      details: "A self-hosted environment runs nothing until a worker connects. In JSON, depth " +
        "counts the sessions that wait for a worker, and in_flight those that one has taken.",
      method: "GET",
      suffix: "/work_stats",
      prints: FORMATS,
      view: {
        read: readWorkStats,
        layout(reply): Block[] {
          const { worker_connected, depth, in_flight } = readWorkStats(reply);
          return [{
            fields: [["Worker connected", worker_connected], ["Waiting", depth], [
              "In flight",
              in_flight,
            ]],
          }];
        },
      },
    }),
    "rotate-key": itemCommand(environment, {
      verb: "rotate-key",
      action: "rotate the key of",
      effect: "destroys",
      summary: "Replace the key with which an environment's worker connects",
      details: "The old key stops working at once. The new one is printed only this once, and " +
        "lasts 7 days. A worker takes it as ENVIRONMENT_KEY.",
      examples: [example(environment, `rotate-key ${environment.sample} --query env_key`)],
      method: "POST",
      suffix: "/rotate-key",
      prints: FORMATS,
      view: { read: readEnvironmentKey },
    }),
    "revoke-key": itemCommand(environment, {
      verb: "revoke-key",
      action: "revoke the key of",
      effect: "destroys",
      summary: "Revoke the key with which an environment's worker connects",
      details: "No worker can connect until rotate-key makes a new one.",
      method: "POST",
      suffix: "/revoke-key",
      done: "Revoked the key of",
    }),
  };
}
