// Clients and their models send arguments that a tool's schema does not allow, but whose meaning is
// plain. This repairs those, and leaves all others for the schema to refuse.
import * as z from "zod";
import { asObject, isObject, type Json, type JsonObject } from "../base/json.ts";

/** Fields that a client adds for its own use: Gemini CLI's, Cline's and Cursor's. */
const CLIENT_FIELDS = ["wait_for_previous", "task_progress", "random_string"];

export function repairArguments(given: Json | undefined, input: z.ZodObject): Json {
  const fields = typeof given === "string" ? parsed(given.trim() || "{}") : given ?? {};
  if (!isObject(fields)) return fields;
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
  const entries = Object.entries(fields).flatMap(([spelling, value]): [string, Json][] => {
    const snakeCase = spelling.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase();
    const name = Object.hasOwn(fields, snakeCase) ? spelling : snakeCase;
    if (!Object.hasOwn(properties, name)) {
      return CLIENT_FIELDS.includes(name) ? [] : [[spelling, value ?? null]];
    }
    const schema = asObject(properties[name] as Json);
    if (!required.includes(name) && meansUnset(value ?? null, schema)) return [];
    return [[name, converted(value ?? null, schema)]];
  });
  return Object.fromEntries(entries);
}

/** Some clients fill in every optional field. Free text, such as a tool's result, may be anything. */
function meansUnset(value: Json, { type, minLength, enum: choices, format }: JsonObject): boolean {
  if (value === null) return true;
  if (type === "string" && !minLength && !choices && !format) return false;
  const only = Array.isArray(value) && value.length === 1 ? value[0] : value;
  return typeof only === "string" && ["", "null"].includes(only.trim());
}

function converted(value: Json, { type, enum: choices }: JsonObject): Json {
  // Some clients parse any text that looks like JSON.
  if (typeof value !== "string") {
    return type === "string" && value !== null ? JSON.stringify(value) : value;
  }
  const word = value.trim().toLowerCase();
  if (Array.isArray(choices)) return choices.includes(word) ? word : value;
  if (type === "string") return value;
  if (type !== "array") return parsed(word);
  const list = parsed(value);
  return Array.isArray(list) ? list : [value];
}

function parsed(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
