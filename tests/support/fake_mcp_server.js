// A stdio MCP server for tests. It notes its process id and each call in its folder, and outlives its stdin.
const note = (file, line) => Deno.writeTextFileSync(file, `${line}\n`, { append: true });
const text = (text) => ({ content: [{ type: "text", text }] });
const object = (properties = {}) => ({ type: "object", properties });

let isHung = false;

const TOOLS = {
  echo: [object({ text: { type: "string" } }), (input) => text(input.text ?? "")],
  "files.write": [object(), () => text("written")],
  ship: [
    {
      ...object({ to: { $ref: "#/$defs/address" } }),
      $defs: { address: object({ zip: { type: "string", pattern: "^\\d+$" } }) },
    },
    () => text("shipped"),
  ],
  env: [object(), () => text(JSON.stringify({ ...Deno.env.toObject(), args: Deno.args }))],
  long: [object(), () => text("é".repeat(60_000))],
  picture: [object(), () => ({ content: [{ type: "image", mimeType: "image/png", data: "AA" }] })],
  refuse: [object(), () => ({ ...text("no such file"), isError: true })],
  die: [object(), () => Deno.exit(3)],
  hang: [object({ forGood: { type: "boolean" } }), (input) => void (isHung = input.forGood)],
  broken: [object({ a: { $ref: "elsewhere.json" } })],
};

const tools = Object.entries(TOOLS).map(([name, [inputSchema]]) => ({ name, inputSchema }));
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "fake", version: "1" },
  }),
  ping: () => ({}),
  "tools/list": ({ cursor }) =>
    cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: "rest" },
  "tools/call"({ name, arguments: input }) {
    note("calls", name);
    return TOOLS[name][1](input);
  },
};

export function reply({ id, method, params = {} }) {
  const result = id === undefined || isHung ? undefined : METHODS[method](params);
  return result && JSON.stringify({ jsonrpc: "2.0", id, result });
}

if (import.meta.main) {
  note("pids", Deno.pid);
  setTimeout(() => {}, 120_000);
  const say = (line) =>
    new Blob([`${line}\n`]).stream().pipeTo(Deno.stdout.writable, { preventClose: true });
  await say("Listening on stdio");
  let rest = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      const answer = reply(JSON.parse(line));
      if (answer) await say(answer);
    }
  }
}
