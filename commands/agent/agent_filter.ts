import { AGENTS } from "../../lib/api/collections.ts";
import type { Filter } from "../shared/filters.ts";
import { referenceOption } from "../shared/references.ts";

export function agentFilter(): Filter {
  return {
    option: referenceOption("--agent <agent>", {
      what: "Only those of this agent",
      collection: AGENTS,
    }),
    parameter: "agent_id",
    names: AGENTS,
  };
}
