// Where the messages of `run` and `chat` go: a run that exists, or one that the first message starts.
import { VAULTS } from "../../api/collections.ts";
import { OrkError, SilentExit, UsageError } from "../../base/errors.ts";
import {
  describeBudget,
  draftOf,
  type Goals,
  hasBudget,
  type Mount,
  type Run,
  type RunAgent,
  type RunInfo,
  type RunPlan,
  type Runs,
  type RunSettings,
  type StartOptions,
  UnconfirmedError,
} from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import { warnIfNoGateway } from "../connection/local_stack.ts";
import { howToRejoin } from "../transcript/commands.ts";
import { refuseRetiredDraft } from "./drafts.ts";
import { rememberRun, WITH_CODE } from "./recent.ts";
import { mountsFor, type Setup } from "./setup.ts";

export interface DestinationOptions
  extends Omit<Setup, "comparedModels">, Pick<StartOptions, "title" | "key"> {
  settings: RunSettings;
  /** The agent's id, or the draft's key, under which `--continue` finds a new run later. */
  rememberAs?: string;
  /** Gives a draft as it now is on disk. */
  reload?: (() => Promise<RunAgent>) | undefined;
}

export class Destination {
  /** Unset until a new run has its first message. */
  run: Run | undefined;
  /** Whether the run was under way, and its events start with that turn. */
  rejoins = false;
  readonly #cli: Cli;
  readonly #runs: Runs;
  readonly #options: DestinationOptions;
  #plan: RunPlan | undefined;
  /** These wait for the next message, and stay if it fails, since a chat can try it again. */
  #mounts: Mount[] = [];
  #hasSent = false;

  constructor(cli: Cli, runs: Runs, options: DestinationOptions) {
    this.#cli = cli;
    this.#runs = runs;
    this.#options = options;
  }

  /** Checks the settings for a new run. It creates no session. */
  async prepare(): Promise<this> {
    this.#mounts = await mountsFor(this.#cli, this.#options, [this.#options.settings.agent]);
    this.#plan = await this.#runs.plan(this.#options.settings);
    return this;
  }

  /** With `rejoin`, a turn that is under way can be followed before the first message. */
  async continue(id: string, { rejoin = false } = {}): Promise<Run> {
    const { settings, goals } = this.#options;
    return this.run = await this.#runs.attach(id, {
      from: rejoin ? "turn" : "next",
      settings,
      goals,
      check: async (info) => {
        await refuseRetiredDraft(this.#runs, info.session);
        await this.#checkContinuing(info);
        this.rejoins = rejoin && info.startedAt !== undefined &&
          ["running", "waiting"].includes(info.status);
        if (!this.#plan) {
          this.#mounts = await mountsFor(this.#cli, this.#options, info.session);
        }
      },
    });
  }

  /** A new run with the same settings and mounts, of the same agent or of the draft as it now is. */
  async another(): Promise<Destination> {
    const { settings, reload } = this.#options;
    const draft = this.run && draftOf(this.run.session);
    if (draft && !reload) {
      throw new UsageError(
        `this run is of a draft; for a new one, use \`ork chat ${draft.label}\``,
      );
    }
    const agent = await reload?.() ?? settings.agent;
    const {
      environment_id: environment = settings.environment,
      vault_ids: vaults = settings.vaults,
    } = this.run?.session ?? {};
    const changes = {
      settings: { ...settings, agent, environment, vaults },
      title: undefined,
      key: undefined,
    };
    return await new Destination(this.#cli, this.#runs, { ...this.#options, ...changes }).prepare();
  }

  /** Whether the run has, or is about to get, a folder or a repository. */
  async hasCode(): Promise<boolean> {
    if (this.#mounts.some((mount) => "origin" in mount)) return true;
    return this.run !== undefined &&
      await this.#runs.withOutputs(
        this.run.id,
        { waits: false },
        ({ copies }) => copies.length > 0,
      );
  }

  /** Gives these to the agent with the next message. */
  mount(mounts: readonly Mount[]): void {
    this.#mounts.push(...mounts);
  }

  /** If it stays unknown whether the message arrived, the user learns which run to look at. */
  async send(prompt: string, goals?: Goals): Promise<Run> {
    const message = { prompt, goals, mounts: this.#mounts };
    let { run } = this;
    try {
      const { title, key } = this.#options;
      if (run) await run.send(message);
      else {
        run = await this.#runs.start({ ...this.#plan!, ...message, title, key });
        // Another command has started the key's run meanwhile.
        if (!run.isNew) await (run = await this.continue(run.id)).send(message);
      }
    } catch (error) {
      if (!(error instanceof UnconfirmedError)) throw error;
      await this.#keep(error.run);
      throw await this.#explained(error);
    }
    await this.#keep(run);
    this.#mounts = [];
    if (!this.#hasSent) await warnIfNoGateway(this.#cli, run.session.agent);
    this.#hasSent = true;
    return run;
  }

  async #keep(run: Run): Promise<void> {
    const { rememberAs } = this.#options;
    if (rememberAs && !this.run) {
      await rememberRun(this.#cli, this.#runs, { agentId: rememberAs, runId: run.id });
    }
    if (this.#mounts.some((mount) => "origin" in mount)) {
      await rememberRun(this.#cli, this.#runs, { agentId: WITH_CODE, runId: run.id });
    }
    this.run = run;
  }

  async #explained({ run: { id }, cause }: UnconfirmedError): Promise<unknown> {
    const rejoin = howToRejoin(this.#cli, id);
    if (cause instanceof SilentExit) {
      const state = `Interrupted while the message was being sent. Run ${id} may have it.`;
      await this.#cli.messages.note([state, ...rejoin].join("\n  "));
    } else if (cause instanceof OrkError) {
      cause.addHints(`Before you send it again, see whether run ${id} has it.`, ...rejoin);
    }
    return cause;
  }

  /** A script gives `--key` the same flags each time. Those that count only at a start must still be true. */
  async #checkContinuing({ id, session, startedAt, pending }: RunInfo): Promise<void> {
    const { messages, names } = this.#cli;
    const { mounts, goals, settings: { agent, environment, vaults = [], system, budget = {} } } =
      this.#options;
    if (!hasBudget(session, budget)) {
      throw new UsageError(
        `run ${id} was not started with the limit of ${
          describeBudget(budget)
        }, and cannot be given it`,
        { hints: ["Start a new run under another key."] },
      );
    }
    // The engine looks for new mounts only when it starts on a message.
    if (mounts && startedAt && goals.rubric) {
      throw new UsageError(`run ${id} would start on the rubric without the new mounts`, {
        hints: ["Start a new run."],
      });
    }
    const differences = {
      "the agent's version": agent.version !== undefined && agent.version !== session.agent.version,
      "--environment": environment &&
        await this.#runs.environmentId(environment) !== session.environment_id,
      "--vault-id": (await names.idsOf(VAULTS, vaults)).some((id) =>
        !session.vault_ids.includes(id)
      ),
      "the system prompt": system && system !== session.agent.system,
    };
    for (const [what, differs] of Object.entries(differences)) {
      if (differs) {
        await messages.warn(`${what} is ignored: run ${id} keeps the one that it started with`);
      }
    }
    if (mounts && pending.length > 0) {
      await messages.warn(
        `run ${id} is paused, so it sees the new mounts only from the message after this one`,
      );
    }
  }
}
