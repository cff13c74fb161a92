// How every command tells of the files that it did not send.
import { quote } from "./errors.ts";

/** At the top of a folder, it lists the files to send although they look like secrets. */
export const ALLOW_FILE = ".orkallow";

/** The two details that the allow file does not override. */
export const OWN_FILE = "ork's own file";
export const OWN_CREDENTIAL = "a credential that ork uses";

export interface Withheld {
  path: string;
  /** Such as "a private key on line 3". */
  detail?: string | undefined;
}

const MOST_NAMED = 10;

export function listWithheld(files: readonly Withheld[]): string {
  const names = files.slice(0, MOST_NAMED)
    .map(({ path, detail }) => detail ? `${quote(path)} (${detail})` : quote(path));
  const more = files.length - MOST_NAMED;
  return names.join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function howToAllow(files: readonly Withheld[]): string {
  const hasOwn = files.some(({ detail }) => detail === OWN_FILE || detail === OWN_CREDENTIAL);
  return `To send one on purpose, list it in the folder's ${ALLOW_FILE}` +
    (hasOwn ? ", which cannot allow ork's own files and credentials." : ".");
}

/** The files, and how to send them after all. */
export function explainSecrets(files: readonly Withheld[]): string {
  return `may hold secrets: ${listWithheld(files)}. ${howToAllow(files)}`;
}
