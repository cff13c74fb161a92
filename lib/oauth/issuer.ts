// Which authorization server to ask, and whether to believe the name that it gives itself.
import { OrkError } from "../base/errors.ts";
import type { Fields } from "./fields.ts";
import type { OAuthOptions } from "./options.ts";
import { checkUrl, writtenOrigin } from "./urls.ts";

const MOST_LISTED = 20;

export function chooseIssuer(named: readonly string[], options: OAuthOptions): string {
  const { issuer, serverUrl, flags } = options;
  if (issuer === undefined && named.length < 2) return named[0] ?? writtenOrigin(serverUrl);
  if (issuer !== undefined && (named.length === 0 || named.includes(issuer))) return issuer;
  throw new OrkError(
    issuer === undefined
      ? `the MCP server names ${named.length} authorization servers`
      : `the MCP server does not name ${issuer} as an authorization server`,
    {
      hints: [
        `Pass ${flags.issuer} with exactly one of:`,
        ...named.slice(0, MOST_LISTED).map((url) => `  ${url}`),
      ],
    },
  );
}

/**
 * The MCP server names its authorization server, so a hostile one could collect the secret of the
 * user's own client. Another owner's server gets that secret only if the user has named it.
 */
export async function checkSecretRecipient(chosen: string, options: OAuthOptions): Promise<void> {
  const { client, issuer, serverUrl, flags } = options;
  if (client?.secret === undefined || issuer !== undefined) return;
  checkUrl("the authorization server", chosen, options);
  if (new URL(chosen).hostname === new URL(serverUrl).hostname) return;
  if ((await import("./domain.ts")).shareOwner(chosen, serverUrl)) return;
  throw new OrkError(`the client secret would go to ${chosen}, outside the MCP server's domain`, {
    hints: [`If that provider issued the secret, pass its address as ${flags.issuer}.`],
  });
}

/** The issuer that the callback must name: the one in the metadata, once it is believed. */
export async function pinIssuer(
  metadata: Fields,
  { chosen, options }: { chosen: string; options: OAuthOptions },
): Promise<string> {
  const { allowHttp, issuerMatch, requireIssuer, flags } = options;
  if (!requireIssuer && metadata.get("issuer") === undefined) return chosen;
  const declared = metadata.text("issuer");
  checkUrl(metadata.name("issuer"), declared, { allowHttp, identifier: true });
  if (declared === chosen || issuerMatch === "any") return declared;
  if (issuerMatch === "same-domain" && (await import("./domain.ts")).shareOwner(declared, chosen)) {
    return declared;
  }
  throw metadata.invalid(
    "issuer",
    `mismatch: expected ${chosen}, but it is ${declared}`,
    flags.anyIssuer ? [`If you trust both, pass ${flags.anyIssuer}.`] : [],
  );
}
