import assert from "node:assert/strict";
import { startEngine } from "../../engine/mod.ts";
import type { OrkOptions } from "../../support/cli.ts";
import { user } from "../contexts/support.ts";

/** An engine with both listeners, and a user who has exported the addresses and the admin key. */
export async function organization() {
  const engine = startEngine();
  const admin = engine.serveAdmin();
  const me = await user();
  const exported = { ORCA_ADMIN_URL: admin.url, ORCA_ADMIN_KEY: admin.key };
  const ork = (line: string | string[], { env, ...options }: OrkOptions = {}) =>
    me.ork(line, { ...options, env: { ...exported, ORCA_REGISTRY_URL: engine.url, ...env } });
  return {
    engine,
    admin,
    me,
    ork,
    /** The JSON that a command prints, which has to succeed. */
    async json(line: string, options?: OrkOptions) {
      const result = await ork(line, options);
      assert.equal(result.code, 0, result.stderr);
      return result.json();
    },
    async [Symbol.asyncDispose]() {
      await engine[Symbol.asyncDispose]();
      await me[Symbol.asyncDispose]();
    },
  };
}
