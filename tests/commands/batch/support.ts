import type { OrkOptions } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";
import { hurriedWorkspace, workspace } from "../runs/support.ts";

export const echo = (turn) => turn.say(`echo ${turn.prompt}`);

/** `p1` to `pN`, each on a line. */
export const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => `p${index + 1}\n`).join("");

/**
 * A folder with these files, and a stand-in engine whose agents echo unless `script` says otherwise.
 * `turns` lists the prompt of every turn that was paid for.
 */
export async function project(
  files: Parameters<typeof tempDir>[0],
  { script = echo, hurried = false, ...behaviour }: Record<string, unknown> = {},
) {
  const turns: string[] = [];
  const engine = await (hurried ? hurriedWorkspace : workspace)({
    ...behaviour,
    script(turn) {
      turns.push(turn.blocks[0]);
      return script(turn);
    },
  });
  const dir = await tempDir(files);
  const start = (line: string, options: OrkOptions = {}) =>
    engine.start(line, { cwd: dir.path, env: { PATH: Deno.env.get("PATH") }, ...options });
  return {
    ...engine,
    dir,
    turns,
    start,
    ork: (line: string, options?: OrkOptions) => start(line, options).result,
    write: (name: string, text: string) => Deno.writeTextFile(dir.join(name), text),
    sessions: () => engine.workspace.sessions.all(),
    /** The lines of a results file, by id and then by version. */
    async results(name = "out.jsonl") {
      return (await dir.read(name)).trimEnd().split("\n").map((line) => JSON.parse(line))
        .sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }) || a.version - b.version);
    },
    /** Gives `helper` its next version. */
    async revise(system = crypto.randomUUID()) {
      const { id, version } = engine.workspace.agents.all().find(({ name }) => name === "helper");
      await engine.api(`POST /v1/agents/${id}`, { version, system });
    },
    agent: (name: string, model = "claude-sonnet-4-6") =>
      engine.api("POST /v1/agents", { name, model }),
    async [Symbol.asyncDispose]() {
      await engine[Symbol.asyncDispose]();
      await dir[Symbol.asyncDispose]();
    },
  };
}

/** Gives `helper` these custom tools, each with the inputs `order` and `lines`. */
export async function addCustomTools(p, ...names: string[]) {
  const { id, version, tools } = p.workspace.agents.all().find(({ name }) => name === "helper");
  const input_schema = { type: "object", properties: { order: {}, lines: {} } };
  const custom = names.map((name) => ({ type: "custom", name, description: name, input_schema }));
  await p.api(`POST /v1/agents/${id}`, { version, tools: [...tools, ...custom] });
}

export async function until(holds: () => unknown) {
  for (let tries = 0; !await holds(); tries++) {
    if (tries === 6000) throw new Error(`never true: ${holds}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

/** A script that holds the turns whose prompt matches, until it is released. */
export function holding(pattern: RegExp, script = echo) {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  return {
    release,
    async script(turn) {
      if (pattern.test(turn.prompt)) await turn.until(promise);
      await script(turn);
    },
  };
}

export const refusing = (status: number) => () =>
  Response.json({ type: "error", error: { message: "refused here" } }, { status });

/** The engine acts on the request, and the connection breaks before its reply. */
export async function losingReply(pass: () => Promise<Response>): Promise<never> {
  await (await pass()).body?.cancel();
  throw new TypeError("connection reset");
}
