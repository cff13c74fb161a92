// What a tool of the MCP server is, and what it is given for each call.
import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/sdk/types";
import * as z from "zod";
import { checkedReference } from "../api/names.ts";
import type { Runs } from "../runs/mod.ts";
import type { Deliveries } from "./deliveries.ts";
import type { ServerSettings } from "./settings.ts";
import type { Supervisor } from "./supervisor.ts";

/** What the tools of one server share from call to call. */
export interface ServerState {
  settings: ServerSettings;
  supervisor: Supervisor;
  deliveries: Deliveries;
  /** The user's. */
  timeZone: string;
}

export interface Call {
  /** Its signal aborts when the client cancels the call. */
  runs: Runs;
  /** For work that has to go on although the call is cancelled, or after it has returned. */
  background: Runs;
  /** What `runs` and `background` have warned of during the call. */
  warnings: string[];
  /** Aborts when the client has closed stdin. Nothing may wait long after that. */
  closing: AbortSignal;
  /** Blanks out ork's credentials. Results get this anyway, but text must have it before a cut. */
  redact(text: string): string;
  /** The start of a text, redacted and on one line. */
  brief(text: string): string;
  progress(message: string): void;
  /** Puts a form to the person, and not to the model. Unset if the client cannot. */
  askUser: ((form: ElicitRequestFormParams) => Promise<ElicitResult>) | undefined;
}

export interface Tool<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
> {
  name: string;
  title: string;
  description: string;
  /** An agent may do anything with its tools, so what sets one to work counts as `acts`. */
  effect: "reads" | "acts" | "stops";
  input: Input;
  output: Output;
  run(input: z.output<Input>, call: Call): Promise<z.input<Output>>;
}

/** Lets the schemas give `run` its types. */
export function tool<Input extends z.ZodObject, Output extends z.ZodObject>(
  definition: Tool<Input, Output>,
): Tool {
  return definition;
}

/** A name or an id. */
export function reference(description: string): z.ZodString {
  return z.string().trim().min(1).max(500).describe(description);
}

export const RUN_ID = reference("Id of the run").transform(checkedReference);

export const AGENT = reference("Name or id of the agent; NAME@3 is its version 3");

export const NEXT = z.string().optional().describe("What to do next, or how to get the rest");
