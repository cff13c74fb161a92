// The client that the conformance runner starts, with the MCP URL as its last argument.
import { logIn } from "./login.ts";

const { code, stderr, auth } = await logIn(Deno.args.at(-1), {
  flags: ["--no-browser", ...Deno.args.slice(0, -1)],
});
await Deno.stdout.write(new TextEncoder().encode(JSON.stringify({ code, stderr, auth })));
Deno.exit(code);
