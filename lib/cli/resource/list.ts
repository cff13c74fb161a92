import type { Collection } from "../../api/collections.ts";
import { LARGEST_PAGE, mergePages, nextCursor, pages, rowsIn } from "../../api/paging.ts";
import type { Query } from "../../api/url.ts";
import type { Json } from "../../base/json.ts";
import { shellWord } from "../../base/shell.ts";
import type { Cli } from "../cli.ts";
import { booleanOption, integerOption, textOption } from "../parse/options.ts";
import type { ReplyView, View } from "../output/view.ts";
import type { AnyOption } from "../parse/parser.ts";
import { withOptions } from "../parse/tree.ts";
import type { CommandFactory, CommandSpec } from "../parse/command.ts";
import { type Filter, filterQuery } from "./filters.ts";
import {
  type Addressable,
  example,
  locateList,
  referenceArgument,
  type Resource,
  resourceCommand,
  wantsBeta,
} from "./resource.ts";

export interface ListOptions<Row> extends Partial<CommandSpec> {
  /** A terminal's view of these rows, where that needs more than the list holds. */
  terminalView?: (cli: Cli, rows: Row[]) => Promise<ReplyView<Row>>;
  filters?: () => Filter[];
  /** Makes a negative `--limit` an error, where it would be ignored with a warning. */
  strictLimit?: boolean;
}

/** `list`, with paging, `--all` and the given filters. */
export function listCommand<Row extends Json>(
  resource: Resource<Row>,
  { filters = () => [], strictLimit = false, terminalView, ...spec }: ListOptions<Row> = {},
): CommandFactory {
  return (cli) => {
    const list = new PagedList(resource.collection, filters(), { strictLimit });
    const chain = resourceCommand(resource, {
      effect: "reads",
      summary: `List ${resource.collection.plural}`,
      examples: [example(resource, "list"), example(resource, "list --all -o id")],
      ...spec,
    });
    return withOptions(chain, list.options).action(async (flags) => {
      await list.print(cli, {
        path: await locateList(cli, resource, flags),
        flags,
        view: resource.view,
        terminalView: cli.output.forPeople ? terminalView : undefined,
        beta: wantsBeta(cli, resource),
      });
    });
  };
}

/** Lists what belongs to one `owner`, which a positional names: `agent versions helper`. */
export function ownedListCommand<Row extends Json>(
  owner: Addressable,
  { collection, view, ...spec }:
    & { collection: Collection<Row>; view: View<NoInfer<Row>>; examples: readonly string[] }
    & CommandSpec,
): CommandFactory {
  return (cli) => {
    const list = new PagedList(collection);
    return withOptions(resourceCommand(owner, { effect: "reads", ...spec }), list.options)
      .addArgument(referenceArgument(owner.collection))
      .action(async (reference, flags) => {
        const id = await cli.names.idOf(owner.collection, reference);
        await list.print(cli, {
          path: collection.path(id),
          flags,
          view: { ...view, read: collection.read },
        });
      });
  };
}

/** A list that the server sends in one piece. */
export function wholeListCommand<Row extends Json>(
  resource: Resource<Row>,
  spec: Partial<CommandSpec> & { examples: readonly string[] },
): CommandFactory {
  const { collection: { path, plural }, view } = resource;
  return (cli) =>
    resourceCommand(resource, { effect: "reads", summary: `List ${plural}`, ...spec }).action(
      async () => {
        const api = await cli.api();
        const reply = await api.json({ path: path(), action: `list ${plural}` });
        await cli.output.print(reply, { empty: `No ${plural}.`, ...view });
      },
    );
}

/** The flags of a paged list, and what they do. */
class PagedList {
  readonly #collection: Collection;
  readonly #filters: readonly Filter[];

  constructor(
    collection: Collection,
    filters: readonly Filter[] = [],
    { strictLimit = false } = {},
  ) {
    this.#collection = collection;
    this.#filters = [...filters, ...pagingFilters(collection, strictLimit)];
  }

  get options(): AnyOption[] {
    return [
      ...this.#filters.map(({ option }) => option),
      booleanOption("--all", "Read every page"),
    ];
  }

  async print<Row>(
    cli: Cli,
    { path, flags, view, terminalView, beta = false }: {
      path: string;
      flags: { all?: boolean; limit?: number };
      view: ReplyView<Row>;
      terminalView?: ListOptions<Row>["terminalView"] | undefined;
      beta?: boolean;
    },
  ): Promise<void> {
    const { plural, largestPage = LARGEST_PAGE } = this.#collection;
    const { limit = 0, all } = flags;
    if (limit < 0) await cli.messages.warn(`--limit ${limit} is ignored, because it is negative`);
    const given = await filterQuery(cli, this.#filters, flags);
    const query: Query = { ...given, limit: limit > 0 ? limit : all ? largestPage : undefined };
    const request = { path, query, beta, action: `list ${plural}` };
    const empty = `No ${plural}.`;
    const api = await cli.apiFor(this.#collection);
    if (all && !terminalView) {
      return await cli.output.printPages(pages(api, request), { empty, ...view });
    }

    const page = await (all ? mergePages(pages(api, request)) : api.json(request));
    const rows = terminalView ? rowsIn(page).map((row) => view.read(row)) : [];
    await cli.output.print(page, { empty, ...await terminalView?.(cli, rows) ?? view });
    const next = !all && nextCursor(page, query);
    if (next && cli.output.forPeople) {
      const flag = `--${next.parameter.replace("_", "-")}`;
      await cli.messages.hint(
        `There are more ${plural}. Use --all, or ${flag} ${shellWord(next.value)}`,
      );
    }
  }
}

function pagingFilters(
  { archivable, pagedById, plural }: Collection,
  strictLimit: boolean,
): Filter[] {
  const limit = integerOption("--limit <n>", "Rows per page", strictLimit ? { min: 0 } : {});
  const archived = booleanOption("--include-archived", `Include archived ${plural}`);
  return [
    ...archivable ? [{ option: archived, parameter: "include_archived" }] : [],
    { option: limit, parameter: "limit" },
    ...pagedById
      ? [
        { option: textOption("--after-id <id>", "Start after this id"), parameter: "after_id" },
        { option: textOption("--before-id <id>", "End before this id"), parameter: "before_id" },
      ]
      : [{
        option: textOption("--page <token>", "The next_page of an earlier reply"),
        parameter: "page",
      }],
  ];
}
