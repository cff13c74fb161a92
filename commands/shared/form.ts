// `create` and `update`: flags become a JSON body, on top of an optional file.
import type { Cli } from "../../lib/cli/cli.ts";
import { completedWith, keyValueOption, listOption, textOption } from "../../lib/cli/options.ts";
import type { Command } from "../../lib/cli/parser.ts";
import { type CommandFactory, withOptions } from "../../lib/cli/tree.ts";
import { nonBlank, parseChoice, requireText } from "../../lib/cli/values.ts";
import { quote, UsageError } from "../../lib/errors.ts";
import { asObject, asText, at, type JsonObject } from "../../lib/json.ts";
import { type Filter, filterQuery } from "./filters.ts";
import {
  actionOn,
  locate,
  locateList,
  oneOf,
  referenceArgument,
  type Resource,
  resourceCommand,
} from "./resource.ts";

export type Mode = "create" | "update";

export interface Form<Flags extends Record<string, unknown>> {
  /** Adds the resource's own body flags. */
  options(chain: Command, mode: Mode): Command<[], Flags>;
  /** The fields that those flags set. They replace the same fields of `file`. Sends nothing. */
  fields(
    flags: Flags,
    input: { cli: Cli; mode: Mode; file: JsonObject },
  ): JsonObject | Promise<JsonObject>;
  /** What a create needs from flag or file: the flag for each field, by its dotted path. */
  required?: Readonly<Record<string, string>>;
  /** Replaces names with ids, once every local check has passed. */
  resolve?(cli: Cli, body: JsonObject): Promise<JsonObject>;
  /** The fields that `--clear` can set to null. */
  clearable?: readonly string[];
  /** Whether the body has a top-level `metadata`. */
  metadata?: boolean;
  filters?: () => Filter[];
  examples: Readonly<Record<Mode, readonly string[]>>;
}

/** Infers the flags' type from `options`. */
export function form<Flags extends Record<string, unknown>>(description: Form<Flags>): Form<Flags> {
  return description;
}

/** A text flag, trimmed. A blank one is left out of a create, and empties the field in an update. */
export function textField(value: string | undefined, mode: Mode): string | undefined {
  return mode === "create" ? nonBlank(value) : value?.trim();
}

export function createCommand<Flags extends Record<string, unknown>>(
  resource: Resource,
  form: Form<Flags>,
): CommandFactory {
  return (cli) => {
    const { chain, submit } = prepare(cli, resource, { form, mode: "create" });
    return chain.action((flags) => submit(flags as Flags));
  };
}

export function updateCommand<Flags extends Record<string, unknown>>(
  resource: Resource,
  form: Form<Flags>,
): CommandFactory {
  return (cli) => {
    const { chain, submit } = prepare(cli, resource, { form, mode: "update" });
    return chain.addArgument(referenceArgument(resource.collection))
      .action((reference, flags) => submit(flags as Flags, reference));
  };
}

function prepare<Flags extends Record<string, unknown>>(
  cli: Cli,
  resource: Resource,
  { form, mode }: { form: Form<Flags>; mode: Mode },
): { chain: Command; submit(flags: Flags, reference?: string): Promise<void> } {
  const filters = form.filters?.() ?? [];
  const chain = resourceCommand(resource, {
    summary: `${mode === "create" ? "Create" : "Update"} ${oneOf(resource)}`,
    examples: form.examples[mode],
  });
  form.options(chain, mode);
  withOptions(chain, [...filters.map(({ option }) => option), ...sharedOptions(form, mode)]);

  async function submit(flags: Flags, reference?: string): Promise<void> {
    const body = await bodyOf(cli, flags, { form, mode });
    const path = reference === undefined
      ? await locateList(cli, resource, flags)
      : await locate(cli, resource, { reference, flags });
    const api = await cli.api();
    const reply = await api.json({
      method: "POST",
      path,
      query: await filterQuery(cli, filters, flags),
      json: await form.resolve?.(cli, body) ?? body,
      action: actionOn(resource, mode, reference),
    });
    await cli.output.print(reply, resource.view);
  }
  return { chain, submit };
}

interface SharedFlags {
  file?: string;
  metadata?: Record<string, string>;
  removeMetadata?: string[];
  clear?: string[];
}

function sharedOptions(
  { metadata, clearable }: { metadata?: boolean; clearable?: readonly string[] },
  mode: Mode,
): object[] {
  const updating = mode === "update";
  return [
    metadata && keyValueOption("--metadata <key=value>", "Set a metadata key"),
    metadata && updating && listOption("--remove-metadata <key>", "Remove a metadata key"),
    clearable && updating &&
    completedWith(listOption("--clear <field>", "Empty a field"), clearable),
    completedWith(
      textOption("-f, --file <path>", "YAML or JSON body, or - for stdin; flags win over it"),
      "files",
    ),
  ].filter((option) => typeof option === "object");
}

/** The body of a create or update, checked, with any names still in it. */
export async function bodyOf<Flags extends Record<string, unknown>>(
  cli: Cli,
  flags: Flags,
  { form, mode }: { form: Form<Flags>; mode: Mode },
): Promise<JsonObject> {
  const shared: SharedFlags = flags;
  const file = shared.file === undefined ? {} : await cli.input.object(shared.file);
  const fields: JsonObject = {
    ...form.metadata && { metadata: metadataOf(shared, file) },
    ...await form.fields(flags, { cli, mode, file }),
  };
  for (const given of shared.clear ?? []) {
    const field = parseChoice("--clear", given, { choices: form.clearable ?? [] });
    if ((fields[field] ?? null) !== null) {
      throw new UsageError(`--clear ${field} cannot be used with a flag that sets ${field}`);
    }
    fields[field] = null;
  }
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  const body = { ...file, ...Object.fromEntries(set) };
  if (mode === "create") {
    for (const [path, flag] of Object.entries(form.required ?? {})) {
      requireText(flag, asText(at(body, path)));
    }
  }
  return body;
}

function metadataOf(
  { metadata, removeMetadata }: SharedFlags,
  file: JsonObject,
): JsonObject | undefined {
  if (!metadata && !removeMetadata) return undefined;
  const removed = (removeMetadata ?? []).map((key) => requireText("--remove-metadata", key));
  const both = removed.find((key) => Object.hasOwn(metadata ?? {}, key));
  if (both) throw new UsageError(`--metadata and --remove-metadata both name ${quote(both)}`);
  return {
    ...asObject(file.metadata),
    ...metadata,
    ...Object.fromEntries(removed.map((key) => [key, null])),
  };
}
