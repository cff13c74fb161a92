// The small project that `ork init` writes. It uses no bash and no MCP, so it runs on `ork local`.
import { dirname, join } from "node:path";
import { cannot } from "../base/errors.ts";
import { writeFileAtomically } from "../system/files.ts";
import { manifestSchemaText } from "./json_schema.ts";

// In a hidden folder, so that `apply -f` never takes it for a manifest.
const SCHEMA_FILE = ".ork/manifest.schema.json";
const SCHEMA_HINT = `# yaml-language-server: $schema=../${SCHEMA_FILE}`;

const AGENT = `${SCHEMA_HINT}
kind: Agent
name: starter
description: Answers questions, and reads and writes files.
model: claude-sonnet-4-6
system: |
  You are a careful assistant. Answer in a few plain sentences, and say so when you do not know.
  Save any file that you are asked for in /mnt/session/outputs.
tools:
  - type: agent_toolset
    default_config: { enabled: false }
    configs:
      read: { enabled: true }
      write: { enabled: true }
      edit: { enabled: true }
      # The engine of \`ork local\` cannot run commands. On one that can, this asks before each:
      # bash: { enabled: true, permission_policy: { type: always_ask } }
`;

const ENVIRONMENT = `${SCHEMA_HINT}
kind: Environment
name: starter
description: Where the starter agent runs.
`;

const CASES = `# Each case is a prompt, and a text that the answer must contain.
# ork eval starter --cases evals/starter.yaml --environment starter
- id: arithmetic
  prompt: What is 17 times 23? Answer in digits.
  expect: "391"
- id: extraction
  prompt: "Give only the order number in this message: Hello, my order A-1042 has not arrived."
  expect: A-1042
- id: capital
  prompt: What is the capital of Australia?
  expect: Canberra
`;

const WORKFLOW =
  `# A pull request shows its plan, and compares each changed agent with the published one, on the cases
# in evals/NAME.yaml. It runs them as drafts, so nothing is published before the merge.
#
# The runner needs ork on its PATH and a route to the engine. Apply the project once, so that its
# environment exists, and set the variable ORCA_REGISTRY_URL and the secret ORCA_API_KEY.
name: agents
on:
  pull_request:
  push: { branches: [main] }
permissions:
  contents: read
env:
  ORCA_REGISTRY_URL: \${{ vars.ORCA_REGISTRY_URL }}
  ORCA_API_KEY: \${{ secrets.ORCA_API_KEY }}
  ORCA_ENVIRONMENT: starter
jobs:
  eval:
    if: github.event_name == 'pull_request'
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v5
      # Exit code 6 means that something would change.
      - run: ork diff -f agents || test $? -eq 6
      # Add --judge AGENT for cases with a rubric, and --max-total-cost USD to limit the cost.
      - run: ork eval --changed agents --cases evals --fail-on-regression --report summary.md
      - if: \${{ !cancelled() }}
        run: test ! -f summary.md || cat summary.md >> "$GITHUB_STEP_SUMMARY"
  apply:
    if: github.event_name == 'push'
    runs-on: self-hosted
    concurrency: agents-apply
    steps:
      - uses: actions/checkout@v5
      - run: ork apply -f agents --replace
`;

export interface StarterFile {
  /** Below the project's directory. */
  path: string;
  /** False when something was already there. */
  created: boolean;
}

/** Writes the files that `directory`, an absolute path, does not have yet. */
export async function writeStarter(directory: string): Promise<StarterFile[]> {
  const contents = {
    "agents/starter.yaml": AGENT,
    "agents/environment.yaml": ENVIRONMENT,
    "evals/starter.yaml": CASES,
    ".github/workflows/agents.yml": WORKFLOW,
    [SCHEMA_FILE]: manifestSchemaText(),
  };
  const files: StarterFile[] = [];
  for (const [path, text] of Object.entries(contents)) {
    files.push({ path, created: await createFile(join(directory, path), text) });
  }
  return files;
}

async function createFile(path: string, text: string): Promise<boolean> {
  const folder = dirname(path);
  await Deno.mkdir(folder, { recursive: true }).catch(cannot("make the directory", folder));
  // With `lstat`, a broken link counts as the user's too.
  if (await Deno.lstat(path).then(() => true, () => false)) return false;
  // A file that a full disk cut short would be kept by the next `init`.
  await writeFileAtomically(path, text);
  return true;
}
