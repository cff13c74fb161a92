// What only a real process shows: pipes, signals, devices and the runtime's own settings.
import assert from "node:assert/strict";
import { workspace } from "./commands/runs/support.ts";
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

for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]] as const) {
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

/** Runs the bundle with no room to write a file of its own. */
async function onFullDisk(argv: string[], { cwd, env }: { cwd: string; env: object }) {
  const { code, stderr } = await new Deno.Command("/bin/sh", {
    args: ["-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh", ...BUNDLE_COMMAND, ...argv],
    cwd,
    clearEnv: true,
    // A runtime that cannot write its own caches must not damage those of other tests.
    env: isolatedEnv({ ...env, DENO_DIR: "/dev/null" }),
  }).output();
  return { code, stderr: new TextDecoder().decode(stderr) };
}

const CONFIG = '{"contexts": {"a": {"registry_url": "https://a.example.com"}}}';

Deno.test(
  "a full disk leaves the old download and the old config",
  { ignore: windows },
  async () => {
    await using dir = await tempDir({ "report.csv": "old", "config.json": CONFIG });
    await using server = serve(() => new Response("new"));
    const download = ["agent", "files", "content", "file_1", "--output-file", "report.csv"];
    for (const argv of [download, ["context", "use", "a"]]) {
      const env = { ...envFor(server), ORCA_CONFIG_DIR: dir.path };
      const { code, stderr } = await onFullDisk(argv, { cwd: dir.path, env });
      assert.equal(code, 1);
      assert.match(stderr, /^Error: cannot write ".*": File too large\n$/);
    }
    assert.deepEqual(
      [dir.list(), await dir.read("report.csv"), await dir.read("config.json")],
      [["config.json", "config.json.lock", "report.csv"], "old", CONFIG],
    );
  },
);

for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
  Deno.test(`${signal} in a config write leaves the old file`, { ignore: windows }, async () => {
    await using dir = await tempDir({ "config.json": CONFIG });
    using lock = await Deno.create(dir.join("config.json.lock"));
    await lock.lock(true);
    await using child = bundleProcess(["context", "use", "a"], {
      env: { ORCA_CONFIG_DIR: dir.path },
    }).spawn();
    const reader = child.stderr.pipeThrough(new TextDecoderStream()).getReader();
    assert.match((await reader.read()).value!, /^Waiting for another ork/);
    child.kill(signal);
    assert.deepEqual([(await reader.read()).done, (await child.status).code], [true, code]);
    assert.deepEqual([dir.list().length, await dir.read("config.json")], [2, CONFIG]);
  });
}

Deno.test("a download arrives byte for byte, and a stall ends at the limit", async () => {
  const content = Uint8Array.from({ length: 3_000_000 }, (_, n) => n % 251);
  await using dir = await tempDir();
  await using server = serve(({ path }) =>
    new Response(path.endsWith("/content") ? content : new ReadableStream())
  );
  const options = { env: envFor(server), cwd: dir.path };
  await runBundle(["agent", "files", "content", "file_1", "--output-file", "a.bin"], options);
  assert.deepEqual(await Deno.readFile(dir.join("a.bin")), content);
  const { stderr } = await runBundle(["agent", "list", "--request-timeout", "400ms"], options);
  assert.match(stderr, /timed out after 0.4s/);
});

const linux = Deno.build.os === "linux";

/** Runs a shell script in which `"$@"` is ork with `argv`. */
function inShell(script: string, argv: string[], options: { cwd?: string; env: object }) {
  return new Deno.Command("/bin/sh", {
    ...options,
    args: ["-c", script, "sh", ...BUNDLE_COMMAND, ...argv],
    clearEnv: true,
    env: isolatedEnv({ ...options.env }),
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

Deno.test("a download to a descriptor is added to what it holds", { ignore: windows }, async () => {
  await using dir = await tempDir({ "log": "old\n" });
  await using server = serve(() => new Response("new\n"));
  const script = '"$@" /dev/stdout >>log; "$@" /dev/fd/3 3>>log; "$@" /dev/stderr 2>>log; ' +
    '{ echo first; "$@" /dev/stdout; echo last; } >group';
  const download = ["agent", "files", "content", "file_1", "--output-file"];
  await inShell(script, download, { env: envFor(server), cwd: dir.path }).output();
  assert.equal(await dir.read("log"), "old\nnew\nnew\nnew\n");
  assert.equal(await dir.read("group"), "first\nnew\nlast\n");
});

Deno.test("under nohup, SIGHUP stays ignored", { ignore: windows }, async () => {
  await using server = serve(() => {
    child.kill("SIGHUP");
    return Response.json({ data: [{ id: "agt_1" }] });
  });
  const child = inShell('trap "" HUP; exec "$@"', ["agent", "list", "-oid"], {
    env: envFor(server),
  });
  const { code, stdout } = await child.output();
  assert.deepEqual([code, new TextDecoder().decode(stdout)], [0, "agt_1\n"]);
});

// Starts its arguments, and then does to their shared stdout what Node does to it.
const NON_BLOCKING_PARENT = `
  const child = new Deno.Command(Deno.args[0], { args: Deno.args.slice(1) }).spawn();
  new (await import("node:net")).Socket({ fd: 1, readable: false });
  console.error(/flags:.*/.exec(Deno.readTextFileSync("/proc/self/fdinfo/1"))[0]);
  Deno.exit((await child.status).code);`;

Deno.test("a non-blocking stdout gets every byte, once", { ignore: !linux }, async () => {
  const changed = Promise.withResolvers<void>();
  await using server = serve(() => changed.promise.then(() => Response.json(largePage)));
  await using dir = await tempDir({ "parent.js": NON_BLOCKING_PARENT });
  await using parent = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--no-config", dir.join("parent.js"), ...BUNDLE_COMMAND, "agent", "list"],
    clearEnv: true,
    env: isolatedEnv(envFor(server)),
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const said = await parent.stderr.pipeThrough(new TextDecoderStream()).getReader().read();
  changed.resolve();
  assert.match(said.value!, /4\d{3}\n/);
  assert.deepEqual(JSON.parse(await textOf(parent.stdout)), largePage);
  assert.equal((await parent.status).code, 0);
});

Deno.test("a pipe draws the warning about unread stdin unless it is closed and empty", async () => {
  await using engine = await workspace();
  const env = isolatedEnv({ ORCA_REGISTRY_URL: engine.url, ORCA_API_KEY: engine.apiKey });
  // The inner shell starts ork only once it has seen the end of the pipe, or its first line.
  for (const [producer, rest] of [["true", ""], ["printf 'a\\nb\\n'", "b\n"]]) {
    const script = `${producer} | { read -r line; "$@" >/dev/null; cat; }`;
    const { stdout, stderr } = await new Deno.Command("sh", {
      args: ["-c", script, "sh", ...BUNDLE_COMMAND, "run", "helper", "hi"],
      env,
    }).output();
    const text = (bytes) => new TextDecoder().decode(bytes);
    assert.deepEqual([/stdin is not read/.test(text(stderr)), text(stdout)], [rest !== "", rest]);
  }
});
