import { OrkError } from "../../base/errors.ts";

/** The one error of an action on many things. It has the failures' exit code if they all share one. */
export function partialFailure(heading: string, failures: readonly OrkError[]): OrkError {
  const cause = failures.at(-1);
  const kind = failures.every(({ kind }) => kind === cause?.kind) ? cause?.kind : undefined;
  return new OrkError([`${heading}:`, ...failures.map(({ message }) => message)].join("\n"), {
    kind: kind ?? "failure",
    cause,
  });
}
