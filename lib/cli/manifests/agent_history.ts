// `ork agent diff` and `ork agent rollback` from start to end.
import { resolveAgentVersion } from "../../api/agent_versions.ts";
import { AGENTS } from "../../api/collections.ts";
import { type Agent, readAgent } from "../../api/resources/agent.ts";
import {
  compareSnapshots,
  fetchSnapshot,
  rollBack,
  triggersOf,
} from "../../apply/agent_history.ts";
import { changeData } from "../../apply/plan_data.ts";
import { Workspace } from "../../apply/workspace.ts";
import { isFailure, quote, SilentExit } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { safeLine } from "../../base/text.ts";
import type { Cli } from "../cli.ts";
import { evenIfUnread } from "./diff.ts";
import { renderChanges } from "./plan_text.ts";

/** Without `second`, the first is compared with its own latest version. */
export async function diffVersions(
  cli: Cli,
  first: string,
  second: string | undefined,
): Promise<void> {
  const from = await resolveAgentVersion(cli.names, first);
  const to = second === undefined
    ? { id: from.id, version: undefined }
    : await resolveAgentVersion(cli.names, second);
  const api = await cli.api();
  const [before, after] = await Promise.all([fetchSnapshot(api, from), fetchSnapshot(api, to)]);
  const changes = await compareSnapshots(new Workspace(api), before, after);
  const [older, newer] = [labelOf(before.agent), labelOf(after.agent)];
  const { output } = cli;
  if (output.format !== "text") {
    const data = { from: sideData(before.agent), to: sideData(after.agent) };
    await evenIfUnread(output.print({ ...data, changes: changes.map(changeData) }));
  } else if (changes.length > 0) {
    await evenIfUnread(output.write(renderChanges(`${older} -> ${newer}`, changes, output.style)));
  } else await cli.messages.note(safeLine(`No changes between ${older} and ${newer}.`));
  if (changes.length > 0) throw new SilentExit("changes");
}

function labelOf({ id, name = id, version }: Agent): string {
  return `${name}@${version}`;
}

function sideData({ id, name, version }: Agent): JsonObject {
  return { id, name, version };
}

/** Resolves to the agent as it is afterwards. */
export async function rollBackTo(cli: Cli, reference: string, version: number): Promise<Json> {
  const id = await cli.names.idOf(AGENTS, reference);
  const api = await cli.api();
  const { reply, changes, effects } = await rollBack(api, { id, version });
  const agent = readAgent(reply);
  await cli.messages.note(safeLine(
    changes.length > 0
      ? `Made ${labelOf(agent)}, which equals version ${version}.`
      : `${labelOf(agent)} already equals version ${version}, so nothing was changed.`,
  ));
  for (const effect of effects) await cli.messages.warn(effect);
  // The rollback is done, so a failure here must not look like one of the rollback.
  const triggers = await triggersOf(api, agent.id ?? id).catch(async (error: unknown) => {
    if (!isFailure(error)) throw error;
    await cli.messages.warn(`a trigger may still run another version: ${error.message}`);
    return [];
  });
  for (const { id, name = "", agent: { version: pinned } } of triggers) {
    if (pinned === version || pinned === agent.version) continue;
    await cli.messages.warn(
      `the trigger ${quote(name)} (${id}) still runs version ${pinned}; ` +
        "to move it, create it again or use `ork apply --replace`",
    );
  }
  return reply;
}
