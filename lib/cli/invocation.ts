import type { ApiClient } from "../api/client.ts";
import type { SavedCredential } from "../config/format.ts";
import type { Context } from "../system/context.ts";
import type { Input } from "../system/input.ts";
import type { Messages } from "./output/messages.ts";

export interface GlobalFlags {
  context?: string;
  registryUrl?: string;
  apiKey?: string;
  accessToken?: string;
  requestTimeout?: number;
  errorFormat?: "text" | "json" | "";
  debug?: boolean;
  /** Only for a command that has `yesOption()`. */
  yes?: boolean;
}

/** A value and, for messages, where it came from. */
export interface Setting {
  value: string;
  source: string;
}

export type Credential = SavedCredential & Setting;

export interface Connection {
  url: Setting;
  credential: Credential | undefined;
}

/** The part of `Cli` that the modules which it is built from can use. */
export interface Invocation {
  readonly context: Context;
  readonly input: Input;
  readonly messages: Messages;
  readonly flags: GlobalFlags;
  readonly signal: AbortSignal;
  readonly interactive: boolean;
  confirmed: boolean;
  api(): Promise<ApiClient>;
  clientFor(connection: Connection): Promise<ApiClient>;
  silent(): Invocation;
}
