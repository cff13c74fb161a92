import assert from "node:assert/strict";
import { machine } from "../../commands/local/support.ts";
import { runWith } from "./support.ts";

const AWKWARD_KEY = `a'b"c\\'$HOME;$(echo)\`echo\`(echo)*!\\`;
const SHOW = `printf '%s|' "$ORCA_REGISTRY_URL" "$ORCA_API_KEY" "$ORCA_ACCESS_TOKEN"`;

for (const shell of ["sh", "bash", "zsh", "fish"]) {
  Deno.test(`${shell} reads the values of local env as text`, async () => {
    await using m = await machine();
    await m.write({ "secrets/workspace-api-key": AWKWARD_KEY });
    const exports = (await m.must(`env --shell ${shell}`)).stdout;
    const { code, stdout, stderr } = await runWith(
      { HOME: m.home.path, PATH: Deno.env.get("PATH")!, ORCA_ACCESS_TOKEN: "stale" },
      [shell, "-c", exports + SHOW],
    );
    assert.deepEqual([code, stdout], [0, `${m.docker.registry.url}|${AWKWARD_KEY}||`], stderr);
  });
}
