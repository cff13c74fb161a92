import { AGENTS } from "../../lib/api/collections.ts";
import { at } from "../../lib/json.ts";
import { ID_COLUMN, type Resource, STATE_COLUMN, UPDATED_COLUMN } from "../shared/resource.ts";

export const AGENT: Resource = {
  command: "agent",
  collection: AGENTS,
  sample: "helper",
  view: {
    columns: [
      ID_COLUMN,
      { header: "Name", value: "name" },
      { header: "Model", value: (agent) => at(agent, "model.id") ?? at(agent, "model") },
      { header: "Version", value: "version" },
      STATE_COLUMN,
      UPDATED_COLUMN,
    ],
  },
};
