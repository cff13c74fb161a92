// What only a real process shows: pipes, signals, devices and the runtime's own settings.
import assert from "node:assert/strict";
import { BUNDLE_COMMAND, bundleProcess, isolatedEnv, runBundle } from "./support/bundle.ts";
import { tempDir } from "./support/files.ts";
import { serve } from "./support/server.ts";

const windows = Deno.build.os === "windows";
const envFor = ({ url }: { url: string }) => ({ ORCA_REGISTRY_URL: url, ORCA_API_KEY: "key" });
const largePage = {
  data: Array.from({ length: 20_000 }, (_, n) => ({ id: `agt_${n}`, name: "é".repeat(40) })),
};
const textOf = (stream: ReadableStream<Uint8Array>) => new Response(stream).text();

Deno.test("output far larger than a pipe arrives whole, with stdin left open", async () => {
  await using server = serve(() => Response.json(largePage));
  await using child = bundleProcess(["agent", "list"], { env: envFor(server), stdin: "piped" })
    .spawn();
  const { code, stdout } = await child.output();
  await child.stdin.close().catch(() => {});
  assert.deepEqual([code, JSON.parse(new TextDecoder().decode(stdout))], [0, largePage]);
});

Deno.test("a closed pipe ends an endless listing quietly", async () => {
  let page = 0;
  await using server = serve(() => Response.json({ ...largePage, next_page: String(++page) }));
  await using child = bundleProcess(["agent", "list", "--all", "-oid"], { env: envFor(server) })
    .spawn();
  for await (const _ of child.stdout) break;
  assert.deepEqual([await textOf(child.stderr), (await child.status).code], ["", 0]);
});

Deno.test(
  "a full disk is an error, not a success",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    await using server = serve(() => Response.json({ data: [] }));
    const { code, stderr } = await new Deno.Command("/bin/sh", {
      args: ["-c", '"$@" >/dev/full', "sh", ...BUNDLE_COMMAND, "agent", "list"],
      clearEnv: true,
      env: isolatedEnv(envFor(server)),
    }).output();
    assert.deepEqual(
      [code, new TextDecoder().decode(stderr)],
      [1, "Error: cannot write the output: No space left on device\n"],
    );
  },
);

for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
  Deno.test(`${signal} ends a write to a pipe that nobody reads`, { ignore: windows }, async () => {
    await using server = serve(() => Response.json(largePage));
    await using child = bundleProcess(["agent", "list"], { env: envFor(server) }).spawn();
    const reader = child.stdout.getReader();
    await reader.read();
    child.kill(signal);
    assert.deepEqual([await textOf(child.stderr), (await child.status).code], ["", code]);
    await reader.cancel();
  });

  Deno.test(
    `${signal} in a download leaves the old file and no other`,
    { ignore: windows },
    async () => {
      await using dir = await tempDir({ "report.csv": "old" });
      await using server = serve(() =>
        new Response(new ReadableStream({ start: (body) => body.enqueue(new Uint8Array(1000)) }))
      );
      const changes = Deno.watchFs(dir.path);
      await using child = bundleProcess(
        ["agent", "files", "content", "file_1", "--output-file", "report.csv"],
        { env: envFor(server), cwd: dir.path },
      ).spawn();
      for await (const _ of changes) if (dir.list().length > 1) break;
      child.kill(signal);
      const { code: actual, stderr } = await child.output();
      assert.deepEqual([actual, stderr.length], [code, 0]);
      assert.deepEqual([dir.list(), await dir.read("report.csv")], [["report.csv"], "old"]);
    },
  );
}

Deno.test("a proxy is used for a remote registry, and never for one on this machine", async () => {
  await using proxy = serve(() => Response.json({ data: [{ id: "through the proxy" }] }));
  await using server = serve(() => Response.json({ data: [{ id: "direct" }] }));
  const list = async (url: string) => {
    const env = {
      ...envFor({ url }),
      HTTP_PROXY: proxy.url,
      HTTPS_PROXY: proxy.url,
      NO_PROXY: "other.test",
    };
    return (await runBundle(["agent", "list", "-oid"], { env })).stdout;
  };
  assert.equal(await list(server.url), "direct\n");
  assert.equal(await list(server.url.replace("127.0.0.1", "localhost")), "direct\n");
  assert.equal(await list("http://engine.test"), "through the proxy\n");
});
