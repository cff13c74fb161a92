import { VAULTS } from "../../api/collections.ts";
import { compact, metadataPatch, postChanged } from "./fields.ts";
import type { Kind } from "./kind.ts";
import { identity, METADATA, object } from "./schemas.ts";

export const VAULT: Kind = {
  name: "Vault",
  collection: VAULTS,
  schema: object({ display_name: identity(255), metadata: METADATA }),
  normalise: ({ metadata }) => compact({ metadata }),
  update: (path, update) => postChanged(path, update, { metadata: metadataPatch(update) }),
};
