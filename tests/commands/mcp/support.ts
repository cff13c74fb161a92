import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import root from "../../../commands/mod.ts";
import { runProgram } from "../../../lib/cli/program.ts";
import { type OrkOptions, testContext } from "../../support/cli.ts";
import { words } from "../../support/command_lines.ts";

export { heldScript, hurriedWorkspace, workspace } from "../runs/support.ts";

/** `ork mcp serve` in process, with the SDK's client on its stdin and stdout. */
export async function connect(
  engine,
  flags = "",
  { user, ...options }: OrkOptions & { user?: (form) => object | Promise<object> } = {},
) {
  let stdin!: ReadableStreamDefaultController<Uint8Array>;
  const { context, stderr } = testContext({
    server: engine,
    fetch: engine.fetch,
    clock: engine.clock,
    stdin: new ReadableStream({ start: (controller) => void (stdin = controller) }),
    ...options,
  });
  const transport = {
    onmessage: undefined as undefined | ((message) => void),
    start: () => Promise.resolve(),
    send: (message) =>
      Promise.resolve(stdin.enqueue(new TextEncoder().encode(`${JSON.stringify(message)}\n`))),
    close: () => Promise.resolve(stdin.close()),
  };
  context.stdout.write = (line) =>
    Promise.resolve(transport.onmessage?.(JSON.parse(line as string)));
  const exit = runProgram(root, words(`mcp serve ${flags}`.trim()), context);

  const capabilities = user ? { elicitation: {} } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  if (user) client.setRequestHandler(ElicitRequestSchema, ({ params }) => user(params));
  await client.connect(transport);
  // From here on the client checks each result against its tool's schema.
  const { tools } = await client.listTools();

  const raw = (name: string, input = {}, requestOptions?) =>
    client.callTool({ name, arguments: input }, undefined, requestOptions);
  async function call(name: string, input = {}, requestOptions?) {
    const { isError, content: [{ text }], structuredContent } = await raw(
      name,
      input,
      requestOptions,
    );
    assert.ok(!isError, text);
    assert.deepEqual(JSON.parse(text), structuredContent);
    return structuredContent;
  }
  const start = async (agent: string, prompt = "hi", rest = {}) =>
    (await call("start_run", { agent, prompt, ...rest })).run_id;
  const wait = (run_id: string) => call("wait_for_run", { run_id });
  return {
    tools,
    call,
    start,
    wait,
    stderr: stderr.text,
    /** Starts a run and waits for it. */
    run: async (...args: Parameters<typeof start>) => await wait(await start(...args)),
    /** The text of a call that has to fail. */
    async failure(name: string, input = {}) {
      const { isError, content: [{ text }] } = await raw(name, input);
      assert.ok(isError, text);
      return text;
    },
    async [Symbol.asyncDispose]() {
      await client.close();
      assert.equal(await exit, 0, stderr.text());
    },
  };
}

/** How many events of a type the newest run has. */
export const countOf = (engine, type: string) =>
  engine.log().entries.filter(({ event }) => event.type === type).length;

export const unavailable = () => new Response(null, { status: 503 });

export async function until(isMet: () => boolean) {
  while (!isMet()) await new Promise((resolve) => setTimeout(resolve, 5));
}
