// Runs the built CLI's OAuth flow against a loopback MCP server, with a registry of its own.
import assert from "node:assert/strict";
import { bundleProcess } from "../../support/bundle.ts";
import { serve } from "../../support/server.ts";

/** Plays a browser in which the user is already logged in. */
export async function browse(link) {
  assert.equal(new URL(link).hostname, "127.0.0.1");
  await (await fetch(link)).text();
}

export async function logIn(
  mcpUrl,
  { flags = ["--no-browser"], env = {}, user = browse, detached = false } = {},
) {
  await using registry = serve(({ method, json }) =>
    Response.json(method === "POST" ? { id: "vcrd_1", ...json() } : { id: "vlt_1", data: [] })
  );
  const child = bundleProcess([
    ..."agent vaults credentials create --vault vlt_1 --allow-http".split(" "),
    "--mcp-server-url",
    mcpUrl,
    ...flags,
  ], { detached, env: { ORCA_REGISTRY_URL: registry.url, ORCA_API_KEY: "test-key", ...env } })
    .spawn();
  const result = await followLogin(child, user);
  return {
    ...result,
    auth: registry.requests.find(({ method }) => method === "POST")?.json().auth,
  };
}

/** Hands the URL that the process prints to `user`, and waits for the end. */
export async function followLogin(child, user = browse) {
  const stdout = new Response(child.stdout).text();
  let stderr = "";
  let link;
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    stderr += text;
    if (link) continue;
    link = /^(http:\S+)\n/m.exec(stderr)?.[1];
    if (link) await user(link, child);
  }
  return { code: (await child.status).code, stdout: await stdout, stderr, link };
}
