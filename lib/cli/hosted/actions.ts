// What hosted commands do with a request: show its reply, or say that it worked.
import { type ApiRequest, HOSTED_GROUP } from "../../api/client.ts";
import type { Cli } from "../cli.ts";
import { booleanOption, type Flag } from "../parse/options.ts";
import type { ReplyView } from "../output/view.ts";
import { OrkError } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";

export const HOSTED_SECTION = "Hosted distribution";

/** The check that precedes every hosted request, for a command that has to know sooner. */
export async function requireHosted(cli: Cli): Promise<void> {
  await (await cli.api()).requireGroup(HOSTED_GROUP);
}

export async function fetchJson(cli: Pick<Cli, "api">, request: ApiRequest): Promise<Json> {
  return await (await cli.api()).json(request);
}

export interface Shown<Row> {
  request: ApiRequest;
  view: ReplyView<Row>;
}

/** Prints a reply that is an object, and returns it as the view reads it. */
export async function show<Row>(cli: Cli, { request, view }: Shown<Row>): Promise<Row> {
  const reply = await fetchJson(cli, request) ?? {};
  await cli.output.print(reply, view);
  return view.read(reply);
}

export async function showList<Row>(cli: Cli, { request, view }: Shown<Row>): Promise<void> {
  await cli.output.print(await fetchJson(cli, request) ?? [], view);
}

/** Sends a write, whose reply may be anything. */
export async function write(cli: Cli, request: ApiRequest): Promise<void> {
  await (await cli.api()).text(request);
}

/** Sends a write, then prints the sentence `done`. */
export async function perform(
  cli: Cli,
  { request, done }: { request: ApiRequest; done: string },
): Promise<void> {
  await write(cli, request);
  await cli.output.line(done);
}

/** An outcome with no reply to show: a sentence as text, and `summary` in every other format. */
export function printOutcome(
  cli: Cli,
  { done, summary }: { done: string; summary: JsonObject & { name: string } },
): Promise<void> {
  return cli.output.print(summary, {
    id: () => summary.name,
    piped: "layout",
    layout: () => [{ line: done }],
  });
}

export function exitStatusOption(unless: string): Flag<"--exit-status", boolean> {
  return booleanOption("--exit-status", `Exit with 1 unless ${unless}`);
}

/** Ends a probe whose answer has been printed. A bad answer fails only with `--exit-status`. */
export function concludeProbe(
  { exitStatus }: { exitStatus?: boolean | undefined },
  { healthy, problem }: { healthy: boolean; problem: string },
): void {
  if (exitStatus && !healthy) throw new OrkError(problem);
}
