import { type FailureKind, SilentExit } from "../../../base/errors.ts";
import { exitCodeOf } from "../../output/exit_codes.ts";
import { FAILURE_MEANINGS } from "../../output/failure_meanings.ts";
import { prose, termList } from "./layout.ts";
import type { HelpItem } from "./page.ts";
import SKILL from "./skill.md" with { type: "text" };

/** Each block is a paragraph or a list of terms. */
function page(width: number, blocks: readonly (string | readonly HelpItem[])[]): string {
  const texts = blocks
    .map((block) => typeof block === "string" ? prose(block, width) : termList(block, width));
  return `${texts.join("\n\n")}\n`;
}

export function scripting(width: number): string {
  return page(width, [
    "Data goes to stdout, and everything else to stderr. Commands, flags, variables, piped " +
    "output and exit codes stay compatible from one release to the next. JSON may gain fields.",
    "Name the format that you want, because the default differs between a terminal and a pipe:",
    [
      ["-o json, --json", "What the server sent, with unknown fields and big integers intact"],
      ["-o yaml", "The same data as YAML"],
      ["-o ndjson", "One line of JSON for each row"],
      ["-o id", "One id for each row"],
      ["-o table", "Columns, separated by tabs in a pipe"],
      ["--query EXPR", "The JSON, filtered with JMESPath. A string prints bare"],
      ["--all", "Every page of a list, where the default is the first"],
    ],
    "A name can stand for an id. Two resources with that name exit 2, and none exits 4.",
    "A flag that takes JSON also takes @FILE, and a file's name may be - for stdin. A boolean " +
    "takes its value after =, as in --all=false. Put -- before text that looks like a flag. " +
    "ork asks questions only on a terminal.",
    "With --error-format json, a command that does not exit 0 ends its stderr with one line:",
    '  {"error": {"kind", "message", "status", "requestId", "hints", "exitCode"}}',
    "Reads, and writes that the engine can recognize as repeats, are retried up to three times.",
    `Examples:
  ork agent list --all --query 'data[].name'
  id=$(ork agent create --name helper --model claude-sonnet-4-6 -o id)
  ork help --json agent create`,
    "See also `ork help exit-codes` and `ork help environment`.",
  ]);
}

export function exitCodes(width: number): string {
  const failures = Object.entries(FAILURE_MEANINGS).map(([kind, meaning]): HelpItem => [
    `${String(exitCodeOf(new SilentExit(kind as FailureKind))).padEnd(5)}${kind}`,
    meaning,
  ]);
  return page(width, [
    "Each exit code, with the kind that --error-format json gives it:",
    [["0", "success; also an empty list, or a reader that closed the pipe early"], ...failures],
  ]);
}

export function environment(width: number): string {
  return page(width, [
    "A flag beats a variable, which beats the saved context. An empty variable counts as unset.",
    [
      ["ORCA_REGISTRY_URL", "Address of the engine"],
      ["ORCA_API_KEY", "Workspace API key"],
      ["ORCA_ACCESS_TOKEN", "OIDC access token, in place of an API key"],
      ["ORCA_ADMIN_URL, ORCA_ADMIN_KEY", "Address and key of the admin API, for `ork admin`"],
      ["ORCA_CONTEXT", "The saved context to use"],
      ["ORCA_ENVIRONMENT", "Name or id of the environment in which runs start"],
      ["ORCA_CONFIG_DIR", "Directory of the config file, which holds the saved contexts"],
      ["ORCA_ERROR_FORMAT", "text or json, as for --error-format"],
      ["ORCA_ASCII", "1 to draw tables and transcripts in ASCII"],
      ["ORCA_NO_HISTORY", "Any value keeps the messages of a chat out of its history file"],
    ],
    "Shared with other programs:",
    [
      ["GITHUB_TOKEN, GH_TOKEN", "The token with which --repo checks out from github.com"],
      ["HTTPS_PROXY, HTTP_PROXY", "The proxy for requests of that scheme. Lower case works too"],
      ["ALL_PROXY", "The proxy for a scheme that has none of its own"],
      ["NO_PROXY", "Hosts to reach without the proxy. Loopback is always one of them"],
      ["SSL_CERT_FILE, SSL_CERT_DIR", "Certificate authorities to trust, in place of the system's"],
      ["DENO_CERT", "A PEM file of more certificate authorities to trust"],
      ["DENO_TLS_CA_STORE", "Whose authorities to trust. By default, mozilla,system"],
      ["BROWSER", "The program that opens the page of an OAuth login"],
      ["VISUAL, EDITOR", "The editor for a long message in a chat"],
      ["NO_COLOR", "Any value turns colour off"],
      ["TERM", "dumb turns off colour, progress and moving the cursor"],
      ["LC_ALL, LC_CTYPE, LANG", "A locale that is not UTF-8 has the effect of ORCA_ASCII=1"],
      ["TZ", "The time zone of days and dates, in place of the system's"],
      ["HOME, USERPROFILE", "What ~/ stands for in a path"],
      ["XDG_CONFIG_HOME, APPDATA", "The parent of ork's own directory, on Linux and on Windows"],
      ["XDG_STATE_HOME, LOCALAPPDATA", "The same, for what ork remembers between commands"],
    ],
    "For `ork local`:",
    [
      ["ORCA_LOCAL_REGISTRY_PORT", "The API's port. By default, 8080"],
      ["ORCA_LOCAL_ADMIN_PORT", "The admin API's port. By default, 18082"],
      ["ORCA_LOCAL_LLM_EGRESS", "direct, or gateway as with --with-gateway"],
      [
        "ORCA_LOCAL_REGISTRY_IMAGE, ORCA_LOCAL_HARNESS_IMAGE, ORCA_LOCAL_GATEWAY_IMAGE",
        "Other images to run",
      ],
      [
        "ANTHROPIC_API_KEY, OPENAI_API_KEY, DEEPSEEK_API_KEY",
        "Passed to the engine, for its models",
      ],
      ["ANTHROPIC_BASE_URL, OPENAI_BASE_URL", "Where the engine calls those providers"],
      ["SHELL", "The shell for which `ork local env` writes"],
      ["PWD", "How a relative --data-dir is spelt, which names its volumes"],
    ],
    "ork sets these for the handler of a custom tool:",
    [
      ["ORK_RUN_ID", "The id of the run"],
      ["ORK_CALL_ID", "The id of the call, by which a handler can recognize a repeat"],
      ["ORK_TOOL_NAME", "The name of the tool"],
    ],
    "ork sets these for an eval's `command` check:",
    [
      ["ORK_CASES_DIR", "The folder of the cases"],
      ["ORK_OUTPUTS", "With `in`, a folder of the run's files"],
      ["ORK_PATCH", "With `in: patched`, a file of the run's patch"],
    ],
    "ork sets these for its own use. Do not rely on them:",
    [
      ["ORK_SHELL_COMMAND", "A command line for the shell, kept out of its arguments"],
      ["ORK_COMPLETE_SHELL, ORK_COMPLETE_LINE, ORK_COMPLETE_WORD", "What a shell is completing"],
      ["ORCA_LOCAL_FILES_DIGEST, ORCA_BOOTSTRAP_*", "For the containers of `ork local`"],
    ],
  ]);
}

/** It is saved to a file, so it is never fitted to the screen. */
export function skill(): string {
  return SKILL;
}
