// One turn of the scripted agent, or a roster member's part of it. No model ever runs.
import { posix } from "node:path";
import { asTheModelGetsIt, namedInput } from "./custom_tools.ts";
import { abortable, systemClock } from "../../lib/system/clock.ts";
import { Delegation, subagentType } from "./delegation.ts";
import { isWritable, OUTPUTS } from "./disk.ts";
import { denials, verdictsOn } from "./enforcement.ts";
import { writeOutput } from "./files.ts";
import { CRASH, failure, givingUp, idle, textBlocks } from "./harness_events.ts";
import type { Row } from "./http.ts";
import { newEventId, type SessionLog } from "./log.ts";
import { costOf, NO_USAGE, type Usage } from "./models.ts";
import { isRight } from "./pass_rate.ts";
import type { Sandbox } from "./sandbox.ts";
import { type Policy, policyOf, qualifiedName } from "./tool_policy.ts";
import type { Workspace } from "./workspace.ts";

/** What the agent does with a message. A script that throws fails the turn. */
export type Script = (turn: Turn) => unknown;

export const usualScript: Script = async (turn) => {
  if (turn.has("bash")) {
    await turn.say("Let me look at the workspace.");
    await turn.tool("bash", { command: "ls /workspace" }, "README.md\nsrc");
  }
  const reply = isRight(turn) ? `You said: ${turn.prompt}` : "I do not know.";
  await turn.say(`This is the stand-in engine, not a model. ${reply}`);
};

/** Thrown to leave a script and close its turn with these events. */
export class Ending extends Error {
  constructor(readonly events: Row[], readonly reportsUsage = false) {
    super("the script ended its turn");
  }
}

/** What a turn shares with its members and with the harness. */
export interface TurnState {
  sandbox: Sandbox;
  /** The agent's own prompt, then every `system.message` so far. */
  system: string[];
  /** The calls that the turn is paused on, each with the type of answer that it takes. */
  pending: Map<string, { type: string; take(answer: Row): void }>;
  aborted: AbortController;
  used: Usage & { usd: number };
  onPause(): void;
}

export class Turn {
  readonly log: SessionLog;
  readonly workspace: Workspace;
  readonly sandbox: Sandbox;
  readonly mounts: Row[];
  readonly system: string[];
  readonly prompt: string;
  /** The runner path has other events for a pause and for the end, and no spans. */
  readonly onRunner: boolean;
  readonly #state: TurnState;
  readonly #delegation: Delegation | undefined;

  /** `blocks` are the texts of the message, or the description of an outcome. */
  constructor(
    state: TurnState,
    readonly blocks: string[],
    readonly agent = state.sandbox.agent,
    delegation?: Delegation,
  ) {
    this.#state = state;
    this.#delegation = delegation;
    this.sandbox = state.sandbox;
    this.system = state.system;
    this.log = this.sandbox.log;
    this.workspace = this.log.workspace;
    this.mounts = this.sandbox.mounts;
    this.prompt = blocks.join("\n");
    this.onRunner = this.log.session.runner_id !== null;
  }

  emit(event: Row): string {
    this.#state.aborted.signal.throwIfAborted();
    return this.log.append(event).event.id;
  }

  /** Holds the turn until the test lets it go on, or the turn is aborted. */
  until<T>(released: Promise<T>): Promise<T> {
    return abortable(released, this.#state.aborted.signal);
  }

  /** `between` runs after each preview of a word. The previews of two calls at once interleave. */
  async say(text: string, between: () => unknown = () => this.#pace(0.1)) {
    const id = newEventId();
    this.emit({ type: "event_start", event: { id, type: "agent.message" } });
    for (const word of text.match(/\S+\s*|\s+/g) ?? []) {
      const delta = { type: "content_delta", index: 0, content: textBlocks(word)[0] };
      this.emit({ type: "event_delta", event_id: id, delta });
      await between();
    }
    const parent_tool_use_id = this.#delegation?.parentToolUseId ?? null;
    this.emit({ id, type: "agent.message", content: textBlocks(text), parent_tool_use_id });
    this.sandbox.conversation.push({ role: "agent", text });
    this.#delegation?.said(text);
  }

  /** Whether the model is offered a built-in tool, a `server/tool` or a custom tool. */
  has(fullName: string): boolean {
    return this.#declares(fullName) || this.#policyOf(fullName) !== "absent";
  }

  /** Calls a built-in tool or a `server/tool`, and resolves with whether it ran. */
  tool(fullName: string, input: unknown, output: string, { isError = false } = {}) {
    return this.#builtIn(fullName, input, () => ({ text: output, isError }));
  }

  /** Runs a real command in the sandbox. Resolves with the result that a model would read. */
  async bash(command: string): Promise<string> {
    let text = "";
    await this.#builtIn("bash", { command }, async () => {
      const disk = await this.sandbox.disk();
      const { stdout, stderr, code } = await disk.run(command);
      for (const [key, bytes] of disk.outputs()) writeOutput(this.sandbox, key, bytes);
      text = `${stdout}${stderr && `\n[stderr]\n${stderr}`}\n[exit_code] ${code}`;
      return { text, isError: code !== 0 };
    });
    return text;
  }

  /** Calls the `write` tool, which takes an absolute path or one below the outputs directory. */
  write(given: string, content: string) {
    const path = posix.resolve(OUTPUTS, given);
    return this.#builtIn("write", { path, content }, async () => {
      if (!isWritable(this.mounts, path)) {
        return { text: `write denied for ${path}`, isError: true };
      }
      if (["bubblewrap", "local"].includes(this.workspace.behaviour.sandbox)) {
        (await this.sandbox.disk()).write(path, new TextEncoder().encode(content));
      }
      if (path.startsWith(`${OUTPUTS}/`)) this.writeFile(posix.relative(OUTPUTS, path), content);
      return { text: `wrote ${path} (${content.length} bytes)` };
    });
  }

  #builtIn(fullName: string, input: unknown, run: () => Row | Promise<Row>) {
    const [name, server] = fullName.split("/").reverse();
    const call = { name: qualifiedName(name, server), input, mcp: server && { name, server } };
    return this.#call(call, this.#policyOf(fullName), () => {
      if (fullName === "bash" && this.workspace.behaviour.sandbox === "in-memory") {
        const stderr = "bash disabled: InMemorySandboxRuntime cannot isolate subprocess writes";
        return { text: `\n[stderr]\n${stderr}\n[exit_code] 126`, isError: true };
      }
      this.log.toolsRun.push(fullName);
      return run();
    });
  }

  /** Resolves with the client's `user.custom_tool_result`, or with an error if none was asked for. */
  async customTool(name: string, input: unknown): Promise<Row> {
    const call = { name: qualifiedName(name), input };
    // So that a test need not declare its tool, any name will do until the session's tools are set.
    const anyName = this.log.session.tools === null && !this.#delegation;
    if (!anyName && !this.#declares(name)) {
      await this.#call(call, "absent", () => ({ text: "" }));
      return { is_error: true, content: textBlocks(noSuchTool(call.name)) };
    }
    // Only a guardrail can stop a custom tool, and it asks with an ordinary call.
    const refused = await this.#refusal(
      call.name,
      "allow",
      () => this.emit({ type: "agent.tool_use", ...call }),
    );
    if (refused) return { is_error: true, content: textBlocks(refused) };
    const schema = this.agent.tools.find((tool) => tool.name === name)?.input_schema;
    const id = this.emit({ type: "agent.custom_tool_use", name, input: namedInput(schema, input) });
    return asTheModelGetsIt(await this.#pause(id, name, "user.custom_tool_result"));
  }

  /** Has a roster member play `script`. Its last text is the result of the `Agent` call. */
  delegate(memberName: string, prompt: string, script: Script) {
    const member = this.sandbox.members.find(({ name }) => name === memberName);
    const input = { subagent_type: subagentType(memberName), description: "Delegate", prompt };
    const policy = member && !this.#delegation ? "allow" : "absent";
    return this.#call({ name: "Agent", input }, policy, async () => {
      this.log.toolsRun.push("Agent");
      const delegation = new Delegation(this.log, member!, prompt);
      await script(new Turn(this.#state, [prompt], member, delegation));
      return { text: delegation.lastText };
    });
  }

  /** `path` is relative to the outputs directory. */
  writeFile(path: string, content: string | Uint8Array) {
    writeOutput(this.sandbox, path, content);
  }

  /** Uses tokens now, so that a budget sees them at the next tool call. */
  spend(counts: Partial<Usage>) {
    const usage = { ...NO_USAGE, ...counts };
    const { used } = this.#state;
    // A turn's span counts the main loop alone. The session counts its delegates too.
    if (!this.#delegation) { for (const count in usage) used[count] += usage[count]; }
    used.usd += costOf(this.agent.model, usage) ?? 0;
    this.log.charge(this.agent.model, usage);
  }

  /** Reports a failure of the model that is tried again. */
  retry(message: string) {
    const retry_status = { will_retry: true, next_attempt: 2 };
    this.emit({ ...failure("transient_error", message), retry_status });
    this.emit({ type: "session.status_rescheduled", attempt: 1 });
  }

  /** Ends the turn with any stop reason, or with none. */
  end(stopReason: string | null): never {
    throw new Ending([idle(stopReason)], true);
  }

  /** Ends the session for good, with an error. */
  terminate(message: string): never {
    throw new Ending([failure("processing_error", message), { type: "session.status_terminated" }]);
  }

  /** Ends the turn as a crash of the harness does, with no report of usage. */
  crash(): never {
    throw new Ending(CRASH);
  }

  /** After each call of the model. The registry takes an archived session's, but not a deleted one's. */
  #reportUsage() {
    if (this.onRunner || this.workspace.sessions.find(this.log.session.id)) return;
    throw new Ending(givingUp("guardrail_usage_unavailable", "Registry did not acknowledge usage"));
  }

  #declares(customTool: string): boolean {
    return !this.#delegation && this.agent.tools.some(({ name }) => name === customTool);
  }

  #policyOf(fullName: string): Policy {
    const [name, server] = fullName.split("/").reverse();
    const unreachable = server && (this.#delegation || !this.workspace.behaviour.mcpGateway);
    return unreachable ? "absent" : policyOf(this.agent, name, server);
  }

  async #call({ name, input, mcp }: Row, policy: Policy, run: () => Row | Promise<Row>) {
    this.#reportUsage();
    const kind = mcp ? "agent.mcp_tool" : "agent.tool";
    const server = mcp && { mcp_server_name: mcp.server };
    const id = this.emit({ type: `${kind}_use`, name: mcp?.name ?? name, ...server, input });
    const logForMember = this.#delegation?.called(name, input);
    const refused = await this.#refusal(name, policy, () => id);
    await this.#pace(1);
    this.#state.aborted.signal.throwIfAborted();
    const { text, isError = false } = refused === undefined
      ? await run()
      : { text: refused, isError: true };
    const content = textBlocks(text);
    this.emit({ type: `${kind}_result`, tool_use_id: id, ...server, content, is_error: isError });
    logForMember?.(content, isError);
    return refused === undefined;
  }

  /** Why a call may not run, after asking the client if need be. `announce` gives the call's id. */
  async #refusal(name: string, policy: Policy, announce: () => string) {
    if (policy === "absent") return noSuchTool(name);
    if (policy === "deny") return `Tool ${name} is denied by managed-agent permission policy.`;
    const verdicts = verdictsOn(this.sandbox, this.agent, name);
    if (denials(verdicts).length > 0) return denials(verdicts).join(" ");
    if (policy === "allow" && verdicts.length === 0) return undefined;
    const answer = await this.#pause(
      announce(),
      name.split("__").at(-1)!,
      "user.tool_confirmation",
    );
    if (answer.result === "deny") {
      return answer.deny_message ?? `Tool ${name} denied by user confirmation.`;
    }
    for (const { approve } of verdicts) approve?.();
  }

  async #pause(id: string, name: string, type: string): Promise<Row> {
    const { pending, onPause } = this.#state;
    const answer = new Promise<Row>((take) => pending.set(id, { type, take }));
    this.emit(
      this.onRunner
        ? { type: "agent.requires_action", action: "confirm", tool_use_id: id, tool_name: name }
        : idle("requires_action", { event_ids: [...pending.keys()] }),
    );
    onPause();
    return await this.until(answer);
  }

  async #pace(share: number) {
    const { paceMs } = this.workspace.behaviour;
    if (paceMs > 0) await systemClock.sleep(paceMs * share, this.#state.aborted.signal);
  }
}

const noSuchTool = (name: string) => `No such tool available: ${name}`;
