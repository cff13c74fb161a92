// What `ork apply` prints as it works, and when it stops.
import { hasStatus, HttpError } from "../../api/errors.ts";
import type { PlanItem, Progress } from "../../apply/execute.ts";
import { titleOf } from "../../apply/identity.ts";
import { KINDS } from "../../apply/kinds/mod.ts";
import type { Plan } from "../../apply/plan.ts";
import { prunedData, stepData, tally } from "../../apply/plan_data.ts";
import { type Action, actionOf, type PlanStep } from "../../apply/plan_step.ts";
import { placeOf } from "../../apply/problems.ts";
import { idOf } from "../../apply/workspace.ts";
import { OrkError, SilentExit } from "../../base/errors.ts";
import { safeLine } from "../../base/text.ts";
import type { Cli } from "../cli.ts";
import { adviceFor } from "../output/report.ts";
import { evenIfUnread } from "./diff.ts";
import { paintAction } from "./plan_text.ts";

const DONE: Readonly<Record<Action | "prune", string>> = {
  create: "created",
  update: "updated",
  replace: "replaced",
  unchanged: "unchanged",
  prune: "pruned",
};

export class ApplyReport implements Progress {
  readonly #cli: Cli;
  readonly #plan: Plan;
  readonly #tasks: readonly PlanItem[];
  readonly #ids = new Map<PlanItem, string>();
  readonly #results = new Map<PlanItem, string>();
  #current: PlanItem | undefined;

  constructor(cli: Cli, plan: Plan) {
    this.#cli = cli;
    this.#plan = plan;
    this.#tasks = [...plan.steps, ...plan.pruned ?? []];
  }

  working(task: PlanItem): void {
    this.#current = task;
  }

  written(step: PlanStep, id: string): void {
    this.#ids.set(step, id);
  }

  adopted(step: PlanStep, id: string): Promise<void> {
    return this.#cli.messages.warn(
      `another apply created ${titleOf(step)} at the same time; using its ${id}`,
    );
  }

  async finished(task: PlanItem, action: Action | "prune"): Promise<void> {
    const { output } = this.#cli;
    this.#results.set(task, DONE[action]);
    if (output.format !== "text") return;
    const id = safeLine(this.#ids.get(task) ?? idOf(task.row));
    const line = output.forPeople
      ? `${paintAction(action, output.style)(DONE[action].padEnd(DONE.unchanged.length))}  ` +
        `${safeLine(titleOf(task))} ${output.style.dim(id)}`
      : [DONE[action], task.kind.name, safeLine(task.name), id].join("\t");
    await evenIfUnread(output.write(`${line}\n`));
  }

  async success(): Promise<void> {
    await this.#printData();
    if (this.#cli.output.forPeople) await this.#cli.messages.note(`\nDone: ${this.#counts()}.`);
  }

  /** The error to end with, which also says how far the work got. */
  async failure(error: unknown): Promise<unknown> {
    const task = this.#current;
    if (!task || !(error instanceof OrkError)) return error;
    // These were written, and were waiting for the check for duplicates.
    for (const step of this.#plan.steps) {
      const isWritten = this.#ids.has(step) && !this.#results.has(step) &&
        step.retired.length === 0;
      if (isWritten && step !== task) await this.finished(step, actionOf(step));
    }
    this.#results.set(task, "failed");
    await this.#printData();
    const halfway = this.#plan.steps
      .filter((step) => step.retired.length > 0 && this.#ids.has(step))
      .filter((step) => this.#resultOf(step) !== DONE.replace)
      .map((step) =>
        `${titleOf(step)} is now ${this.#ids.get(step)}, but the old ` +
        `${step.retired.map(idOf).join(", ")} is still there.`
      );
    const message = error instanceof SilentExit ? `stopped at ${titleOf(task)}` : error.message;
    return new OrkError(isStep(task) ? `${placeOf(task.source)}: ${message}` : message, {
      kind: error.kind,
      cause: error,
      hints: [
        ...adviceFor(this.#cli, error),
        `So far: ${this.#counts()}.`,
        ...halfway,
        wayForward(error, task),
      ],
    });
  }

  #resultOf(task: PlanItem): string {
    return this.#results.get(task) ?? "pending";
  }

  #summary(): Record<string, number> {
    const done = Object.values(DONE).filter((result) => result !== DONE.prune || this.#plan.pruned);
    return tally(this.#tasks.map((task) => this.#resultOf(task)), [...done, "failed", "pending"]);
  }

  #counts(): string {
    const counts = Object.entries(this.#summary()).filter(([, count]) => count > 0);
    return counts.map(([result, count]) => `${count} ${result}`).join(", ");
  }

  async #printData(): Promise<void> {
    if (this.#cli.output.format === "text") return;
    const resources = this.#tasks.map((task) => {
      const data = isStep(task) ? stepData(task) : prunedData(task);
      return { ...data, id: this.#ids.get(task) ?? data.id, result: this.#resultOf(task) };
    });
    await evenIfUnread(this.#cli.output.print({ resources, summary: this.#summary() }));
  }
}

function isStep(task: PlanItem): task is PlanStep {
  return "source" in task;
}

/** Whether running again can help depends on why the write failed. */
function wayForward(error: OrkError, task: PlanItem): string {
  if (
    hasStatus(error, 409) && isStep(task) && task.kind === KINDS.Agent && task.write === "update"
  ) {
    return "Someone changed the agent after it was read. Their edit was kept: " +
      "`ork diff` shows what applying again would overwrite.";
  }
  if (error.kind === "auth") {
    return "With a credential that may do this, the same command finishes the job.";
  }
  const isRefusal = error instanceof HttpError && error.status < 500 &&
    ![408, 429].includes(error.status);
  return isRefusal || error.kind === "usage"
    ? "The same command would fail the same way. Once the cause is fixed, it carries on from here."
    : "Running the same command again carries on from here.";
}
