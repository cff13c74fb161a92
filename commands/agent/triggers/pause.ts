// `pause` and `unpause`, for one trigger, several, or all.
import { AGENTS, itemPath, TRIGGERS } from "../../../lib/api/collections.ts";
import { LARGEST_PAGE, listAll } from "../../../lib/api/paging.ts";
import type { Trigger } from "../../../lib/api/resources/trigger.ts";
import { OrkError, UsageError } from "../../../lib/base/errors.ts";
import type { Json } from "../../../lib/base/json.ts";
import { countOf } from "../../../lib/base/text.ts";
import type { Cli } from "../../../lib/cli/cli.ts";
import { partialFailure } from "../../../lib/cli/output/partial_failure.ts";
import { yesOption } from "../../../lib/cli/parse/global_options.ts";
import { booleanOption, completedWith } from "../../../lib/cli/parse/options.ts";
import { Argument } from "../../../lib/cli/parse/parser.ts";
import { command } from "../../../lib/cli/parse/tree.ts";
import type { CommandFactory } from "../../../lib/cli/parse/command.ts";
import { requireText } from "../../../lib/cli/parse/values.ts";
import { referenceOption } from "../../../lib/cli/resource/reference_flags.ts";
import { actionOn, example, type Resource } from "../../../lib/cli/resource/resource.ts";

const VERBS = {
  pause: { summary: "Stop triggers from firing", done: "Paused", all: "active" },
  unpause: { summary: "Let triggers fire again", done: "Unpaused", all: "paused" },
} as const;
type Verb = keyof typeof VERBS;

interface TriggerReference {
  id: string;
  /** What the user knows it by. */
  reference: string;
}

export function pauseCommand(resource: Resource<Trigger>, verb: Verb): CommandFactory {
  const { summary, done, all: state } = VERBS[verb];
  return (cli) =>
    command({
      effect: "writes",
      summary,
      details: "--all lists them first, and then asks or needs --yes. A trigger that fails does " +
        "not stop the others. With --all or several triggers, JSON is a list of those that changed.",
      examples: [resource.sample, "--all --agent helper --yes -o id"]
        .map((words) => example(resource, `${verb} ${words}`)),
      prints: true,
    })
      .addArgument(completedWith(new Argument("[trigger...]", "Names or ids"), TRIGGERS))
      .addOption(booleanOption("--all", `Every ${state} trigger`))
      .addOption(
        referenceOption("--agent <agent>", {
          what: "With --all, only its own",
          collection: AGENTS,
        }),
      )
      .addOption(yesOption())
      .action(async (references, { all = false, agent }) => {
        if (all === references.length > 0) {
          throw new UsageError("give either the names or ids of triggers, or --all");
        }
        if (!all && agent !== undefined) throw new UsageError("--agent needs --all");
        const targets = all ? await confirmAll(cli, verb, agent) : await resolve(cli, references);
        const api = await cli.api();
        const send = ({ id, reference }: TriggerReference): Promise<Json> =>
          api.json({
            method: "POST",
            path: `${itemPath(TRIGGERS, id)}/${verb}`,
            action: actionOn(resource, verb, reference),
          });
        const changed: { reply: Json; line: string }[] = [];
        const failures: OrkError[] = [];
        for (const target of targets) {
          try {
            changed.push({ reply: await send(target), line: `${done} trigger ${target.id}.` });
          } catch (error) {
            if (!(error instanceof OrkError) || references.length === 1) throw error;
            failures.push(error);
            if (cli.signal.aborted) break;
          }
        }
        const data = changed.map(({ reply }) => reply);
        await cli.output.print(references.length === 1 ? data[0] ?? null : { data }, {
          ...resource.view,
          layout: () => changed.map(({ line }) => ({ line })),
        }).finally(() => {
          cli.signal.throwIfAborted();
          // Also after a closed pipe, which by itself would exit 0.
          if (failures.length === 0) return;
          const share = `${failures.length} of ${countOf(targets.length, "trigger")}`;
          throw partialFailure(`cannot ${verb} ${share}`, failures);
        });
        if (targets.length === 0) await cli.messages.note(`No ${state} triggers.`);
      });
}

/** Every name is resolved before the first write, so that a mistyped one changes nothing. */
async function resolve(cli: Cli, references: readonly string[]): Promise<TriggerReference[]> {
  const ids = await cli.names.idsOf(TRIGGERS, references);
  return [...new Set(ids)].map((id) => ({ id, reference: references[ids.indexOf(id)] ?? id }));
}

async function confirmAll(
  cli: Cli,
  verb: Verb,
  agent: string | undefined,
): Promise<TriggerReference[]> {
  // A script's empty variable must not widen this to every agent.
  const agentId = agent === undefined
    ? undefined
    : await cli.names.idOf(AGENTS, requireText("--agent", agent));
  const rows = await listAll(await cli.api(), {
    path: TRIGGERS.path(),
    query: { limit: LARGEST_PAGE, agent_id: agentId },
    action: "list triggers",
  });
  const targets = rows.map(TRIGGERS.read)
    .filter(({ status }) => (status === "paused") === (verb === "unpause"))
    .map(({ id = "", name = id }) => ({ id, reference: name }));
  if (targets.length === 0) return [];
  await (await import("../../../lib/cli/confirm.ts")).confirm(cli, {
    action: `${verb} ${countOf(targets.length, "trigger")}`,
    items: targets.map(({ id, reference }) => `${id}  ${reference}`),
  });
  return targets;
}
