import assert from "node:assert/strict";
import { startOrk } from "../../support/cli.ts";
import { expectRequests, type Stub } from "../../support/server.ts";
import { hosted, noContent, notFound, refused } from "./support.ts";

const CONNECTORS = "/connectors/kafka/connectors";
const APPLY = "kafka-connect apply -f -";
const IS_NEW: Stub = [`GET ${CONNECTORS}/c/config`, notFound];
const EXISTS: Stub = [`GET ${CONNECTORS}/c/config`, { "sn.connection": "bus", old: "1" }];
const FILE = "name: c\nconfig:\n  connector.class: X\n";

Deno.test("apply sends every value as text, and the state in upper case", async () => {
  const { last, stderr } = await hosted(APPLY, [IS_NEW, [`POST ${CONNECTORS}`, { name: "c" }]], {
    stdin:
      "Initial_State: paused\nextra: 1\nconfig: {name: c, connector.class: X, a: yes, b: 1.50," +
      " c: 1e21, d: 1e-7, e: 9007199254740993, f: '', g: 0.1, sn.connection: bus}",
  });
  assert.deepEqual(last.json(), {
    name: "c",
    initial_state: "PAUSED",
    extra: 1,
    config: {
      "connector.class": "X",
      a: "true",
      b: "1.5",
      c: "1000000000000000000000",
      d: "0.0000001",
      e: "9007199254740993",
      f: "",
      g: "0.1",
      "sn.connection": "bus",
    },
  });
  assert.match(stderr, /^warning: stdin:2: unknown key "extra"[^\n]*\n$/);
});

Deno.test("apply replaces an existing config, and says what it cannot send", async () => {
  const { last, stderr } = await hosted(APPLY, [EXISTS, [`PUT ${CONNECTORS}/c/config`, {}]], {
    stdin: `${FILE}initial_state: STOPPED`,
  });
  assert.deepEqual(last.json(), { "connector.class": "X", "sn.connection": "bus" });
  assert.match(stderr, /exists, so only its config is sent, without initial_state/);
});

Deno.test("a described connector can be applied again", async () => {
  const config = { "connector.class": "X", "sn.connection": "bus" };
  const info = { name: "c", type: "sink", config, tasks: [{ connector: "c", task: 0 }] };
  const described = await hosted("kafka-connect describe connector c -o yaml", [
    [`GET ${CONNECTORS}/c`, info],
  ]);
  const { last, stdout } = await hosted(APPLY, [IS_NEW, [`POST ${CONNECTORS}`, info]], {
    stdin: described.stdout,
  });
  assert.deepEqual(last.json(), { name: "c", config });
  assert.equal(
    stdout,
    "Connector: c\nType: sink\nConfig:\n  connector.class: X\n  sn.connection: bus\n" +
      "Tasks:\nCONNECTOR\tTASK ID\nc\t0\n",
  );
});

Deno.test("apply refuses a bad file with its line", async () => {
  const problems: [string, RegExp][] = [
    ["name: c", /stdin:1: config is required/],
    ["config: {connector.class: X, name: 7}", /name is required/],
    [`${FILE}name: ${"é".repeat(15)}`, /stdin:4: .*longer than 29 bytes/],
    [`${FILE}INITIAL_STATE: idle`, /stdin:4: initial_state must be RUNNING, PAUSED or STOPPED/],
    [`${FILE}  topics: [a, b]`, /stdin:4: "topics" must be text.*not a list/],
    [`${FILE}  topics:`, /stdin:4: "topics" .*not null/],
    [`${FILE}  tasks.max: 1.5`, /stdin:4: tasks\.max must be a positive integer/],
    [`${FILE}name: ".."`, /not a valid id or name/],
  ];
  for (const [stdin, message] of problems) await refused(APPLY, message, { stdin });
});

Deno.test("apply does not move a connector to the file's connection", async () => {
  const stdin = `${FILE}  sn.connection: far`;
  const { code, stderr } = await hosted(`${APPLY} --connection bus`, [EXISTS], { stdin });
  assert.equal(code, 2);
  assert.match(stderr, /sn\.connection "bus", which cannot change to "far"/);
});

Deno.test("outcomes without a reply are data under -o json and -o yaml", async () => {
  const dryRun = await hosted(`${APPLY} --dry-run -o json`, [EXISTS], { stdin: FILE });
  assert.deepEqual(dryRun.json(), { name: "c", action: "update", dry_run: true });
  const restart = await hosted("kafka-connect restart connector c -o yaml", [
    [`POST ${CONNECTORS}/c:restart`, noContent],
  ]);
  assert.equal(restart.stdout, "name: c\nrestarted: true\n");
});

Deno.test("task ids are decimal, and task 0 is printed", async () => {
  const { json } = await hosted("kafka-connect get task-status c 000", [
    [`GET ${CONNECTORS}/c/tasks/0/status`, { id: 0, state: "RUNNING" }],
  ]);
  assert.deepEqual(json(), { id: 0, state: "RUNNING" });
  await refused("kafka-connect get task-status c -- -1", /"-1"/);
  await refused("kafka-connect restart task c 0x1", /"0x1"/);
});

Deno.test("tasks-config is hidden, and points to get tasks", async () => {
  const { stderr } = await hosted("kafka-connect get tasks-config c", [
    [`GET ${CONNECTORS}/c/tasks-config`, {}],
  ]);
  assert.match(stderr, /tasks-config` is deprecated; use `get tasks`/);
  assert.doesNotMatch((await hosted("kafka-connect get --help")).stdout, /tasks-config/);
});

Deno.test("a terminal gets a config under its own keys", async () => {
  const { stdout } = await hosted("kafka-connect get config c", [
    [`GET ${CONNECTORS}/c/config`, { "tasks.max": "2", data: "x\u001b[2J" }],
  ], { terminal: true });
  assert.equal(stdout, "tasks.max: 2\ndata:      x\n");
});

Deno.test("offsets stay exact both ways", async () => {
  const entry = '{"partition":{"kafka_topic":"t","kafka_partition":0},' +
    '"offset":{"kafka_offset":9007199254740993}}';
  const { last } = await hosted(
    "kafka-connect patch offsets c --force --kafka-topic t --kafka-partition 0 " +
      "--kafka-offset 9007199254740993",
    [[`PATCH ${CONNECTORS}/c/offsets`, noContent]],
  );
  assert.equal(last.text, `{"offsets":[${entry}]}`);
  const { stdout } = await hosted("kafka-connect get offsets c", [
    [`GET ${CONNECTORS}/c/offsets`, new Response(last.text)],
  ]);
  assert.match(stdout, /^Offsets of connector "c":\n1\.\n[^]*"kafka_offset": 9007199254740993\n/);
});

Deno.test("patch offsets takes one whole set of flags, and null resets an offset", async () => {
  const patch = "kafka-connect patch offsets c --force --source-partition {}";
  const { last } = await hosted(`${patch} --source-offset null`, [
    [`PATCH ${CONNECTORS}/c/offsets`, noContent],
  ]);
  assert.deepEqual(last.json(), { offsets: [{ partition: {}, offset: null }] });
  await refused(patch, /--source-partition and --source-offset must be given together/);
  await refused(`${patch} --kafka-offset 0`, /give either/);
  await refused(`${patch} --source-offset 5`, /--source-offset: .*must be an object/);
});

const DELETE = "kafka-connect delete offsets c";
const DELETED: Stub = [`DELETE ${CONNECTORS}/c/offsets`, noContent];

Deno.test("a script's answer is one line of stdin, which need not end", async () => {
  const stdin = new ReadableStream({
    start: (controller) => controller.enqueue(new TextEncoder().encode(" Yes\r\nno")),
  });
  const { code, stdout, stderr } = await hosted(DELETE, [DELETED], { stdin });
  assert.deepEqual([code, stdout, stderr], [
    0,
    'Deleted the offsets of connector "c".\n',
    'Delete all the offsets of connector "c"? [y/N]\n',
  ]);
});

Deno.test("declining succeeds, and giving no answer fails", async () => {
  for (const [stdin, code] of [["n\n", 0], ["\n", 0], ["yep\n", 0], ["", 2]] as const) {
    const result = await hosted(DELETE, [], { stdin });
    assert.deepEqual([result.code, result.stdout], [code, ""]);
    assert.match(result.stderr, code === 0 ? /Cancelled/ : /--force/);
  }
  const { code, stderr } = await hosted(
    "kafka-connect patch offsets c --source-partition @- --source-offset null",
    [],
    { stdin: "{}" },
  );
  assert.equal(code, 2);
  assert.match(stderr, /stdin was used.*\n.*--force/);
});

Deno.test("a terminal is asked with a prompt", async () => {
  for (const answer of [true, false]) {
    const { code, requests } = await hosted(DELETE, answer ? [DELETED] : [], {
      terminal: true,
      prompts: { confirm: () => Promise.resolve(answer) },
    });
    assert.deepEqual([code, requests.length], [0, Number(answer)]);
  }
});

Deno.test("Ctrl-C ends the wait for an answer", async () => {
  await using server = expectRequests([]);
  const running = startOrk(DELETE.split(" "), { server, stdin: new ReadableStream() });
  await running.waitFor(/\[y\/N\]/);
  running.interrupts.interrupt();
  assert.equal((await running.result).code, 130);
});
