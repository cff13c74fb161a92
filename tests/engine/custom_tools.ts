// What the harness and the Claude Agent SDK do to a custom tool's input and result.
import type { Row } from "./http.ts";

const LONGEST_RESULT = 50_000;

/** The harness builds the tool from the schema's `properties` alone, and all other input is stripped. */
export function namedInput(schema: Row | undefined, input: unknown) {
  if (!schema) return input;
  return Object.fromEntries(
    Object.entries(input ?? {}).filter(([name]) => Object.hasOwn(schema.properties ?? {}, name)),
  );
}

/** The harness cuts nothing. The SDK saves a long result on the harness's host, out of the agent's reach. */
export function asTheModelGetsIt(answer: Row): Row {
  const length = (answer.content ?? []).map(({ text = "" }) => text).join("").length;
  if (length <= LONGEST_RESULT) return answer;
  return { ...answer, content: [{ type: "text", text: "Output too large. Saved to a file." }] };
}
