// The catalogs of built-in sources, sinks and Kafka connectors.
import { type Catalog, catalogRequests } from "../../api/hosted.ts";
import {
  type CatalogEntry,
  readCatalogEntry,
  readCatalogField,
} from "../../api/resources/hosted.ts";
import type { Column } from "../output/view.ts";
import { command } from "../parse/tree.ts";
import type { CommandFactory } from "../parse/command.ts";
import { showList } from "./actions.ts";
import { sortedPairs, tableView } from "./views.ts";

/** `available-<things>` and `config-definition`, for the root command `parent`. */
export function catalogCommands(catalog: Catalog, parent: string): Record<string, CommandFactory> {
  const things = catalog === "kafka" ? "connectors" : catalog;
  const side = (row: CatalogEntry): "source" | "sink" =>
    catalog === "sources" || (catalog === "kafka" && row.sourceClass) ? "source" : "sink";
  const definitions: [Column<CatalogEntry>, ...Column<CatalogEntry>[]] = [
    { header: "Name", value: "name", kind: "id" },
    { header: "Description", value: "description" },
    { header: "Class", value: (row) => row[`${side(row)}Class`] },
    { header: "Config Class", value: (row) => row[`${side(row)}ConfigClass`] },
  ];
  return {
    [`available-${things}`]: (cli) =>
      command({
        effect: "reads",
        summary: `List the built-in ${things}`,
        examples: [`ork ${parent} available-${things}`],
        prints: true,
      }).action(() =>
        showList(cli, {
          request: catalogRequests.list(catalog),
          view: tableView(readCatalogEntry, definitions, { empty: `No built-in ${things}.` }),
        })
      ),
    "config-definition": (cli) =>
      command({
        effect: "reads",
        summary: `List the settings of one of the built-in ${things}`,
        examples: [`ork ${parent} config-definition mqtt`],
        prints: true,
      })
        .argument("<name>", `A name from available-${things}`)
        .action((name) =>
          showList(cli, { request: catalogRequests.fields(catalog, name), view: FIELDS })
        ),
  };
}

const FIELDS = tableView(readCatalogField, [
  { header: "Field Name", value: "fieldName", kind: "id" },
  { header: "Type", value: "typeName" },
  { header: "Attributes", value: (row) => sortedPairs(row.attributes, "=").join(", ") },
], { empty: "No settings." });
