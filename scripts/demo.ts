// `deno task demo`: a fix and an eval through the built CLI, against the stand-in engine.
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { shellWord } from "../lib/base/shell.ts";
import { BUNDLE, ROOT } from "./paths.ts";
import { scratchDirectory } from "./release/scratch.ts";
import { say } from "./say.ts";
import { startStandIn } from "./stand_in.ts";

const MODEL = ["--model", "claude-sonnet-4-6"];
const TOOLS = ["--tool-json", '{"type":"agent_toolset"}'];
const TABLE = ["-o", "table"];
const TEAMS = "Route the ticket to billing, support or shipping.";
const FEWER_TEAMS = "Route the ticket to billing or support.";
const CASES = ["--cases", "../cases.yaml"];
const TEST = ["deno", "test", "--quiet", "--no-check", "--hide-stacktraces"];
const GATE_FAILED = 7;
const ORK = ["run", "--quiet", "--allow-all", "--no-config", join(BUNDLE, "main.js")];

const STEPS: [words: string[], exitCode?: number][] = [
  [["ork", "agent", "environments", "create", "--name", "dev", ...TABLE]],
  [["ork", "agent", "create", "--name", "fixer", ...MODEL, ...TOOLS, ...TABLE]],
  [TEST, 1],
  [["ork", "run", "fixer", "Make the tests pass", "--dir", ".", "--apply"]],
  [TEST],
  [["ork", "runs", "list"]],
  [["ork", "agent", "create", "--name", "triage", ...MODEL, "--system", TEAMS, ...TABLE]],
  [["ork", "agent", "update", "triage", "--system", FEWER_TEAMS, ...TABLE]],
  [["ork", "eval", "triage@1", "triage@2", ...CASES, "--fail-on-regression"], GATE_FAILED],
  [["ork", "agent", "rollback", "triage", "--to", "1", ...TABLE]],
  [["ork", "eval", "triage", ...CASES]],
];

async function demo(): Promise<number> {
  await using engine = await startStandIn("demo_engine.ts");
  await using scratch = await scratchDirectory();
  await cp(join(ROOT, "scripts", "demo"), scratch.path, { recursive: true });
  await say("This runs against a stand-in for Orca Agent Engine, whose agents are scripts.");
  for (const [[program, ...words], expected = 0] of STEPS) {
    await say(`\n$ ${program} ${words.map(shellWord).join(" ")}`);
    const { code } = await new Deno.Command(Deno.execPath(), {
      args: program === "ork" ? [...ORK, ...words] : words,
      cwd: join(scratch.path, "shop"),
      env: { ...engine.env, XDG_STATE_HOME: scratch.path, RUST_BACKTRACE: "0" },
    }).spawn().status;
    if (code !== expected) return code || 1;
    if (code !== 0) await say(`(exit code ${code})`);
  }
  return 0;
}

Deno.exit(await demo());
