import { ork, type OrkOptions } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";
import { tempDir } from "../../support/files.ts";
import { apiError, serve } from "../../support/server.ts";

export const KEY = "orca_0123456789abcdWXYZ";

/** A registry that takes only the secrets in `accepted`. */
export function registry(...accepted: string[]) {
  const secretOf = (headers: Headers) =>
    headers.get("x-api-key") ?? headers.get("authorization")?.replace("Bearer ", "") ?? "";
  const server = serve(({ headers, path }) => {
    if (path === "/healthz") return Response.json({ status: "ok" });
    if (!accepted.includes(secretOf(headers))) return apiError(401, "invalid credential");
    return Response.json(path === "/apis" ? { groups: [{ name: "a.b" }] } : { data: [] });
  });
  return { ...server, accepted, secrets: () => server.requests.map((r) => secretOf(r.headers)) };
}

/** A user whose config file holds `config`, if that is given. */
export async function user(config?: object | string | Uint8Array) {
  const isText = typeof config === "string" || config instanceof Uint8Array;
  const dir = await tempDir(
    config === undefined ? {} : { "config.json": isText ? config : JSON.stringify(config) },
  );
  if (config !== undefined && Deno.build.os !== "windows") {
    await Deno.chmod(dir.join("config.json"), 0o600);
  }
  return {
    ...dir,
    config: async () => JSON.parse(await dir.read("config.json")),
    ork: (line: string | string[], { env, ...options }: OrkOptions = {}) =>
      ork(typeof line === "string" ? words(line) : line, {
        ...options,
        env: { ORCA_CONFIG_DIR: dir.path, ...env },
      }),
  };
}

export const configOf = (current: string, contexts: object) => ({
  version: 1,
  current_context: current,
  contexts,
});
