// The handler that runs a line in the system's shell.
import { describeLimit, MAX_INPUT_BYTES } from "../../base/limits.ts";
import type { Context } from "../../system/context.ts";
import { shellCommand, unset } from "../../system/subprocess.ts";
import type { ToolResult } from "./calls.ts";
import { failure, type Handler, MAX_RESULT_BYTES } from "./handlers.ts";

export interface ToolCommand {
  command: string;
  cwd: string;
}

export interface CommandHost extends Pick<Context, "run" | "os"> {
  /** Left out of every command's environment. */
  hiddenVariables: readonly string[];
}

const REPOSITORY_VARIABLES = ["GITHUB_TOKEN", "GH_TOKEN"];

/** The variables from which `--repo` takes its token, less those that a tool's own text names. */
export function unnamedTokenVariables(text: string): string[] {
  return REPOSITORY_VARIABLES.filter((name) => !new RegExp(`\\b${name}\\b`).test(text));
}

export function commandHandler({ command, cwd }: ToolCommand, host: CommandHost): Handler {
  return {
    async run(call, { session, signal }): Promise<ToolResult> {
      const { program, args, env } = shellCommand(host.os, command);
      const hasRepository = session.resources.some(({ type }) => type === "github_repository");
      const hidden = [
        ...host.hiddenVariables,
        ...hasRepository ? unnamedTokenVariables(command) : [],
      ];
      const [stdout, stderr] = [new Capture(), new Capture()];
      const { code } = await host.run(program, args, {
        cwd,
        env: {
          ...unset(hidden),
          ...env,
          ORK_RUN_ID: session.id,
          ORK_CALL_ID: call.id,
          ORK_TOOL_NAME: call.name,
        },
        stdin: `${JSON.stringify(call.input ?? {})}\n`,
        stdout: (chunk) =>
          stdout.add(chunk) <= MAX_INPUT_BYTES
            ? Promise.resolve()
            : Promise.reject(new Error(`its output passed ${describeLimit(MAX_INPUT_BYTES)}`)),
        stderr: (chunk) => Promise.resolve(void stderr.add(chunk)),
        signal,
        ownGroup: true,
      });
      if (code === 0) return { result: stdout.text, isError: false };
      return failure(stderr.text || stdout.text || `The tool ended with exit status ${code}.`);
    },
  };
}

/** The start of a program's output: more than a result can hold, so that a cut is noticed. */
class Capture {
  readonly #decoder = new TextDecoder();
  #text = "";
  #bytes = 0;

  /** Gives the size of all the output so far. */
  add(chunk: Uint8Array): number {
    if (this.#bytes < 2 * MAX_RESULT_BYTES) {
      this.#text += this.#decoder.decode(chunk, { stream: true });
    }
    return this.#bytes += chunk.length;
  }

  /** Without the last line break, as a shell's `$(…)` gives it. */
  get text(): string {
    return this.#text.replace(/\r?\n$/, "");
  }
}
