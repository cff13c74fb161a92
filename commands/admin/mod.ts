import type { AnyCommand } from "../../lib/cli/parse/parser.ts";
import { group, lazy } from "../../lib/cli/parse/tree.ts";

export default function admin(): AnyCommand {
  return group({
    summary: "Manage the organization's workspaces, keys, guardrails and prices",
    details: "The admin API has its own address and key: ORCA_ADMIN_URL and ORCA_ADMIN_KEY, or " +
      "those that `ork admin login` saved. The engine of `ork local` needs neither.",
    section: "Manage resources",
    examples: ["ork admin workspaces list", "ork admin keys create --workspace support --name ci"],
    subcommands: {
      "workspaces|workspace": lazy(() => import("./workspaces.ts")),
      "keys|key": lazy(() => import("./keys.ts")),
      "guardrails|guardrail": lazy(() => import("./guardrails.ts")),
      "model-prices|model-price": lazy(() => import("./model_prices.ts")),
      "login": lazy(() => import("./login.ts")),
      "logout": lazy(() => import("./logout.ts")),
    },
  });
}
