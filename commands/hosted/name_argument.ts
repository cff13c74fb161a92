import type { ApiRequest } from "../../lib/api/client.ts";
import { completedWith } from "../../lib/cli/options.ts";
import { Argument } from "../../lib/cli/parser.ts";
import { asArray, asText, at } from "../../lib/json.ts";
import { fetchJson } from "./actions.ts";

/** The positional that names an existing hosted resource. It completes from the reply to `list`. */
export function nameArgument(noun: string, list: ApiRequest, usage = "<name>"): Argument<"<name>"> {
  return completedWith(
    new Argument(usage as "<name>", `Name of the ${noun}`),
    async (cli) =>
      asArray(await fetchJson(cli, { ...list, once: true, ungated: true }))
        .map((row) => ({ value: asText(at(row, "name") ?? row) })),
  );
}
