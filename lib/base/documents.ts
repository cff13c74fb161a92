// Decides whether a text is JSON or YAML. Nearly all broken JSON is valid YAML of another meaning,
// so YAML cannot simply be the fallback.
import { UsageError } from "./errors.ts";
import type { YamlDocument, YamlOptions } from "./yaml.ts";

export interface DocumentOptions extends Omit<YamlOptions, "resemblesJson"> {
  /** Whether a key that appears twice in JSON is an error. In YAML, `legacy` decides. */
  uniqueKeys: boolean;
}

/** Every non-empty document. Throws a `UsageError` that starts with `source:line:`. */
export async function parseDocuments(
  text: string,
  { uniqueKeys, ...options }: DocumentOptions,
): Promise<YamlDocument[]> {
  const asYaml = async (resemblesJson: boolean): Promise<YamlDocument[]> =>
    (await import("./yaml.ts")).parseYaml(text, { ...options, resemblesJson });
  // With no key and no item, a .json file is no YAML that anyone meant.
  const isLoneValue = /\.json$/i.test(options.source) && !/[:-]\s/.test(text);
  if (!isLoneValue && !/^\s*([{[]|\/[/*])/.test(text)) return await asYaml(false);

  const { JsonFault, parseJsonc } = await import("./jsonc.ts");
  try {
    return [parseJsonc(text, { uniqueKeys, asWritten: options.asWritten ?? false })];
  } catch (fault) {
    if (!(fault instanceof JsonFault)) throw fault;
    const namedYaml = /\.ya?ml$/i.test(options.source);
    const commented = /^\s*\//.test(text);
    const jsonError = new UsageError(`${options.source}:${fault.line}: ${fault.message}`);
    // YAML would join the lines of a text, and read the \a of "C:\apps" as a bell.
    if ((commented || fault.inText) && !namedYaml) throw jsonError;
    return await asYaml(!namedYaml).catch((yamlError: unknown) => {
      // A first key without double quotes shows that its author was writing YAML.
      throw commented || /^[\s{[]*[a-z_'][\w' .-]*:\s/i.test(text) ? yamlError : jsonError;
    });
  }
}
