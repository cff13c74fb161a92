import type { Cli } from "../../lib/cli/cli.ts";
import { lacksBash } from "../../lib/cli/connection/local_stack.ts";
import { defaultEnvironment } from "../../lib/cli/connection/resolve.ts";
import type { AnyCommand } from "../../lib/cli/parse/command.ts";
import { command, withOptions } from "../../lib/cli/parse/tree.ts";
import { type ServerFlags, serverOptions, settingsOf } from "./flags.ts";

const DETAILS = `An MCP client starts this itself, and ends it by closing stdin. Runs go on after \
that. \`ork mcp config\` prints the set-up.

A model cannot approve a tool call: the client asks you, unless --approve covers it. No local file \
is read without --root.`;

export default function serve(cli: Cli): AnyCommand {
  const chain = command({
    summary: "Serve the Model Context Protocol on stdin and stdout",
    effect: "writes",
    details: DETAILS,
    examples: ["ork mcp serve --root . --approve read --deny bash", "ork mcp serve --read-only"],
  });
  return withOptions(chain, serverOptions()).action(async (flags: ServerFlags) => {
    const settings = await settingsOf(cli, flags);
    const { context, messages } = cli;
    if (context.stdin.isTerminal) {
      await messages.hint("Waiting for an MCP client. `ork mcp config` shows how to set one up.");
    }
    const [server, { adviceFor }] = await Promise.all([
      import("../../lib/mcp/server.ts"),
      import("../../lib/cli/output/report.ts"),
    ]);
    cli.followsLogins = true;
    await server.serve({
      context,
      api: () => cli.api(),
      defaultEnvironment: () => defaultEnvironment(cli),
      lacksBash: () => lacksBash(cli),
      reporter: messages,
      adviceFor: (error) => adviceFor(cli, error),
    }, settings);
  });
}
