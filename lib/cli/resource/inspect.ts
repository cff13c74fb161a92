// Commands that ask the server one question about itself.
import type { ApiRequest } from "../../api/client.ts";
import { readProbe } from "../../api/resources/discovery.ts";
import { type Block, type ReplyView, rowsOf, tableOf, type View } from "../output/view.ts";
import { command } from "../parse/tree.ts";
import type { CommandFactory, CommandSpec } from "../parse/command.ts";
import { asArray, asObject } from "../../base/json.ts";

export const INSPECT_SECTION = "Inspect the server";

export interface Inspection<Row> extends CommandSpec {
  examples: readonly string[];
  view: ReplyView<Row>;
  anonymous?: boolean;
}

export function inspectCommand<Row>(
  request: ApiRequest,
  { view, anonymous, ...spec }: Inspection<Row>,
): CommandFactory {
  return (cli) =>
    command({ effect: "reads", section: INSPECT_SECTION, prints: true, ...spec }).action(
      async () => {
        const api = await (anonymous ? cli.anonymousApi() : cli.api());
        await cli.output.print(await api.json(request), view);
      },
    );
}

export function probeCommand(
  request: ApiRequest,
  spec: CommandSpec & { examples: readonly string[] },
): CommandFactory {
  return inspectCommand(request, {
    details: "It needs no credential, and exits 0 when the server answers with success.",
    anonymous: true,
    view: {
      piped: "layout",
      read: readProbe,
      id: "service",
      layout(reply): Block[] {
        const { status, service } = readProbe(reply);
        return [{ fields: [["Status", status], ["Service", service]] }];
      },
    },
    ...spec,
  });
}

/** A table of the named things in a reply's `field`, or one sentence when there are none. */
export function discoveryView<Row extends { name: string | undefined }>(
  field: "groups" | "resources",
  { none, ...table }: Required<Pick<View<Row>, "read" | "columns">> & { none: string },
): ReplyView<Row> {
  const view: ReplyView<Row> = {
    ...table,
    piped: "layout",
    id: ({ name }) => name,
    rows: (reply) => asArray(asObject(reply)[field]),
  };
  return {
    ...view,
    layout: (reply) => [
      rowsOf(reply, view).length > 0 ? { table: tableOf(reply, view) } : { line: none },
    ],
  };
}
