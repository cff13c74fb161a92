import { join, resolve } from "node:path";

export interface Machine {
  env(name: string): string | undefined;
  cwd(): string;
  os: typeof Deno.build.os;
}

/** The system's place for a user's settings, as Go's `os.UserConfigDir` finds it. */
export function userConfigDirectory({ env, os }: Machine): string | undefined {
  if (os === "windows") return env("APPDATA");
  const home = env("HOME");
  if (os === "darwin") return home && join(home, "Library", "Application Support");
  // The XDG specification has a relative path ignored.
  const xdg = env("XDG_CONFIG_HOME");
  return xdg?.startsWith("/") ? xdg : home && join(home, ".config");
}

/** Where the contexts are saved, or `undefined` for a user with no home. */
export function configPath(machine: Machine): string | undefined {
  const chosen = machine.env("ORCA_CONFIG_DIR");
  if (chosen) return resolve(machine.cwd(), chosen, "config.json");
  const directory = userConfigDirectory(machine);
  return directory && join(directory, "ork", "config.json");
}
