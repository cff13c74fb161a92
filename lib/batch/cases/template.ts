// A text with `{{field}}` in it.
import { fieldName } from "./row.ts";

/** A backslash before the braces keeps them. Braces around JSON, which has quotes, are no field. */
const PLACEHOLDER = /\\\{\{|\{\{([^{}"\n]+)\}\}/g;

/** The fields that a template names, each once. */
export function fieldsIn(template: string): string[] {
  const names = Array.from(template.matchAll(PLACEHOLDER), ([, name]) => name && fieldName(name));
  return [...new Set(names)].filter((name) => name !== undefined);
}

/** The field that a template names, if it holds nothing else. */
export function loneFieldOf(template: string): string | undefined {
  return fillIn(template, () => "").trim() === "" && template.match(PLACEHOLDER)?.length === 1
    ? fieldsIn(template)[0]
    : undefined;
}

/** In one pass, so that braces within a value stay as they are. */
export function fillIn(template: string, valueOf: (field: string) => string): string {
  return template.replace(
    PLACEHOLDER,
    (_, name: string | undefined) => name === undefined ? "{{" : valueOf(fieldName(name)),
  );
}
