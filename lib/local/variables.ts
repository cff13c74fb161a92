// What the user's environment says about a start, checked before anything is written.
import type { Context } from "../system/context.ts";
import { invalidValue, quote, UsageError } from "../base/errors.ts";

export const PROVIDER_KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "DEEPSEEK_API_KEY"] as const;
export const BASE_URLS = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"] as const;

/** A published listener of Registry. */
export interface Listener {
  /** The variable that moves it. */
  variable: string;
  port: number;
  url: string;
}

export interface StackSetup {
  registry: Listener;
  admin: Listener;
  gateway: boolean;
}

export function readSetup(
  context: Context,
  { withGateway }: { withGateway: boolean },
): StackSetup {
  const registry = registryListener(context);
  const admin = adminListener(context);
  if (registry.port === admin.port) {
    throw new UsageError(`${registry.variable} and ${admin.variable} are both ${admin.port}`, {
      hints: ["Give each a port of its own."],
    });
  }
  const variable = "ORCA_LOCAL_LLM_EGRESS";
  const egress = withGateway ? "gateway" : context.env(variable) ?? "direct";
  const choice = egress.trim();
  if (choice !== "direct" && choice !== "gateway") {
    throw invalidValue(variable, egress, "direct or gateway");
  }
  return { registry, admin, gateway: choice === "gateway" };
}

export function registryListener(context: Context): Listener {
  return listener(context, "ORCA_LOCAL_REGISTRY_PORT", 8080);
}

export function adminListener(context: Context): Listener {
  return listener(context, "ORCA_LOCAL_ADMIN_PORT", 18082);
}

function listener({ env }: Context, variable: string, fallback: number): Listener {
  const text = env(variable)?.trim() || String(fallback);
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > 65535) {
    throw new UsageError(`${variable} is ${quote(text)}, which is not a port from 1 to 65535`);
  }
  return { variable, port, url: `http://127.0.0.1:${port}` };
}

/** Sets every variable that ork relies on, so that a `.env` file cannot give Compose other values. */
export function composeVariables(
  { env }: Context,
  { registry, admin, gateway }: StackSetup,
): Record<string, string | undefined> {
  return {
    [registry.variable]: String(registry.port),
    [admin.variable]: String(admin.port),
    ORCA_LOCAL_LLM_EGRESS: gateway ? "gateway" : "direct",
    // This removes an empty variable, which a provider's SDK could take for its address.
    ...Object.fromEntries([...PROVIDER_KEYS, ...BASE_URLS].map((name) => [name, env(name)])),
  };
}
