import { completedWith, type Flag, textOption } from "../../lib/cli/options.ts";

export function dataDirOption(): Flag<"--data-dir <dir>", string> {
  return completedWith(
    textOption(
      "--data-dir <dir>",
      "Where the stack's files and keys are (default: ork/local in your config directory)",
    ),
    "files",
  );
}

/** Scripts written for the Go `ork` look for these words. */
export const NOT_INITIALIZED = "Local stack has not been initialized.";
