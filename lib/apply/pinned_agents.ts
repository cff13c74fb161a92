// Triggers and coordinators run fixed versions of agents. Those versions may use guardrails and
// skills that the agents' current versions do not.
import pLimit from "p-limit";
import { fetchAgentVersion } from "../api/agent_versions.ts";
import { readAgent } from "../api/resources/agent.ts";
import { asObject, type Json, type JsonObject } from "../base/json.ts";
import { type Kind, type Reference, referencesIn } from "./kinds/kind.ts";
import { KINDS } from "./kinds/mod.ts";
import { CONCURRENT_READS, fieldsOf, idOf, isInUse, type Workspace } from "./workspace.ts";

/** Reads each version once. The workspace must have listed its agents. */
export class PinnedAgents {
  readonly #workspace: Workspace;
  readonly #limit = pLimit(CONCURRENT_READS);
  readonly #versions = new Map<string, Promise<Json>>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** A resource's own references, and those of every agent version that it pins. */
  async referencesThrough(kind: Kind, fields: JsonObject): Promise<Reference[]> {
    const own = referencesIn(kind, fields);
    // A trigger's agent may have a roster, and a member of a roster may not.
    const ofAgents = await this.#referencesOf(own);
    return [...own, ...ofAgents, ...await this.#referencesOf(ofAgents)];
  }

  async #referencesOf(references: readonly Reference[]): Promise<Reference[]> {
    const agents = await Promise.all(references.map((reference) => this.#read(reference)));
    return agents.flatMap((agent) =>
      agent ? referencesIn(KINDS.Agent, fieldsOf(KINDS.Agent, asObject(agent))) : []
    );
  }

  /** Nothing for an agent that cannot run, or for a version that is yet to be written. */
  async #read({ kind, target, version }: Reference): Promise<Json | undefined> {
    if (kind !== "Agent" || typeof version !== "number") return undefined;
    const row = this.#workspace.row(kind, this.#workspace.find(kind, target)?.id ?? "");
    const current = readAgent(row).version ?? 0;
    if (!row || !isInUse(row) || version > current) return undefined;
    if (version === current) return row;
    const [id, key] = [idOf(row), `${idOf(row)}@${version}`];
    const reply = this.#versions.get(key) ??
      this.#limit(() => fetchAgentVersion(this.#workspace.api, { id, version }, { beta: true }));
    this.#versions.set(key, reply);
    return await reply;
  }
}
