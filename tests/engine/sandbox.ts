// What a turn runs with. It is fixed when the sandbox is built, and lost when that is released.
import { posix } from "node:path";
import { membersOf } from "./agents.ts";
import { Disk, OUTPUTS } from "./disk.ts";
import { CRASH, givingUp } from "./harness_events.ts";
import { omit, type Row } from "./http.ts";
import type { SessionLog } from "./log.ts";
import { overlap, resourcesOf } from "./session_resources.ts";
import { policyOf } from "./tool_policy.ts";

export class Sandbox {
  readonly agent: Row;
  readonly members: Row[];
  /** The session's resources. A file also has its `filename` and `bytes`. */
  readonly mounts: Row[];
  readonly guardrails: Row[];
  /** Differs between two sandboxes if the session was changed in between. */
  readonly fingerprint: string;
  readonly outcomes: Row[] = [];
  /** What was said, for the judge of outcomes. */
  readonly conversation: { role: "user" | "agent"; text: string }[] = [];
  /** The hash of each output as it was last indexed, by path. */
  readonly indexed = new Map<string, string>();
  #disk: Promise<Disk> | undefined;

  constructor(readonly log: SessionLog) {
    const { workspace, session, session: { agent } } = log;
    this.agent = agent;
    // Overrides reach a member only if it is the coordinator itself.
    this.members = membersOf(workspace, agent)
      .map((member) => member.id === agent.id && member.version === agent.version ? agent : member);
    const resources = resourcesOf(workspace, session).toReversed();
    this.mounts = resources.map((resource) => {
      const file = workspace.files.find(resource.file_id);
      const mount = omit(resource, "session");
      return file ? { ...mount, filename: file.filename, bytes: file.bytes } : mount;
    });
    this.guardrails = [
      ...new Set([
        ...workspace.guardrails.within("organization"),
        ...workspace.guardrails.within("workspace"),
        ...agent.guardrail_ids.flatMap((id) => workspace.guardrails.find(id) ?? []),
      ]),
    ].filter(({ enabled, archived_at }) => enabled && !archived_at);
    this.fingerprint = JSON.stringify([agent, resources, this.guardrails]);
  }

  /** Its files, which exist only once a real command or file tool needs them. */
  disk(): Promise<Disk> {
    return this.#disk ??= Disk.create(this.log.workspace, this.mounts);
  }

  /** The events that end a turn at once, if the API accepted a set-up that no run can use. */
  refusal(): Row[] | undefined {
    const [phase, message] = this.#setUpFault() ?? [];
    if (message) return givingUp("setup_failed", message, { phase });
    const named = this.agent.mcp_servers.every(({ name }) => /^[A-Za-z0-9][\w-]*$/.test(name));
    return named ? undefined : CRASH;
  }

  #setUpFault(): [phase: string, message: string] | undefined {
    const { workspace, session } = this.log;
    const needed = [
      [workspace.agents, this.agent.id],
      ...session.vault_ids.map((id) => [workspace.vaults, id]),
      ...this.mounts.map(({ file_id }) => [workspace.files, file_id]),
      ...this.mounts.map(({ memory_store_id }) => [workspace.memoryStores, memory_store_id]),
    ];
    for (const [table, id] of needed) {
      if (id && !table.isLive(id)) {
        return ["execution_preparation", `${table.type} ${id} is archived or deleted`];
      }
    }
    const { packages = {} } = workspace.environments.find(session.environment_id)!.config;
    if (Object.values(omit(packages, "type")).some((names) => names.length > 0)) {
      return [
        "sandbox_setup",
        "sandbox runtime does not support isolated Environment package preparation",
      ];
    }
    const blind = [this.agent, ...this.members]
      .find((agent) => agent.skills.length > 0 && policyOf(agent, "read") === "absent");
    if (blind) return ["skill_setup", `agent ${blind.id} has skills but no enabled read tool`];

    const paths = [
      { path: OUTPUTS, writable: true },
      ...this.mounts.map(({ type, mount_path, access }) => ({
        path: posix.normalize(mount_path),
        writable: type !== "file" && access === "read_write",
      })),
    ];
    for (const one of paths.filter(({ writable }) => writable)) {
      const other = paths.find((other) => other !== one && overlap(one.path, other.path));
      if (other) return ["write_policy", `${other.path} overlaps the writable path ${one.path}`];
    }
  }
}
