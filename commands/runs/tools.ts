import { UsageError } from "../../lib/base/errors.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { type ToolFlags, toolOptions } from "../../lib/cli/runs/options.ts";
import { readTools } from "../../lib/cli/runs/tools.ts";
import { isDenied } from "../../lib/runs/mod.ts";

const FLAGS = ["--tools", "--mcp-config", "--deny"];

export default function tools(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Print your own tools as entries for an agent's manifest",
    effect: "reads",
    details: "A run that a trigger starts has only the tools that its agent declares. " +
      "Denied tools are left out, and so are the commands.",
    examples: [
      "ork runs tools --tools tools.yaml",
      "ork runs tools --mcp-config .mcp.json --deny 'write*'",
    ],
    prints: ["text", "json", "yaml"],
  });
  const options = toolOptions().filter(({ long }) => FLAGS.includes(long));
  return withOptions(chain, options).action(async (flags: ToolFlags) => {
    if ((flags.tools ?? flags.mcpConfig) === undefined) {
      throw new UsageError("--tools or --mcp-config is required");
    }
    const { declaredTools = [], deny = [] } = await readTools(cli, flags);
    const manifest = {
      tools: declaredTools.filter(({ name }) =>
        !isDenied(deny, { name: String(name), server: undefined })
      ),
    };
    const { formatYaml } = await import("../../lib/base/yaml.ts");
    await cli.output.print(manifest, {
      piped: "layout",
      layout: () => formatYaml(manifest).trimEnd().split("\n").map((line) => ({ line })),
    });
  });
}
