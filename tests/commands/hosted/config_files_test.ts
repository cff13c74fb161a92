import assert from "node:assert/strict";
import { refused, written } from "./support.ts";

const UPDATE = "sources update w --source-config-file w.yaml";
const read = (text: string) => written(UPDATE, { files: { "w.yaml": text } });

Deno.test("a config file has YAML 1.1 scalars, and the last of two keys wins", async () => {
  const { config, stderr } = await read(
    "configs: {a: y, b: off, c: 010, d: 2024-01-02, e: 1e3, f: 1:30, g: 1, g: 2}",
  );
  assert.deepEqual(
    [config.configs, stderr],
    [{ a: true, b: false, c: 8, d: "2024-01-02", e: 1000, f: "1:30", g: 2 }, ""],
  );
});

Deno.test("text that only resembles a number stays text", async () => {
  const { config } = await read("topicName: e1\nconfigs: {dir: ., tier: E2, mode: 0o10}");
  assert.deepEqual([config.topicName, config.configs], ["e1", { dir: ".", tier: "E2", mode: 8 }]);
});

Deno.test("keys match in any case, except inside free-form maps", async () => {
  const { config, stderr } = await read(
    "TOPICNAME: t\nResources: {CPU: 1}\nCONFIGS: {BrokerUri: b}\nlogtopic: 7\nschemaType:\n" +
      "producerConfig: {compressionType: '', cryptoConfig: null}\n",
  );
  assert.deepEqual([config, stderr], [{
    tenant: "public",
    namespace: "default",
    name: "w",
    topicName: "t",
    resources: { cpu: 1 },
    configs: { BrokerUri: "b" },
    logTopic: "7",
    producerConfig: {},
  }, ""]);
});

Deno.test("JSON with a byte order mark, CRLF, tabs and exponents reads the same", async () => {
  const { config } = await read('\uFEFF{\r\n\t"resources": {"ram": 1e9, "cpu": 5E-1}\r\n}\r\n');
  assert.deepEqual(config.resources, { ram: 1_000_000_000, cpu: 0.5 });
});

Deno.test("big integers stay exact in files and flags", async () => {
  const { text } = await written(`${UPDATE} --ram 9007199254740993 --secrets @s.json`, {
    files: { "w.yaml": "configs: {id: 9007199254740995}", "s.json": '{"n": 9007199254740997}' },
  });
  assert.match(text, /"id":9007199254740995.*"ram":9007199254740993.*"n":9007199254740997/);
});

Deno.test("unknown keys are passed on, each with a warning", async () => {
  const { text, config, stderr } = await read(
    "paralellism: 2\nproducerConfig:\n  batchingConfig: {enabled: true}\n__proto__: 1\n",
  );
  assert.deepEqual([config.paralellism, config.producerConfig], [2, {
    batchingConfig: { enabled: true },
  }]);
  assert.match(text, /"__proto__":1/);
  assert.deepEqual(stderr.split("\n").slice(0, 2), [
    'warning: w.yaml:1: unknown key "paralellism" is passed on as written; did you mean parallelism?',
    'warning: w.yaml:3: unknown key "producerConfig.batchingConfig" is passed on as written',
  ]);
});

Deno.test("documents after the first are ignored, with a warning", async () => {
  const { config, stderr } = await read("topicName: a\n---\ntopicName: b\n");
  assert.deepEqual(
    [config.topicName, stderr],
    ["a", "warning: w.yaml:3: only the first document is used\n"],
  );
});

Deno.test("a bad file gets its path and line before any request", async () => {
  const problems: [string, RegExp][] = [
    ['name: w\nParallelism: "2"', /w\.yaml:2: Parallelism must be a whole number.*not text/],
    ["name: 123", /w\.yaml:1: name must be text, not a number\n {2}Put it in quotes/],
    ["resources:\n  cpu: 1\n  ram: 1.5", /w\.yaml:3: resources\.ram must be .*not a fraction/],
    ["resources:\n  ram: 9223372036854775808", /w\.yaml:2: .*at most 64 bits/],
    ["inputs:\n- a\n- [b]", /w\.yaml:3: inputs\[1\] must be text, not a list/],
    ["inputSpecs:\n  a.b:\n    regexPattern: 1", /w\.yaml:3: .*must be true or false/],
    ["- name: w", /w\.yaml:1: the value must be an object, not a list/],
    ["name: w\nconfigs: {a: 1\nother: 2", /w\.yaml:\d: /],
  ];
  for (const [text, message] of problems) {
    await refused("sinks update w --sink-config-file w.yaml", message, {
      files: { "w.yaml": text },
    });
  }
  await refused("sinks create --sink-config-file -", /stdin:2: invalid name "a\.b"/, {
    stdin: "connection: c\nName: a.b",
  });
});

Deno.test("a bad JSON flag is named, and its value is not repeated", async () => {
  for (const value of ['{"password":hunter2}', '["hunter2"]', '"hunter2"']) {
    const { stderr } = await refused(`sinks update w --sink-config ${value}`, /--sink-config/);
    assert.doesNotMatch(stderr, /hunter2/);
  }
  await refused(
    'sinks update w --input-specs {"t":{"receiverQueueSize":"5"}}',
    /--input-specs: t\.receiverQueueSize must be a whole number/,
  );
});
