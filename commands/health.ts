import { healthRequest } from "../lib/api/hosted.ts";
import type { Cli } from "../lib/cli/cli.ts";
import type { AnyCommand } from "../lib/cli/parse/parser.ts";
import { command } from "../lib/cli/parse/tree.ts";
import type { CommandSpec } from "../lib/cli/parse/command.ts";
import { OrkError, quote } from "../lib/base/errors.ts";
import {
  concludeProbe,
  exitStatusOption,
  fetchJson,
  HOSTED_SECTION,
} from "../lib/cli/hosted/actions.ts";

export default function health(cli: Cli): AnyCommand {
  return probeCommand(cli, undefined, {
    section: HOSTED_SECTION,
    subcommands: {
      ready: (cli) => probeCommand(cli, "ready"),
      live: (cli) => probeCommand(cli, "live"),
    },
  });
}

function probeCommand(
  cli: Cli,
  probe: "ready" | "live" | undefined,
  spec: Partial<CommandSpec> = {},
): AnyCommand {
  const quality = probe ?? "healthy";
  const words = probe ? `ork health ${probe}` : "ork health";
  return command({
    effect: "reads",
    summary: `Print whether the hosted services are ${quality}`,
    examples: [words, `${words} --exit-status`],
    prints: ["text", "json", "yaml"],
    ...spec,
  })
    .addOption(exitStatusOption("the answer is true"))
    .action(async (flags) => {
      const healthy = await fetchJson(cli, healthRequest(probe)) ?? false;
      if (typeof healthy !== "boolean") {
        const reply = quote(JSON.stringify(healthy));
        throw new OrkError(`cannot check health: the reply is ${reply}, not true or false`);
      }
      await cli.output.print(healthy);
      concludeProbe(flags, { healthy, problem: `the hosted services are not ${quality}` });
    });
}
