import assert from "node:assert/strict";
import { join } from "node:path";
import { onTerminal } from "../on_terminal.ts";
import { LAST_WORDS, serveAnswer, SHAPES } from "./answer.ts";
import { batch, report, size } from "./batch.ts";
import {
  against,
  CURL,
  ending,
  lines,
  memory,
  ork,
  type Result,
  type Setting,
  time,
} from "./contenders.ts";
import { TRANSFER_BYTES, TRANSFER_FILE } from "./data.ts";
import { type Contender, race } from "./measure.ts";
import { patch } from "./patch.ts";
import { npmStartup, startup } from "./startup.ts";
import { stream } from "./stream.ts";
import { watch, worker } from "./watch.ts";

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

async function roundTrips(
  contender: (delayMs: number) => Contender,
  atMost: number,
): Promise<Result[]> {
  const { near, far } = await race({ near: contender(0), far: contender(50) }, { rounds: 15 });
  // The wait is a whole number of round trips, and the rest is noise.
  const trips = (far.ms - near.ms) / 50;
  const times = `${time(far)} at 50 ms a request, ${time(near)} at none`;
  return [[
    `${times}: ${trips.toFixed(1)} round trips (at most ${atMost})`,
    Math.round(trips) <= atMost,
  ]];
}

export const CASES: Readonly<Record<string, (setting: Setting) => Promise<Result[]>>> = {
  startup,
  npm: npmStartup,
  batch,
  size,
  report,
  patch,
  stream,

  tail: ({ origin }) =>
    scaling(
      100_000,
      // Only the event that says `running` has no line.
      (count) => ork(`${origin}/${count}/0`, ["runs", "tail", "ses_1"], lines(count - 1)),
    ),

  async render(): Promise<Result[]> {
    const results: Result[] = [];
    for (const [shape, unit] of Object.entries(SHAPES)) {
      await using server = serveAnswer(unit);
      const figures = await scaling(100_000, (bytes) => {
        const url = `http://127.0.0.1:${server.addr.port}/${bytes}`;
        const tail = ork(url, ["runs", "tail", "ses_1"], ending(new RegExp(`${LAST_WORDS}[^]*ok`)));
        const { argv, env } = onTerminal(tail.argv, 100);
        return { ...tail, argv, env: { ...tail.env, ...env } };
      });
      results.push(...figures.map(([figure, met]): Result => [`${shape}, ${figure}`, met]));
    }
    return results;
  },

  async upload({ origin, directory }): Promise<Result[]> {
    const path = join(directory, TRANSFER_FILE);
    const url = `${origin}/0/0/v1/files`;
    const check = ending(new RegExp(`"size_bytes": ?${TRANSFER_BYTES / 1000}\\d{3}\\b`));
    const { ours, curl } = await race({
      ours: ork(`${origin}/0/0`, ["agent", "files", "create", "-f", path], check),
      curl: { argv: [...CURL, "-H", "Expect:", "-F", `file=@${path}`, url], check },
    }, { rounds: 5 });
    return [against(ours, ["curl", curl], { atMost: 2 }), memory("ork", ours, 80)];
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

  runs: ({ origin }) =>
    roundTrips((delay) => ork(`${origin}/10/${delay}`, ["runs", "list"], lines(10)), 4),

  watch,
  worker,

  start: ({ origin }) =>
    roundTrips(
      (delay) => ork(`${origin}/10/${delay}`, ["run", "agent-1", "Begin.", "--detach"], lines(1)),
      3,
    ),

  async folder({ origin, directory }): Promise<Result[]> {
    const folder = join(directory, "folder");
    await Deno.mkdir(folder);
    // A larger folder goes as one archive.
    for (let n = 0; n < 90; n++) {
      await Deno.writeTextFile(join(folder, `${n}.txt`), "x".repeat(2000));
    }
    const words = ["run", "agent-1", "Begin.", "--dir", folder, "--detach"];
    return await roundTrips((delay) => ork(`${origin}/10/${delay}`, words, lines(1)), 20);
  },
};
