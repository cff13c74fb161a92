// The verbs that act on one item and have no form.
import { readCommonFields } from "../../api/resources/common.ts";
import type { Cli } from "../cli.ts";
import type { Block, ReplyView } from "../output/view.ts";
import { withOptions } from "../parse/tree.ts";
import type { CommandFactory, CommandSpec, Effect } from "../parse/command.ts";
import type { Json } from "../../base/json.ts";
import { type Advice, withAdvice } from "./advice.ts";
import { type Filter, filterQuery } from "./filters.ts";
import {
  actionOn,
  example,
  locate,
  oneOf,
  referenceArgument,
  type Resource,
  resourceCommand,
  wantsBeta,
} from "./resource.ts";

export interface VerbOptions extends Partial<CommandSpec> {
  filters?: () => Filter[];
  advice?: Advice;
  /** Runs once the item's path is known, and may throw to stop the request. */
  before?(cli: Cli, path: string): Promise<void>;
}

export interface ItemVerb<Reply> extends VerbOptions {
  effect: Effect;
  verb: string;
  /** For errors, where `verb` does not read as one. */
  action?: string;
  summary: string;
  method: "GET" | "POST" | "DELETE";
  /** Follows the item's path: `/archive`. */
  suffix?: string;
  body?: Json;
  /** A terminal gets one sentence that starts with this word, in place of the reply. */
  done?: string;
  /** For a reply that is not the resource itself. */
  view?: ReplyView<Reply>;
}

export function itemCommand<Row extends Json, Reply = Row>(
  resource: Resource<Row>,
  itemVerb: ItemVerb<Reply>,
): CommandFactory {
  const {
    verb,
    action = verb,
    method,
    suffix = "",
    body,
    before,
    done,
    view,
    filters,
    advice,
    ...spec
  } = itemVerb;
  return (cli) => {
    const queryFlags = filters?.() ?? [];
    const examples = [example(resource, `${verb} ${resource.sample}`)];
    return withOptions(
      resourceCommand(resource, { examples, ...spec }),
      [...resource.reference?.options?.() ?? [], ...queryFlags.map(({ option }) => option)],
    )
      .addArgument(referenceArgument(resource.collection, resource.reference?.help))
      .action(async (reference, flags) => {
        const path = await locate(cli, resource, { reference, flags });
        await before?.(cli, path);
        const query = await filterQuery(cli, queryFlags, flags);
        const api = await cli.apiFor(resource.collection);
        const reply = await withAdvice(
          api.json({
            method,
            path: path + suffix,
            json: body,
            query,
            beta: wantsBeta(cli, resource),
            action: actionOn(resource, action, reference),
          }),
          advice,
        );
        const line = `${done} ${resource.collection.noun} ${
          readCommonFields(reply).id ?? reference
        }.`;
        const sentence = done ? { layout: (): Block[] => [{ line }] } : {};
        if (view) await cli.output.print(reply, { ...view, ...sentence });
        else await cli.output.print(reply, { ...resource.view, ...sentence });
      });
  };
}

export function getCommand<Row extends Json>(
  resource: Resource<Row>,
  options: VerbOptions = {},
): CommandFactory {
  return itemCommand(resource, {
    verb: "get",
    effect: "reads",
    summary: `Show ${oneOf(resource)}`,
    method: "GET",
    ...options,
  });
}

export function archiveCommand<Row extends Json>(
  resource: Resource<Row>,
  options: VerbOptions = {},
): CommandFactory {
  return itemCommand(resource, {
    verb: "archive",
    effect: "destroys",
    summary: `Archive ${oneOf(resource)}, for good`,
    method: "POST",
    suffix: "/archive",
    done: "Archived",
    ...options,
  });
}

export function deleteCommand<Row extends Json>(
  resource: Resource<Row>,
  options: VerbOptions = {},
): CommandFactory {
  return itemCommand(resource, {
    verb: "delete",
    effect: "destroys",
    summary: `Delete ${oneOf(resource)}`,
    method: "DELETE",
    done: "Deleted",
    // The reply is a tombstone, which has none of the resource's columns.
    view: { read: resource.view.read, ...resource.view.id && { id: resource.view.id } },
    ...options,
  });
}
