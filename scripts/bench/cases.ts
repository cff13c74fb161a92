import assert from "node:assert/strict";
import { join } from "node:path";
import { BUNDLE } from "../paths.ts";
import { TRANSFER_BYTES, TRANSFER_FILE } from "./data.ts";
import { type Contender, type Measurement, race } from "./measure.ts";

export interface Setting {
  /** The server's origin. */
  origin: string;
  directory: string;
}

/** A figure, with whether it meets its target. */
export type Result = [figure: string, met: boolean];

const MOST_MB = 150;
const DENO = [Deno.execPath(), "run", "--quiet", "--allow-all", "--no-config"];

const lines = (count: number): Contender["check"] => (output) => assert.equal(output.lines, count);
const ending = (pattern: RegExp): Contender["check"] => (output) =>
  assert.match(output.ending, pattern);
const time = ({ ms }: Measurement): string =>
  ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`;
const memory = (what: string, { mb }: Measurement): Result => [
  `${what}: ${mb.toFixed(0)} MB (under ${MOST_MB})`,
  mb < MOST_MB,
];

function ork(url: string, words: string[], check: Contender["check"]): Contender {
  const env = { ORCA_REGISTRY_URL: url, ORCA_API_KEY: "key", ORCA_ACCESS_TOKEN: "" };
  return { argv: [...DENO, join(BUNDLE, "main.js"), ...words], env, check };
}

function against(
  ours: Measurement,
  [name, theirs]: [string, Measurement],
  { atMost }: { atMost: number },
): Result {
  const ratio = ours.ms / theirs.ms;
  return [
    `ork ${time(ours)}, ${name} ${time(theirs)}: ${ratio.toFixed(2)} times its time ` +
    `(at most ${atMost.toFixed(2)})`,
    ratio <= atMost,
  ];
}

async function scaling(count: number, contender: (count: number) => Contender): Promise<Result[]> {
  const { small, large } = await race(
    { small: contender(count), large: contender(count * 10) },
    { rounds: 3 },
  );
  const growth = large.ms / small.ms;
  const times = `${count} in ${time(small)}, ${count * 10} in ${time(large)}`;
  return [
    [`${times}: ${growth.toFixed(1)} times as long (at most 11)`, growth <= 11],
    memory(String(count), small),
    memory(String(count * 10), large),
  ];
}

/** A script that only prints `expression`: the least that any program on this runtime takes. */
async function bareDeno(
  directory: string,
  expression: string,
  check: Contender["check"],
): Promise<Contender> {
  const script = join(directory, "bare.js");
  await Deno.writeTextFile(script, `console.log(${expression});`);
  return { argv: [...DENO, script], env: { NO_PROXY: "127.0.0.1" }, check };
}

const CURL = ["curl", "--silent", "--fail", "--noproxy", "*"];

export const CASES: Readonly<Record<string, (setting: Setting) => Promise<Result[]>>> = {
  async startup({ origin, directory }): Promise<Result[]> {
    const url = `${origin}/10/0`;
    const listing = `JSON.stringify(await (await fetch("${url}/v1/agents")).json(), null, 2)`;
    const listed = ending(/agent-9/);
    const env = { HOME: directory, NO_PROXY: "127.0.0.1", DO_NOT_TRACK: "1" };
    const kubectl = ["kubectl", "--kubeconfig=/dev/null", `--server=${origin}`];
    const measured = await race({
      ours: ork(url, ["agent", "list"], listed),
      bare: await bareDeno(directory, listing, listed),
      kubectl: { argv: [...kubectl, "get", "--raw", "/10/0/v1/agents"], env, check: listed },
      gh: {
        argv: ["gh", "--version"],
        env: { ...env, GH_NO_UPDATE_NOTIFIER: "1", GH_TELEMETRY: "0" },
        check: ending(/gh version/),
      },
    }, { rounds: 61 });
    return [
      against(measured.ours, ["bare Deno", measured.bare], { atMost: 2.3 }),
      against(measured.ours, ["kubectl get --raw", measured.kubectl], { atMost: 1 }),
      against(measured.ours, ["gh --version", measured.gh], { atMost: 1 }),
    ];
  },

  async stream({ origin }): Promise<Result[]> {
    const url = `${origin}/500000/0`;
    const check = lines(500_000);
    const ours = ork(url, ["agent", "sessions", "events", "stream", "--session", "ses_1"], check);
    const filter = `"$@" | sed -n 's/^data: //p' | jq -c .`;
    const pipeline = { argv: ["sh", "-c", filter, "sh", ...CURL, `${url}/stream`], check };
    const measured = await race({ ours, pipeline }, { rounds: 5 });
    const { stalled } = await race({ stalled: { ...ours, stallMs: 5000 } }, { rounds: 0 });
    return [
      against(measured.ours, ["curl | sed | jq", measured.pipeline], { atMost: 1 / 3 }),
      memory("ork", measured.ours),
      memory("ork, with a reader that waits 5 s", stalled),
    ];
  },

  tail: ({ origin }) =>
    scaling(
      100_000,
      // Only the event that says `running` has no line.
      (count) => ork(`${origin}/${count}/0`, ["runs", "tail", "ses_1"], lines(count - 1)),
    ),

  async upload({ origin, directory }): Promise<Result[]> {
    const path = join(directory, TRANSFER_FILE);
    const url = `${origin}/0/0/v1/files`;
    const check = ending(new RegExp(`"size_bytes": ?${TRANSFER_BYTES / 1000}\\d{3}\\b`));
    const request = `{ method: "POST", body: Deno.openSync(${JSON.stringify(path)}).readable }`;
    const { ours, curl, bare } = await race({
      ours: ork(`${origin}/0/0`, ["agent", "files", "create", "-f", path], check),
      curl: { argv: [...CURL, "-H", "Expect:", "-F", `file=@${path}`, url], check },
      bare: await bareDeno(directory, `await (await fetch("${url}", ${request})).text()`, check),
    }, { rounds: 5 });
    return [
      against(ours, ["curl", curl], { atMost: 1.5 }),
      against(ours, ["bare Deno", bare], { atMost: 1.5 }),
      memory("ork", ours),
    ];
  },

  async download({ origin, directory }): Promise<Result[]> {
    const path = join(directory, "download.bin");
    function check(): void {
      assert.equal(Deno.statSync(path).size, TRANSFER_BYTES);
      Deno.removeSync(path);
    }
    const { ours, curl } = await race({
      ours: ork(
        `${origin}/0/0`,
        ["agent", "files", "content", "file_1", "--output-file", path],
        check,
      ),
      curl: { argv: [...CURL, "-o", path, `${origin}/0/0/content`], check },
    }, { rounds: 5 });
    return [against(ours, ["curl", curl], { atMost: 1.5 }), memory("ork", ours)];
  },

  paging: ({ origin }) =>
    scaling(
      10_000,
      (count) => ork(`${origin}/${count}/0`, ["agent", "list", "--all", "-ondjson"], lines(count)),
    ),

  async runs({ origin }): Promise<Result[]> {
    const list = (delay: number): Contender =>
      ork(`${origin}/10/${delay}`, ["runs", "list"], lines(10));
    const { near, far } = await race({ near: list(0), far: list(50) }, { rounds: 15 });
    const trips = (far.ms - near.ms) / 50;
    const times = `${time(far)} at 50 ms a request, ${time(near)} at none`;
    return [[`${times}: ${trips.toFixed(1)} round trips (at most 4)`, trips <= 4]];
  },
};
