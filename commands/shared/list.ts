import type { Collection } from "../../lib/api/collections.ts";
import { nextCursor, pages } from "../../lib/api/paging.ts";
import type { Query } from "../../lib/api/url.ts";
import type { Cli } from "../../lib/cli/cli.ts";
import { booleanOption, integerOption, textOption } from "../../lib/cli/options.ts";
import type { View } from "../../lib/cli/output/view.ts";
import { type CommandFactory, type CommandSpec, withOptions } from "../../lib/cli/tree.ts";
import { type Filter, filterQuery } from "./filters.ts";
import { example, locateList, type Resource, resourceCommand } from "./resource.ts";

/** `list`, with paging, `--all` and the given filters. */
export function listCommand(
  resource: Resource,
  { filters = () => [], ...spec }: { filters?: () => Filter[] } & Partial<CommandSpec> = {},
): CommandFactory {
  return (cli) => {
    const list = new PagedList(resource.collection, filters());
    const chain = resourceCommand(resource, {
      summary: `List ${resource.collection.plural}`,
      examples: [example(resource, "list"), example(resource, "list --all -o id")],
      ...spec,
    });
    return withOptions(chain, list.options).action(async (flags) => {
      await list.print(cli, {
        path: await locateList(cli, resource, flags),
        flags,
        view: resource.view,
      });
    });
  };
}

/** The flags of a paged list, and what they do. */
export class PagedList {
  readonly #collection: Collection;
  readonly #filters: readonly Filter[];

  constructor(collection: Collection, filters: readonly Filter[] = []) {
    this.#collection = collection;
    this.#filters = [...filters, ...pagingFilters(collection)];
  }

  get options(): object[] {
    return [
      ...this.#filters.map(({ option }) => option),
      booleanOption("--all", "Read every page"),
    ];
  }

  async print(
    cli: Cli,
    { path, flags, view }: { path: string; flags: { all?: boolean }; view: View },
  ): Promise<void> {
    const { plural } = this.#collection;
    const given = await filterQuery(cli, this.#filters, flags);
    const query: Query = { ...given, limit: given.limit || (flags.all ? LARGEST_PAGE : undefined) };
    const request = { path, query, action: `list ${plural}` };
    const listView = { empty: `No ${plural}.`, ...view };
    const api = await cli.api();
    if (flags.all) return await cli.output.printPages(pages(api, request), listView);

    const page = await api.json(request);
    await cli.output.print(page, listView);
    const next = nextCursor(page, query);
    if (next && cli.output.forPeople) {
      const flag = `--${next.parameter.replace("_", "-")}`;
      await cli.messages.hint(`There are more ${plural}. Use --all, or ${flag} ${next.value}`);
    }
  }
}

// Every list allows this many rows.
const LARGEST_PAGE = 100;

function pagingFilters({ archivable, pagedById, plural }: Collection): Filter[] {
  const archived = booleanOption("--include-archived", `Include archived ${plural}`);
  return [
    ...archivable ? [{ option: archived, parameter: "include_archived" }] : [],
    { option: integerOption("--limit <n>", "Rows per page", { min: 0 }), parameter: "limit" },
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
