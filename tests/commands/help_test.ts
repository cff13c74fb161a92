import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { Cli } from "../../lib/cli/cli.ts";
import root from "../../commands/mod.ts";
import { parseCommandLine } from "../../lib/cli/program.ts";
import { PROJECT_ROOT } from "../support/bundle.ts";
import { ork, testContext } from "../support/cli.ts";

const help = async (...words: string[]) => (await ork(["help", "--json", ...words])).json();
const flatten = (command) => [command, ...command.commands.flatMap(flatten)];

Deno.test("help --json describes a command's arguments and flags as data", async () => {
  const outcome = await help("agents", "sessions", "events", "send", "outcome");
  assert.deepEqual(
    [outcome.path, outcome.effect, outcome.commands],
    ["ork agent sessions events send outcome", "writes", []],
  );
  const flag = (name: string) => outcome.flags.find((flag) => flag.name === name);
  assert.deepEqual([flag("--max-iterations").type, flag("--max-iterations").default], [
    "integer",
    "3",
  ]);
  assert.equal(flag("--session").required, true);
  assert.deepEqual(flag("--output"), {
    name: "--output",
    short: "-o",
    type: "string",
    description: "Output format",
    required: false,
    repeatable: false,
    default: null,
    choices: ["text", "json", "yaml", "table", "id", "ndjson"],
    suggestions: null,
    conflicts: [],
    heading: null,
  });
  const token = outcome.globalFlags.find(({ name }) => name === "--access-token");
  assert.deepEqual(token.conflicts, ["--api-key"]);

  const [agent] = (await help("agent", "get")).arguments;
  assert.deepEqual([agent.name, agent.required, agent.variadic], ["agent", true, false]);
});

Deno.test("a command line built from help --json alone is one that the parser takes", async () => {
  const samples = {
    boolean: "true",
    integer: "1",
    number: "0.5",
    duration: "1s",
    "key=value": "a=b",
  };
  const given = ({ name, type, choices, suggestions }) =>
    `${name}=${(choices ?? suggestions)?.[0] ?? samples[type] ?? "a"}`;
  const commands = flatten(await help());
  assert.ok(commands.length > 150 && !commands.some(({ name }) => name.startsWith("_")));
  for (const { path, flags, arguments: all } of commands.filter(({ effect }) => effect)) {
    const needed = [
      ...all.filter(({ required }) => required).map(() => "a"),
      ...flags.filter(({ required }) => required).map(given),
    ];
    for (const flag of flags.filter(({ name }) => name !== "--query")) {
      const argv = [...path.split(" ").slice(1), ...needed, given(flag)];
      await parseCommandLine(new Cli(testContext().context), root, argv)
        .catch((error) => assert.fail(`${argv.join(" ")}: ${error}`));
    }
  }
});

Deno.test("each topic is listed, completed, and printed as text or JSON", async () => {
  const overview = (await ork([])).stdout;
  const offered = (await ork(["__completeNoDesc", "help", ""])).stdout.split("\n");
  const { topics } = await help();
  assert.deepEqual(topics.slice(0, 3).map(({ name }) => name), [
    "scripting",
    "exit-codes",
    "environment",
  ]);
  for (const { name, summary } of topics) {
    assert.ok(overview.includes(`  help ${name} `) && offered.includes(name), name);
    const { code, stdout } = await ork(["help", name]);
    assert.equal(code, 0);
    assert.deepEqual(await help(name), { name, summary, text: stdout });
  }
});

Deno.test("help environment names every variable that the source reads or sets", async () => {
  const named = new Set((await ork(["help", "environment"])).stdout.match(/\b[A-Z][A-Z_]+\b/g));
  const uses = [
    /(?<=\benv(?:\.get)?\(")[A-Z_]+/g,
    /\bOR(?:K|CA)_(?!BOOTSTRAP_)[A-Z_]*[A-Z]\b/g,
    /(?<=")[A-Z]+_(?:API_KEY|BASE_URL|PROXY|CERT_\w+)(?=")/g,
  ];
  const find = (files: string, patterns: RegExp[]) =>
    globSync(files, { cwd: PROJECT_ROOT }).flatMap((file) => {
      const text = Deno.readTextFileSync(join(PROJECT_ROOT, file));
      return patterns.flatMap((pattern) => text.match(pattern) ?? []);
    });
  const used = new Set([
    ...find("{commands,lib}/**/*.ts", uses),
    ...find("compose/compose.yaml", [/(?<=[^$]\$\{)[A-Z_]+/g]),
  ]);
  for (const name of ["BROWSER", "ORK_RUN_ID", "OPENAI_BASE_URL", "ORCA_LOCAL_HARNESS_IMAGE"]) {
    assert.ok(used.has(name), name);
  }
  assert.deepEqual([...used.difference(named)], []);
});

Deno.test("help exit-codes pairs each code with its kind", async () => {
  const { stdout } = await ork(["help", "exit-codes"]);
  assert.equal(
    [...stdout.matchAll(/^ {2}(\d+) +([\w-]+)/gm)].map(([, code, kind]) => `${code} ${kind}`)
      .join(),
    "0 success,1 failure,2 usage,3 auth,4 not-found,5 waiting,6 changes,7 unmet,129 hangup," +
      "130 interrupted,143 terminated",
  );
});

for (
  const [line, meant] of [
    ["sessions", "agent sessions"],
    ["triggers list --all", "agent triggers"],
    ["files", "agent files"],
    ["skills --help", "agent skills"],
    ["help vaults", "agent vaults"],
    ["agent events list", "agent sessions events"],
    ["exit-codes", "help exit-codes"],
  ]
) {
  Deno.test(`ork ${line} points to ork ${meant}`, async () => {
    const { code, stdout, stderr } = await ork(line.split(" "));
    assert.deepEqual([code, stdout], [2, ""]);
    assert.ok(stderr.includes(`Did you mean \`ork ${meant}\`?`), stderr);
  });
}
