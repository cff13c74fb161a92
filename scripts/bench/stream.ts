// `events stream`, from a server that writes its frames all at once, a few at a time and one by one.
import { join } from "node:path";
import { writeAll } from "../../lib/system/files.ts";
import {
  against,
  bareDeno,
  CURL,
  ending,
  lines,
  memory,
  ork,
  type Result,
  type Setting,
  time,
} from "./contenders.ts";
import { type Measurement, race } from "./measure.ts";

const EVENTS = 500_000;
const FRAMES_PER_WRITE = { "one write": EVENTS, "20 frames a write": 20, "a frame a write": 1 };

export async function stream({ directory }: Setting): Promise<Result[]> {
  const frames = (await Deno.readTextFile(join(directory, `${EVENTS}.sse`))).split(/(?<=\n\n)/);
  const results: Result[] = [];
  for (const [name, count] of Object.entries(FRAMES_PER_WRITE)) {
    const writes = Array.from(
      { length: EVENTS / count },
      (_, index) => frames.slice(index * count, (index + 1) * count).join(""),
    );
    using listener = serveChunks(writes);
    const url = `http://127.0.0.1:${listener.addr.port}`;
    const figures = await measure(url, { directory, limitedByFetch: count === 1 });
    results.push(...figures.map(([figure, met]): Result => [`${name}: ${figure}`, met]));
  }
  return results;
}

async function measure(
  url: string,
  { directory, limitedByFetch }: { directory: string; limitedByFetch: boolean },
): Promise<Result[]> {
  const check = lines(EVENTS);
  const ours = ork(url, ["agent", "sessions", "events", "stream", "--session", "ses_1"], check);
  const filter = `"$@" | sed -n 's/^data: //p' | jq -c .`;
  // The cheapest way to take the bytes from `fetch`, with nothing done to them.
  const discard = `await fetch("${url}").then(async ({ body }) => {
    const reader = body.getReader({ mode: "byob" });
    let read = { value: new Uint8Array(65536) };
    while (!read.done) read = await reader.read(new Uint8Array(read.value.buffer));
    return "read";
  })`;
  const measured = await race({
    ours,
    pipeline: { argv: ["sh", "-c", filter, "sh", ...CURL, url], check },
    bare: await bareDeno(directory, discard, ending(/read/)),
  }, { rounds: 3 });
  const { stalled } = await race({ stalled: { ...ours, stallMs: 5000 } }, { rounds: 0 });
  const piped: [string, Measurement] = ["curl | sed | jq", measured.pipeline];
  const bare: [string, Measurement] = ["fetch alone", measured.bare];
  // With a chunk for each frame, `fetch` alone takes over half as long as the whole pipeline.
  const [rival, other, atMost] = limitedByFetch ? [bare, piped, 1.5] : [piped, bare, 1 / 4];
  const [figure, met] = against(measured.ours, rival, { atMost });
  return [
    [`${figure}; ${other[0]} ${time(other[1])}`, met],
    memory("ork", measured.ours),
    memory("ork, with a reader that waits 5 s", stalled),
  ];
}

/** Each write of a server is a chunk of its reply. They are encoded first, so serving costs little. */
function serveChunks(chunks: readonly string[]): Deno.TcpListener {
  const head =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n" +
    "connection: close\r\n\r\n";
  // The frames are ASCII, so their length is their size.
  const body = [...chunks, ""].map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`);
  const reply = new TextEncoder().encode(head + body.join(""));
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  void (async () => {
    for await (using connection of listener) {
      await connection.read(new Uint8Array(4096));
      await writeAll(connection, reply);
    }
  })();
  return listener;
}
