// What a caller can ask of a run, and the check that the server did it.
import type { AgentVersion } from "../api/agent_versions.ts";
import { METADATA_LIMITS } from "../api/metadata.ts";
import { OrkError, quote, UsageError } from "../base/errors.ts";
import { asArray, asObject, type JsonObject } from "../base/json.ts";
import { listWords } from "../base/text.ts";
import type { Budget } from "./cost/budget.ts";
import type { RunSession } from "./log/session.ts";
import type { Answering } from "./tools/answering.ts";
import { type ToolSettings, wouldRunDenied } from "./tools/restrictions.ts";
import { denialsOf } from "./tools/rules.ts";

/** What can also be set for the later turns of a run. */
export interface TurnSettings extends Answering, ToolSettings {
  model?: string | undefined;
  metadata?: Readonly<Record<string, string>> | undefined;
}

/** Environments and vaults go by name or id. */
export interface RunSettings extends TurnSettings {
  agent: AgentVersion;
  environment?: string | undefined;
  vaults?: readonly string[] | undefined;
  system?: string | undefined;
  /** Replaces the agent's list, as the engine takes it. */
  skills?: JsonObject[] | undefined;
  budget?: Budget | undefined;
}

/** The part of a request that a session's reply has to show. */
export interface Requested {
  agent: JsonObject;
  metadata: Readonly<Record<string, string>>;
}

/** The server would ignore it for any other run too. */
export class IgnoredSettingError extends OrkError {}

/** Throws if the server ignored part of a request. Some do, and still answer with success. */
export function checkApplied(session: RunSession, { agent: asked, metadata }: Requested): void {
  const { version, model, system, tools } = session.agent;
  const differs = (wanted: unknown, found: unknown): boolean =>
    wanted !== undefined && String(wanted).trim() !== String(found).trim();
  const lacksTool = asArray(asked.tools).map(asObject).some(({ type, name, description }) =>
    type === "custom" &&
    !tools.some((tool) => tool.name === name && tool.description === description)
  );
  const ignored = Object.entries({
    [`the agent's version ${asked.version}`]: differs(asked.version, version),
    "the model": differs(asked.model, model.id),
    "the system prompt": differs(asked.system, system),
    "the added tools": lacksTool,
    "the run's metadata": Object.entries(metadata).some(([key, value]) =>
      session.metadata[key] !== value
    ),
  }).flatMap(([what, isIgnored]) => isIgnored ? what : []);
  if (wouldRunDenied(session, denialsOf({ metadata: { ...session.metadata, ...metadata } }))) {
    throw new IgnoredSettingError(
      "the denial cannot hold: the server ignored the change to the run's tools",
      {
        hints: ["Make the tool ask first, or disable it, on the agent itself."],
      },
    );
  }
  if (ignored.length === 0) return;
  throw new IgnoredSettingError(
    `the server ignored ${listWords(ignored, "and")}, so no message was sent`,
  );
}

export function checkMetadata(metadata: Readonly<Record<string, string>>): void {
  const { pairs, key: longestKey, value: longestValue } = METADATA_LIMITS;
  const entries = Object.entries(metadata);
  if (entries.length > pairs) {
    throw new UsageError(`a run's metadata holds at most ${pairs} pairs, with those that ork adds`);
  }
  const [long] =
    entries.find(([key, value]) => key.length > longestKey || value.length > longestValue) ?? [];
  if (long === undefined) return;
  throw new UsageError(
    `the metadata ${
      quote(long)
    } is too long: a key has at most ${longestKey} characters, and a value ${longestValue}`,
  );
}
