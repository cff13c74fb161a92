// `create` and `update`, for any resource that has a form.
import { HttpError } from "../../api/errors.ts";
import type { Cli } from "../cli.ts";
import type { Command } from "../parse/parser.ts";
import { withOptions } from "../parse/tree.ts";
import type { CommandFactory, CommandSpec } from "../parse/command.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { withAdvice } from "./advice.ts";
import { filterQuery } from "./filters.ts";
import { bodyOf, type Form, type Mode, sharedOptions } from "./form.ts";
import {
  actionOn,
  locate,
  locateList,
  oneOf,
  referenceArgument,
  type Resource,
  resourceCommand,
  wantsBeta,
} from "./resource.ts";

export function createCommand<
  Row extends Json,
  Flags extends Record<string, unknown>,
  Body extends JsonObject,
>(
  resource: Resource<Row>,
  form: Form<Flags, Body>,
  spec: Partial<CommandSpec> = {},
): CommandFactory {
  return (cli) => {
    const { chain, submit } = prepare(cli, resource, { form, mode: "create", spec });
    return chain.action((flags) => submit(flags as Flags));
  };
}

export function updateCommand<
  Row extends Json,
  Flags extends Record<string, unknown>,
  Body extends JsonObject,
>(
  resource: Resource<Row>,
  form: Form<Flags, Body>,
  spec: Partial<CommandSpec> = {},
): CommandFactory {
  return (cli) => {
    const { chain, submit } = prepare(cli, resource, { form, mode: "update", spec });
    return chain.addArgument(referenceArgument(resource.collection, resource.reference?.help))
      .action((reference, flags) => submit(flags as Flags, reference));
  };
}

function prepare<Row extends Json, Flags extends Record<string, unknown>, Body extends JsonObject>(
  cli: Cli,
  resource: Resource<Row>,
  { form, mode, spec }: { form: Form<Flags, Body>; mode: Mode; spec: Partial<CommandSpec> },
): { chain: Command; submit(flags: Flags, reference?: string): Promise<void> } {
  const filters = form.filters?.() ?? [];
  const chain = resourceCommand(resource, {
    effect: "writes",
    summary: `${mode === "create" ? "Create" : "Update"} ${oneOf(resource)}`,
    examples: form.examples[mode],
    ...spec,
  });
  form.options(chain, mode);
  withOptions(chain, [...filters.map(({ option }) => option), ...sharedOptions(form, mode)]);

  async function submit(flags: Flags, reference?: string): Promise<void> {
    const body = await bodyOf(cli, flags, { form, mode });
    const path = reference === undefined
      ? await locateList(cli, resource, flags)
      : await locate(cli, resource, { reference, flags });
    const api = await cli.apiFor(resource.collection);
    const request = {
      path,
      query: await filterQuery(cli, filters, flags),
      beta: wantsBeta(cli, resource),
      action: actionOn(resource, mode, reference),
    };
    const method = mode === "update" && resource.collection.updateMethod || "POST";
    const send = (json: JsonObject): Promise<Json> => api.json({ ...request, method, json });
    const resolved = await form.resolve?.(cli, body) ?? body;
    const sent = send(resolved).catch(async (error: unknown) => {
      if (mode !== "update" || !(error instanceof HttpError)) throw error;
      const stored = (): Promise<Json> => api.json(request);
      const repaired = await form.repair?.(error, { cli, body: resolved, stored });
      if (!repaired) throw error;
      return await send(repaired);
    });
    const reply = await withAdvice(
      sent,
      (error) => copiedReplyAdvice(error, body) ?? form.advice?.(error, { body, mode }),
    );
    for (const { message } of form.warnings?.(reply) ?? []) await cli.messages.warn(message);
    if (mode === "create") await cli.output.printCreated(reply, resource.view);
    else await cli.output.print(reply, resource.view);
  }
  return { chain, submit };
}

function copiedReplyAdvice({ status }: HttpError, body: JsonObject): string | undefined {
  if (status !== 400 || !body.id || !body.created_at) return undefined;
  return "The body looks like a reply. Leave out what the server sets: id, type and the times.";
}
