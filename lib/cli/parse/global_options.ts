import { booleanOption, completedWith, durationOption, enumOption, textOption } from "./options.ts";
import type { AnyOption } from "./option.ts";

export const DEFAULT_REQUEST_TIMEOUT_MS = 90_000;

export const ERROR_FORMATS = ["text", "json"] as const;

/** The flag that `confirm` reads. The tree adds it to every command that destroys. */
export function yesOption(): AnyOption {
  return booleanOption("-y, --yes", "Go ahead without asking");
}

/** The flags that every command takes, at any position. */
export function globalOptions(): AnyOption[] {
  return [
    completedWith(
      textOption("--context <name>", "Use this saved context (ORCA_CONTEXT)"),
      async (cli) => await (await import("../connection/saved_contexts.ts")).contextCandidates(cli),
    ),
    textOption("--registry-url <url>", "Address of the engine (ORCA_REGISTRY_URL)"),
    textOption("--api-key <key>", "Workspace API key (ORCA_API_KEY)").conflicts("accessToken"),
    textOption("--access-token <token>", "OIDC access token (ORCA_ACCESS_TOKEN)"),
    durationOption(
      "--request-timeout <duration>",
      "Limit on a request, or on silence in a transfer; 0 for none " +
        `(default: ${DEFAULT_REQUEST_TIMEOUT_MS / 1000}s)`,
    ),
    enumOption("--error-format <format>", "How a failure is written (ORCA_ERROR_FORMAT)", {
      choices: ERROR_FORMATS,
    }),
    booleanOption("--debug", "Trace HTTP on stderr, without credentials or bodies"),
    booleanOption("-h, --help", "Show help"),
  ];
}
