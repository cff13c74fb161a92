// Writes the JSON Schema of manifests from the definitions that validate them.
import { fileURLToPath } from "node:url";
import { manifestSchemaText } from "../lib/apply/json_schema.ts";
import { writeFileAtomically } from "../lib/files.ts";

const path = fileURLToPath(new URL("../docs/manifest.schema.json", import.meta.url));
await writeFileAtomically(path, manifestSchemaText());
