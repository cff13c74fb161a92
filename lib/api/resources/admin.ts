import * as wire from "../../base/wire.ts";
import { COMMON_FIELDS } from "./common.ts";

export const readOrganization = wire.object({ id: wire.text, name: wire.text });

export const readWorkspace = wire.object({ ...COMMON_FIELDS, name: wire.text });
export type Workspace = ReturnType<typeof readWorkspace>;

export const readApiKey = wire.object({
  id: wire.text,
  name: wire.text,
  workspace_id: wire.text,
  partial_key_hint: wire.text,
  status: wire.text,
  created_at: wire.text,
  expires_at: wire.text,
  /** The secret. Only the reply to a create has it. */
  key: wire.text,
});
export type ApiKey = ReturnType<typeof readApiKey>;
