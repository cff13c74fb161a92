// Authorizes an MCP server: discovery, registration, login and token exchange, in that order.
import { Deadline } from "../system/clock.ts";
import { OrkError, quote } from "../base/errors.ts";
import { CallbackListener } from "./callback.ts";
import { probe } from "./challenge.ts";
import type { Flow, OAuthHost } from "./flow.ts";
import { checkSecretRecipient, chooseIssuer } from "./issuer.ts";
import { type Authorization, logIn, randomValue } from "./login.ts";
import { type Client, registerClient } from "./registration.ts";
import { discoverResource } from "./resource.ts";
import { chooseScopes } from "./scopes.ts";
import { discoverServer } from "./server.ts";
import type { OAuthOptions } from "./options.ts";
import { exchangeCode, type Tokens } from "./token.ts";

/** All that it takes to use the access token, and to renew it. */
export interface Grant extends Tokens {
  client: Client;
  resource: string;
}

/** The callback port is free again however this ends. */
export async function authorize(host: OAuthHost, options: OAuthOptions): Promise<Grant> {
  const { reporter } = host;
  const { timeout: { ms, covers }, flags } = options;
  let activity = "discovering OAuth metadata";
  const deadline = new Deadline(
    host.clock,
    ms,
    () =>
      new OrkError(`timed out after ${ms / 1000}s while ${activity}`, {
        hints: [`Raise ${flags.timeout} to wait longer.`],
      }),
  );
  const flow: Flow = { ...host, options, signal: AbortSignal.any([host.signal, deadline.signal]) };
  let listener: CallbackListener | undefined;
  try {
    if (covers === "flow") deadline.arm();
    if (options.issuerMatch === "any") {
      await reporter.warn(
        `${flags.anyIssuer} accepts any issuer that the server's metadata declares`,
      );
    }
    await reporter.note("Discovering OAuth metadata");
    const { server, resource, scopes } = await discover(flow);

    const [state, verifier] = [randomValue(), randomValue()];
    reporter.conceal(verifier);
    listener = new CallbackListener(flow, { ...server, state });
    const { redirectUri } = listener;
    activity = "registering the OAuth client";
    if ("endpoint" in server.client) await reporter.note("Registering OAuth client");
    const client: Client = "endpoint" in server.client
      ? await registerClient(flow, { ...server.client, redirectUri, scopes })
      : server.client;
    if (options.client?.secret !== undefined) {
      await reporter.note(`The client secret will go to ${new URL(server.tokenEndpoint).origin}`);
    }

    activity = `waiting for the browser to return to ${redirectUri}`;
    const authorization = { server, client, resource, scopes, redirectUri, state, verifier };
    if (covers === "login") deadline.arm();
    const code = await logIn(flow, { authorization, listener });
    if (covers === "login") deadline.disarm();

    activity = "exchanging the authorization code";
    await reporter.note("Exchanging authorization code for tokens");
    const tokens = await exchangeCode(flow, { authorization, code });
    if (tokens.refreshToken === undefined) {
      await reporter.warn(
        "the server issued no refresh token, so authorize again when the access token expires",
      );
    }
    return { ...tokens, client, resource };
  } catch (error) {
    if (!(error instanceof OrkError) || host.signal.aborted) throw error;
    throw new OrkError(`MCP OAuth authorization failed: ${error.message}`, { hints: error.hints });
  } finally {
    deadline.disarm();
    await listener?.close();
  }
}

async function discover(
  flow: Flow,
): Promise<Pick<Authorization, "server" | "resource" | "scopes">> {
  const { options } = flow;
  const probed = await probe(flow);
  const { challenge, url } = probed;
  if (url !== options.serverUrl) {
    await flow.reporter.warn(
      `the MCP server redirects to the path ${
        quote(new URL(url).pathname)
      }; use that in the agent's ` +
        "URL for it, because the engine's gateway follows no redirect",
    );
  }
  const resource = await discoverResource(flow, probed);
  const issuer = chooseIssuer(resource.issuers, options);
  await checkSecretRecipient(issuer, options);
  const server = await discoverServer(flow, issuer);
  const scopes = chooseScopes([options.scopes, [challenge.get("scope") ?? ""], resource.scopes], {
    offline: options.refresh && server.scopes.includes("offline_access"),
  });
  return { server, resource: resource.id, scopes };
}
