// What a caller can ask of a run, and the check that the server did it.
import { METADATA_LIMITS } from "../api/metadata.ts";
import { type Agent, readAgent, type Tool } from "../api/resources/agent.ts";
import { OrkError, quote, UsageError } from "../base/errors.ts";
import { asArray, asObject, type JsonObject } from "../base/json.ts";
import { listWords } from "../base/text.ts";
import type { RunAgent } from "./agents.ts";
import type { Budget } from "./cost/budget.ts";
import type { RunSession } from "./log/session.ts";
import type { Answering } from "./tools/answering.ts";
import { policyFor } from "./tools/calls.ts";
import { type ToolSettings, wouldRunDenied } from "./tools/restrictions.ts";
import { denialsOf } from "./tools/rules.ts";

/** What can also be set for the later turns of a run. */
export interface TurnSettings extends Answering, ToolSettings {
  model?: string | undefined;
  metadata?: Readonly<Record<string, string>> | undefined;
}

/** In the metadata of a draft's run: `LABEL@DIGEST`. */
export const DRAFT_KEY = "ork_draft";

export function draftOf({ metadata }: RunSession): { label: string; digest: string } | undefined {
  const [, label, digest] = /^(.+)@(\w+)$/s.exec(metadata[DRAFT_KEY] ?? "") ?? [];
  return label && digest ? { label, digest } : undefined;
}

/** Environments and vaults go by name or id. */
export interface RunSettings extends TurnSettings {
  agent: RunAgent;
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
  const { version, model, system, tools, mcp_servers, skills } = session.agent;
  const wanted = readAgent(asked);
  const differs = (value: unknown, found: unknown): boolean =>
    value !== undefined && String(value ?? "").trim() !== String(found ?? "").trim();
  const lacksTool = asArray(asked.tools).map(asObject).some(({ type, name, description }) =>
    type === "custom" &&
    !tools.some((tool) => tool.name === name && tool.description === description)
  );
  const ignored = Object.entries({
    [`the agent's version ${asked.version}`]: differs(asked.version, version),
    "the model": differs(wanted.model.id, model.id),
    "the system prompt": differs(asked.system, system),
    "the added tools": lacksTool,
    "the draft's tools": DRAFT_KEY in metadata && asked.tools !== undefined &&
      !haveSameAccess(wanted.tools, tools),
    "the MCP servers": asked.mcp_servers !== undefined &&
      differs(serverNames(wanted.mcp_servers), serverNames(mcp_servers)),
    "the skills": asked.skills !== undefined && lacksSkill(wanted.skills, skills),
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

/** Servers spell one toolset in different ways, so this compares what each does with each tool. */
function haveSameAccess(first: readonly Tool[], second: readonly Tool[]): boolean {
  return [...first, ...second].every(({ type, name, mcp_server_name: server, configs }) =>
    type === "custom"
      ? [first, second].every((tools) => tools.some((tool) => tool.name === name))
      : ["", ...configs.map((config) => config.name ?? "")].every((tool) => {
        const call = { name: server ? `${server}__${tool}` : tool, server };
        return policyFor(first, call) === policyFor(second, call);
      })
  );
}

function serverNames(servers: Agent["mcp_servers"]): string[] {
  return servers.map(({ name, url }) => `${name} ${url}`).sort();
}

function lacksSkill(wanted: Agent["skills"], found: Agent["skills"]): boolean {
  return wanted.length !== found.length ||
    wanted.some(({ skill_id, version = "latest" }) =>
      !found.some((skill) =>
        skill.skill_id === skill_id && ["latest", skill.version].includes(version)
      )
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
