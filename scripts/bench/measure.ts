// Timing whole processes.

export interface Contender {
  argv: readonly string[];
  env?: Record<string, string>;
  /** Throws unless the output is right, so that a quick failure cannot pass for speed. */
  check(output: Output): void;
  /** How long the output is left unread. */
  stallMs?: number;
}

export interface Output {
  lines: number;
  /** The last bytes, as text. */
  ending: string;
}

export interface Measurement {
  /** The median over the rounds. */
  ms: number;
  /** Peak resident memory, in MB. */
  mb: number;
}

/**
 * One run of each contender, under GNU time, gives its memory, checks its output and warms the
 * caches. The timed rounds then alternate, so that a noisy moment falls on all of them alike.
 */
export async function race<Name extends string>(
  contenders: Readonly<Record<Name, Contender>>,
  { rounds }: { rounds: number },
): Promise<Record<Name, Measurement>> {
  const entries = [];
  for (const [name, contender] of Object.entries<Contender>(contenders)) {
    entries.push({ name, contender, mb: await checkedRun(contender), times: [] as number[] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const { contender, times } of entries) times.push(await timedRun(contender));
  }
  return Object.fromEntries(entries.map(({ name, mb, times }) => {
    const ms = times.toSorted((a, b) => a - b)[Math.floor(rounds / 2)] ?? NaN;
    return [name, { ms, mb }];
  })) as Record<Name, Measurement>;
}

async function checkedRun({ argv, env = {}, check, stallMs = 0 }: Contender): Promise<number> {
  const child = new Deno.Command("time", {
    args: ["-f", "%M", ...argv],
    env,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  await new Promise((resolve) => setTimeout(resolve, stallMs));
  const output = { lines: 0, ending: "" };
  const said = new Response(child.stderr).text();
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    output.lines += text.split("\n").length - 1;
    output.ending = (output.ending + text).slice(-1000);
  }
  if (!(await child.status).success) throw new Error(`${argv.join(" ")} failed: ${await said}`);
  check(output);
  return Number(/(\d+)\s*$/.exec(await said)?.[1]) * 1024 / 1e6;
}

async function timedRun({ argv: [program = "", ...args], env = {} }: Contender): Promise<number> {
  const started = performance.now();
  const { success } = await new Deno.Command(program, { args, env, stdout: "null", stderr: "null" })
    .output();
  if (!success) throw new Error(`${program} ${args.join(" ")} failed`);
  return performance.now() - started;
}
