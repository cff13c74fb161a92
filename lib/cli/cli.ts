import { ApiClient } from "../api/client.ts";
import type { Collection } from "../api/collections.ts";
import { Names } from "../api/names.ts";
import { parseRegistryUrl } from "../api/url.ts";
import { resolveConnection } from "./connection/resolve.ts";
import type { Connection, GlobalFlags, Invocation } from "./invocation.ts";
import type { Context } from "../system/context.ts";
import { DEFAULT_REQUEST_TIMEOUT_MS } from "./parse/global_options.ts";
import { Input } from "../system/input.ts";
import { Messages } from "./output/messages.ts";
import { Output } from "./output/output.ts";
import { authHeaders } from "./connection/auth_headers.ts";

/** What a command works with during one invocation. Nothing connects until it is asked to. */
export class Cli implements Invocation {
  readonly context: Context;
  readonly input: Input;
  readonly output: Output;
  readonly messages: Messages;
  readonly names = new Names((collection) => this.apiFor(collection));
  /** Filled in before the command's action runs. */
  flags: GlobalFlags = {};
  /** Where the credential in use came from, once a client has one. */
  credentialSource: string | undefined;
  /** For a command that runs for days: after a 401 it looks for a newer saved credential. */
  followsLogins = false;
  /** The command's name, if its effect is `destroys`. */
  destructiveCommand: string | undefined;
  /** Whether the user has said yes to this command, so that it is not asked about twice. */
  confirmed = false;
  /** What has to be closed however the command ends, such as the MCP servers that it started. */
  readonly resources: { close(): Promise<void> }[] = [];
  #api: Promise<ApiClient> | undefined;
  #adminApi: Promise<ApiClient> | undefined;
  #writeGuard: Promise<void> | undefined;

  constructor(context: Context) {
    this.context = context;
    this.input = new Input(
      context,
      async () => (await import("./connection/own_secrets.ts")).ownSecrets(this),
    );
    this.messages = new Messages(context);
    this.output = new Output(context, this.messages);
  }

  /** Aborts on Ctrl-C or SIGTERM. The API client, prompts and input already obey it. */
  get signal(): AbortSignal {
    return this.context.interrupts.signal;
  }

  /** Whether a person is there to answer a prompt. */
  get interactive(): boolean {
    const { stdin, stdout, stderr } = this.context;
    return stdin.isTerminal && stdout.isTerminal && stderr.isTerminal;
  }

  /** The invocation's one client. After a failure to connect, the next call tries again. */
  api(): Promise<ApiClient> {
    return this.#api ??= this.#connect({ anonymous: false }).catch((error: unknown) => {
      this.#api = undefined;
      throw error;
    });
  }

  /** The client for the admin listener, which has its own address and key. */
  adminApi(): Promise<ApiClient> {
    return this.#adminApi ??= import("./connection/admin.ts")
      .then(async (admin) => await this.clientFor(await admin.resolveAdminConnection(this)));
  }

  /** The client for the listener that serves a collection. */
  apiFor({ listener }: Collection): Promise<ApiClient> {
    return listener === "admin" ? this.adminApi() : this.api();
  }

  /** A client that needs no credential and sends none. */
  anonymousApi(): Promise<ApiClient> {
    return this.#connect({ anonymous: true });
  }

  /** The same invocation with its messages discarded, and any other changes to its context. */
  silent(changes: Partial<Context> = {}): Cli {
    const stderr = { ...this.context.stderr, write: () => Promise.resolve() };
    const silent = new Cli({ ...this.context, stderr, ...changes });
    silent.flags = this.flags;
    silent.destructiveCommand = this.destructiveCommand;
    silent.confirmed = this.confirmed;
    return silent;
  }

  async #connect(options: { anonymous: boolean }): Promise<ApiClient> {
    return await this.clientFor(await resolveConnection(this, options));
  }

  /** Writes that start together share one question, and a no refuses them all. */
  #guardWrite(): Promise<void> {
    const action = `run \`${this.destructiveCommand}\``;
    return this.#writeGuard ??= import("./confirm.ts")
      .then(({ confirmIfProtected }) => confirmIfProtected(this, { action }));
  }

  /** A client for a connection other than the invocation's own. */
  async clientFor({ url, credential }: Connection): Promise<ApiClient> {
    const { messages, context: { fetch, clock } } = this;
    const { base, legacySuffix, userInfo } = parseRegistryUrl(url.value);
    const authorize = (): Promise<Record<string, string>> =>
      authHeaders(this, { credential, userInfo });
    const reauthorize = async (): Promise<Record<string, string>> => {
      const latest = await resolveConnection(this.silent(), { anonymous: false });
      // By now the current context may be another one, whose credential is not for this engine.
      const isOwn = latest.url.value === url.value &&
        latest.credential?.source === credential?.source;
      return isOwn ? await authHeaders(this, { ...latest, userInfo }) : await authorize();
    };
    const expires = credential?.field === "token_command";
    this.credentialSource = credential?.source;
    if (legacySuffix) {
      await messages.warn(
        `the registry URL ${base}${legacySuffix} ends in the legacy suffix ${legacySuffix}; ` +
          `using ${base}`,
      );
    }
    return new ApiClient({
      baseUrl: base,
      authHeaders: await authorize(),
      renewAuth: this.followsLogins ? reauthorize : expires ? authorize : undefined,
      beforeWrite: this.destructiveCommand ? () => this.#guardWrite() : undefined,
      timeoutMs: this.flags.requestTimeout ?? DEFAULT_REQUEST_TIMEOUT_MS,
      signal: this.signal,
      fetch,
      clock,
      warn: (text) => void messages.warn(text),
      trace: this.flags.debug ? (line) => void messages.hint(line) : undefined,
    });
  }
}
