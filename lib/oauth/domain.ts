// The only importer of `tldts`. It holds the Public Suffix List, so load this with a dynamic import.
import { parse } from "tldts";

/** Whether both URLs are HTTPS, on one port, in one registrable domain. */
export function shareOwner(first: string, second: string): boolean {
  const [a, b] = [new URL(first), new URL(second)];
  const domain = registrableDomain(a);
  return domain !== null && domain === registrableDomain(b) && a.port === b.port &&
    a.protocol === "https:" && b.protocol === "https:";
}

function registrableDomain({ hostname }: URL): string | null {
  // Private suffixes keep two tenants of a host such as github.io apart.
  const { domain, isIcann, isPrivate } = parse(hostname, { allowPrivateDomains: true });
  // `tldts` also guesses a domain under a suffix that nobody registers, such as .internal.
  return isIcann || isPrivate ? domain : null;
}
