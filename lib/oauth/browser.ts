import type { Context } from "../system/context.ts";

type Launcher = readonly string[];

const SYSTEM_LAUNCHERS: Partial<Record<Context["os"], Launcher>> = {
  darwin: ["open"],
  // Unlike `start`, this needs no shell, which would cut the URL at its first `&`.
  windows: ["rundll32", "url.dll,FileProtocolHandler"],
};

/**
 * Opens the URL with `BROWSER`, or else with the system's launcher, and never through a shell.
 * Resolves to whether that succeeded. Do not wait for it: a launcher may stay for as long as the
 * browser does. For the same reason it is never killed, and does not get ork's Ctrl-C.
 */
export async function openBrowser(
  { os, env, run }: Pick<Context, "os" | "env" | "run">,
  url: string,
): Promise<boolean> {
  const chosen = env("BROWSER")?.trim();
  const launchers = chosen ? launchersIn(chosen, os) : [SYSTEM_LAUNCHERS[os] ?? ["xdg-open"]];
  for (const [program = "", ...words] of launchers) {
    const args = words.some((word) => word.includes("%s"))
      ? words.map((word) => word.replaceAll("%s", () => url))
      : [...words, url];
    const result = await run(program, args, {
      // A URL can hold a password too.
      env: {
        ORCA_API_KEY: undefined,
        ORCA_ACCESS_TOKEN: undefined,
        ORCA_REGISTRY_URL: undefined,
        ORCA_ADMIN_KEY: undefined,
        ORCA_ADMIN_URL: undefined,
      },
      stdout: "ignore",
      stderr: "ignore",
      detached: true,
    }).catch(() => undefined);
    if (result?.code === 0) return true;
  }
  return false;
}

/** By convention `BROWSER` is a list of command lines, separated as the entries of `PATH` are. */
function launchersIn(variable: string, os: Context["os"]): Launcher[] {
  const piecesBetween = (separator: string, text: string): string[] =>
    text.match(new RegExp(`(?:"[^"]*"|'[^']*'|[^${separator}])+`, "g")) ?? [];
  return piecesBetween(os === "windows" ? ";" : ":", variable).flatMap((line) => {
    const words = piecesBetween("\\s", line)
      .map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
    // A path with spaces in it often comes without quotes.
    const mayBeOnePath = words.length > 1 && /^(\/|[a-z]:\\)[^"']*$/i.test(line);
    return mayBeOnePath ? [[line], words] : [words];
  });
}
