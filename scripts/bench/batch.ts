// Batches of cases that the stand-in engine answers at once, so that only the client is timed.
import assert from "node:assert/strict";
import { join } from "node:path";
import { RUNTIME_FLAGS } from "../release/executable.ts";
import { type StandIn, startStandIn } from "../stand_in.ts";
import { against, ending, memory, ork, type Result, type Setting, time } from "./contenders.ts";
import { type Contender, type Measurement, race } from "./measure.ts";

const BARE_SCRIPT = join(import.meta.dirname!, "bare_batch.ts");
const CHROMIUM = [
  "chromium",
  "--headless",
  "--disable-background-networking",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  // The sandbox does not start as root.
  ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
];

interface Load {
  command?: "batch" | "eval";
  cases: number;
  jobs: number;
}

function contender({ env }: StandIn, directory: string, load: Load): Contender {
  const { command = "batch", cases, jobs } = load;
  const [table, results] = [join(directory, `${cases}.csv`), join(directory, "results.jsonl")];
  const rows = Array.from({ length: cases }, (_, index) => `ticket ${index + 1},billing\n`);
  Deno.writeTextFileSync(table, `body,expect\n${rows.join("")}`);
  function check(): void {
    const answers = Deno.readTextFileSync(results).match(/"status":"ok","answer":"billing"/g);
    assert.equal(answers?.length, cases);
  }
  const flags = ["--cases", table, "--prompt", "Route {{body}}", "--results", results];
  const { argv } = ork("", [command, "triage", ...flags, `--jobs=${jobs}`], check);
  // With the last round's results there would be nothing left to do.
  return { argv: ["sh", "-c", 'rm -f "$0" && exec "$@"', results, ...argv], env, check };
}

/** Each load gets a new engine, since one keeps every run in memory and slows down. */
async function alone(directory: string, load: Load): Promise<Measurement> {
  await using engine = await startStandIn("instant_engine.ts");
  return (await race({ ours: contender(engine, directory, load) }, { rounds: 1 })).ours;
}

async function againstBare(directory: string): Promise<Record<"ours" | "bare", Measurement>> {
  await using engine = await startStandIn("instant_engine.ts");
  return await race({
    ours: contender(engine, directory, { cases: 1000, jobs: 16 }),
    bare: {
      argv: [Deno.execPath(), "run", ...RUNTIME_FLAGS, BARE_SCRIPT, "1000", "16"],
      env: { ...engine.env, NO_PROXY: "127.0.0.1" },
      check: ending(/^1000 answered\n$/),
    },
  }, { rounds: 5 });
}

/** The peak memory of reading a long YAML list, and of reporting long answers. */
export async function size({ directory }: Setting): Promise<Result[]> {
  const path = (name: string): string => join(directory, name);
  const list = (count: number): string =>
    Array.from({ length: count }, (_, n) => `- id: ${n}\n  prompt: ticket ${n}\n  expect: [a, b]\n`)
      .join("");
  await Deno.writeTextFile(path("long.yaml"), list(40_000));
  // All but one fail, so that their transcripts are read too.
  await Deno.writeTextFile(
    path("200.yaml"),
    list(200).replace(/(?<!t 0\n +expect: )\[a, b\]/g, "z"),
  );
  await using engine = await startStandIn("instant_engine.ts");
  const evaluate = (flags: string[], check: Contender["check"]): Contender => ({
    argv: ork("", ["eval", "triage", ...flags], check).argv,
    env: engine.env,
    check,
  });
  const reports = ["md", "xml", "csv", "html"].flatMap((type) => ["--report", path(`r.${type}`)]);
  const { read, reported } = await race({
    read: evaluate(["--cases", path("long.yaml"), "--dry-run"], ending(/40000 cases/)),
    reported: evaluate(
      ["--cases", path("200.yaml"), "--prompt=500000 bytes {{prompt}}", "--min-pass=0", ...reports],
      () => assert.equal(Deno.readTextFileSync(path("r.csv")).match(/cut from/g)?.length, 200),
    ),
  }, { rounds: 1 });
  return [
    memory(`a YAML list of 2 MB in ${time(read)}`, read, 250),
    memory(`reports of 200 answers of 500 KB in ${time(reported)}`, reported, 250),
  ];
}

/** How much longer Chromium takes over the page of 2,000 cases, half of them wrong, than over one of two. */
export async function report({ directory }: Setting): Promise<Result[]> {
  await using engine = await startStandIn("instant_engine.ts");
  async function opening(cases: number): Promise<Contender> {
    const [table, page] = [join(directory, "mixed.csv"), join(directory, `${cases}.html`)];
    const pair = "Route this,billing\nRoute that,sales\n";
    await Deno.writeTextFile(table, `prompt,expect\n${pair.repeat(cases / 2)}`);
    const flags = ["--cases", table, "--repeat=2", "--jobs=16", "--min-pass=0", "--report", page];
    const writing = ork("", ["eval", "triage", ...flags], ending(/Gate passed/));
    await race({ writing: { ...writing, env: engine.env } }, { rounds: 0 });
    return {
      argv: [...CHROMIUM, `--user-data-dir=${join(directory, "profile")}`, "--dump-dom", page],
      check: ending(/<\/html>/),
    };
  }
  const { small, large } = await race(
    { small: await opening(2), large: await opening(2000) },
    { rounds: 5 },
  );
  const extraMs = Math.round(large.ms - small.ms);
  return [[`2000 cases open in ${extraMs} ms more than two (at most 1000)`, extraMs <= 1000]];
}

export async function batch({ directory }: Setting): Promise<Result[]> {
  const { ours, bare } = await againstBare(directory);
  const large = await alone(directory, { cases: 10_000, jobs: 16 });
  const scored = await alone(directory, { command: "eval", cases: 10_000, jobs: 16 });
  const wide = await alone(directory, { cases: 1000, jobs: 500 });
  const growth = large.ms / ours.ms;
  return [
    against(ours, [`a bare script (${bare.mb.toFixed(0)} MB)`, bare], { atMost: 2.5 }),
    memory("1000 cases", ours, 120),
    [
      `10000 cases in ${time(large)}: ${growth.toFixed(1)} times as long (at most 11)`,
      growth <= 11,
    ],
    memory("10000 cases", large, 200),
    memory(`an eval of 10000 cases in ${time(scored)}`, scored, 200),
    memory(`1000 cases with -j 500 in ${time(wide)}`, wide, 250),
  ];
}
