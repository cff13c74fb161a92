// A folder of which one file in a hundred changes, against the stand-in engine and its real sandbox.
import { join } from "node:path";
import { startStandIn } from "../stand_in.ts";
import { against, lines, memory, ork, type Result, type Setting, time } from "./contenders.ts";
import { type Contender, type Measurement, race } from "./measure.ts";

type Figures = Record<"send" | "diff" | "apply", Measurement>;

async function measure(directory: string, count: number): Promise<Figures> {
  await using engine = await startStandIn("editing_engine.ts");
  const [folder, originals] = [
    join(directory, `code-${count}`),
    join(directory, `originals-${count}`),
  ];
  const changed = count / 100;
  for (let n = 1; n <= count; n++) {
    const text = Array.from({ length: 80 }, (_, line) => `line ${line} of file number ${n}\n`).join(
      "",
    );
    for (const root of n <= changed ? [folder, originals] : [folder]) {
      Deno.mkdirSync(join(root, String(n % 100)), { recursive: true });
      Deno.writeTextFileSync(join(root, String(n % 100), `${n}.txt`), text);
    }
  }
  const env = { ...engine.env, XDG_STATE_HOME: join(directory, "state") };
  const command = (words: string[], check: Contender["check"]): Contender => ({
    ...ork("", words, check),
    env,
  });
  const [program = "", ...args] =
    command(["run", "editor", String(changed), "--dir", folder, "--final", "--json"], lines(1))
      .argv;
  const { stdout } = await new Deno.Command(program, { args, env, stdin: "null" }).output();
  const { runId } = JSON.parse(new TextDecoder().decode(stdout));
  const apply = command(["runs", "apply", runId, "--all"], lines(changed));
  return await race({
    send: command(["run", "editor", "0", "--dir", folder, "--detach"], lines(1)),
    diff: command(["runs", "diff", runId], lines(changed * 8)),
    // After the last round's apply there would be nothing left to do.
    apply: {
      ...apply,
      argv: [
        "sh",
        "-c",
        'cp -R "$0/." "$1" && shift && exec "$@"',
        originals,
        folder,
        ...apply.argv,
      ],
    },
  }, { rounds: 3 });
}

export async function patch({ directory }: Setting): Promise<Result[]> {
  const [small, large] = [await measure(directory, 5000), await measure(directory, 50_000)];
  return (["diff", "apply"] as const).flatMap((name): Result[] => {
    const growth = large[name].ms / small[name].ms;
    const [figure, met] = against(small[name], ["sending", small.send], { atMost: 2 });
    return [
      [`${name}, 5000 files: ${figure}`, met],
      memory(`${name}, 5000 files`, small[name]),
      [
        `${name}, 50000 files in ${time(large[name])} and ${
          large[name].mb.toFixed(0)
        } MB, sent in ` +
        `${time(large.send)}: ${growth.toFixed(1)} times as long (at most 11)`,
        growth <= 11,
      ],
    ];
  });
}
