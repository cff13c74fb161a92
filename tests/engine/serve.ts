// `deno task engine [port]`
import { writeAll } from "../../lib/system/files.ts";
import { startEngine } from "./mod.ts";

const { url, apiKey, serveAdmin } = startEngine({ port: Number(Deno.args[0] ?? 0), paceMs: 600 });
const admin = serveAdmin();
const greeting =
  `# A stand-in for Orca Agent Engine. Its agent is scripted, and it forgets all on Ctrl-C.
export ORCA_REGISTRY_URL=${url}
export ORCA_API_KEY=${apiKey}
export ORCA_ADMIN_URL=${admin.url}
export ORCA_ADMIN_KEY=${admin.key}
`;
await writeAll(Deno.stdout, new TextEncoder().encode(greeting));
