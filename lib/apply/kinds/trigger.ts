import * as z from "zod";
import { type ApiRequest, HOSTED_GROUP } from "../../api/client.ts";
import { TRIGGERS } from "../../api/collections.ts";
import { METADATA_LIMITS, TRIGGER_NAME_KEY } from "../../api/metadata.ts";
import { readTrigger } from "../../api/resources/trigger.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { compact, metadataPatch, postChanged, Rewriter, unlessDefault } from "./fields.ts";
import type { Finding, Kind, Update, WriteContext } from "./kind.ts";
import {
  filledText,
  identity,
  METADATA,
  object,
  optional,
  PINNED_AGENT,
  reference,
} from "./schemas.ts";

const DEFAULT_TIME_ZONE = "Etc/UTC";
const LONGEST_TITLE = 1024;

const SOURCE = object({
  type: z.literal("cron"),
  schedule: z.string()
    .regex(/^\s*[\d*,/-]+(\s+[\d*,/-]+){4}\s*$/, 'must be five cron fields, such as "0 2 * * *"')
    .describe("Five numeric cron fields."),
  timezone: optional(filledText(), `An IANA time zone. ${DEFAULT_TIME_ZONE} by default.`),
  payload: z.string().min(1).max(262_144).describe("The message that starts each session."),
});

const SESSION = object({
  environment_id: reference("an environment"),
  title_template: optional(
    z.string().max(LONGEST_TITLE),
    "May hold ${trigger.name} and ${payload}.",
  ),
  vault_ids: optional(z.array(reference("a vault")).max(100), "The vaults that sessions may use."),
  metadata: METADATA,
});

export const TRIGGER: Kind = {
  name: "Trigger",
  collection: TRIGGERS,
  schema: object({
    name: identity(256),
    agent: z.union([reference("an agent"), PINNED_AGENT])
      .describe("The agent to run. Another agent or version means replacing the trigger."),
    session_mode: z.enum(["SESSION_PER_EVENT", "SHARED"])
      .describe("A session for each firing, or, on the hosted distribution only, one for all."),
    source: SOURCE.describe("When the trigger fires."),
    session: SESSION.describe("The sessions that it starts."),
    replicas: z.literal(1).nullish(),
    paused: optional(
      z.boolean(),
      "Pauses or resumes the trigger. Left out, a pause stays as it is.",
    ),
  }),
  check: (fields) => [...checkTimeZone(fields), ...checkTitle(fields)],
  checkBeforeWrite: async (fields, context) => [
    ...await checkSchedule(fields),
    ...await checkSessionMode(fields, context),
  ],
  mapReferences(fields, rewrite): JsonObject {
    const rewriter = new Rewriter(rewrite);
    const { session } = readTrigger(fields);
    return {
      ...fields,
      agent: rewriter.agent(fields.agent, ["agent"]),
      session: {
        ...session,
        environment_id: rewriter
          .one("Environment", session.environment_id, ["session", "environment_id"]),
        vault_ids: rewriter.list("Vault", session.vault_ids, ["session", "vault_ids"]),
      },
    };
  },
  fieldsOf: (row) => ({ ...row, paused: readTrigger(row).status === "paused" }),
  // A pause by an operator, or by the engine after an error, has to outlast the next apply.
  carryOver: (fields, row) =>
    typeof fields.paused !== "boolean" && readTrigger(row).status === "paused"
      ? { ...fields, paused: true, pause_is_kept: true }
      : fields,
  effects: ({ fields }) =>
    fields.pause_is_kept ? ["it stays paused; `paused: false` resumes it"] : [],
  normalise(fields): JsonObject {
    const { name, session_mode, source, session, replicas } = readTrigger(fields);
    const { type, schedule = "", timezone, payload } = source;
    const { environment_id, title_template, vault_ids } = session;
    const metadata = Object.fromEntries(
      Object.entries(session.metadata).filter(([key, value]) =>
        key !== TRIGGER_NAME_KEY || value.trim() !== name?.trim()
      ),
    );
    return compact({
      agent: fields.agent,
      session_mode,
      source: compact({
        type,
        schedule: schedule.trim().replace(/\s+/g, " "),
        timezone: unlessDefault(DEFAULT_TIME_ZONE, timezone),
        payload,
      }),
      session: compact({ environment_id, title_template, vault_ids, metadata }),
      replicas: unlessDefault(1, replicas),
      paused: unlessDefault(false, fields.paused),
    });
  },
  immutablePaths: ["agent", "session_mode"],
  bodyOf: (fields) => ({
    ...fields,
    pause_is_kept: undefined,
    source: compact(asObject(fields.source)),
    session: compact({ ...asObject(fields.session), metadata: labelledMetadata(fields) }),
  }),
  update: updateTrigger,
  cannotBeArchived: true,
  lostWith: (row) =>
    readTrigger(row).session.metadata[TRIGGER_NAME_KEY]
      ? "a deleted trigger's history is lost; `runs list --trigger` still finds its labelled runs"
      : "a deleted trigger's history is lost, and its runs do not name it",
};

function labelledMetadata(fields: JsonObject): JsonObject {
  const { name, session: { metadata } } = readTrigger(fields);
  return Object.keys(metadata).length < METADATA_LIMITS.pairs
    ? { [TRIGGER_NAME_KEY]: name, ...metadata }
    : metadata;
}

// With the engine's own parser, which also knows a date that never comes, such as 30 February.
async function checkSchedule(fields: JsonObject): Promise<Finding[]> {
  const { cronFault } = await import("../../base/cron.ts");
  const fault = cronFault(readTrigger(fields).source.schedule ?? "");
  return fault ? [{ path: ["source", "schedule"], message: `would never fire: ${fault}` }] : [];
}

function checkTimeZone(fields: JsonObject): Finding[] {
  const { timezone: timeZone = DEFAULT_TIME_ZONE } = readTrigger(fields).source;
  try {
    // Loading the time zones takes a while, and most manifests name none.
    if (timeZone !== DEFAULT_TIME_ZONE) new Intl.DateTimeFormat("en", { timeZone });
    return [];
  } catch {
    const message = 'must be an IANA time zone, such as "Europe/Paris"';
    return [{ path: ["source", "timezone"], message }];
  }
}

function checkTitle(fields: JsonObject): Finding[] {
  const { name = "", source: { payload = "" }, session } = readTrigger(fields);
  const { length } = (session.title_template ?? "")
    .replace(/\$\{trigger\.name\}|\{\{trigger\.name\}\}/g, () => name)
    .replace(/\$\{payload\}|\{\{payload\}\}/g, () => payload);
  const message = `makes a title of ${length} characters, and the limit is ${LONGEST_TITLE}`;
  return length > LONGEST_TITLE ? [{ path: ["session", "title_template"], message }] : [];
}

async function checkSessionMode(
  fields: JsonObject,
  { isCreate, apiGroups }: WriteContext,
): Promise<Finding[]> {
  if (!isCreate || fields.session_mode !== "SHARED") return [];
  const groups = await apiGroups();
  const isSelfHosted = groups.some((group) => group.endsWith(".runorca.ai")) &&
    !groups.includes(HOSTED_GROUP);
  const message = 'must be "SESSION_PER_EVENT", the only mode that a self-hosted engine has';
  return isSelfHosted ? [{ path: ["session_mode"], message }] : [];
}

function updateTrigger(path: string, update: Update): ApiRequest[] {
  const { body, changed, row } = update;
  const [stored, wanted] = [readTrigger(row).session, readTrigger(body).session];
  // An edit is the moment to label a trigger that was made by other means.
  const sends = (key: string): boolean =>
    changed(key) ||
    (key === "session" && changed("source") &&
      stored.metadata[TRIGGER_NAME_KEY] !== wanted.metadata[TRIGGER_NAME_KEY]);
  const edits = postChanged(path, { ...update, changed: sends }, {
    source: { timezone: DEFAULT_TIME_ZONE, ...asObject(body.source) },
    session: {
      title_template: null,
      ...asObject(body.session),
      vault_ids: wanted.vault_ids,
      metadata: metadataPatch({ current: stored, desired: wanted }),
    },
  });
  if (!changed("paused")) return edits;
  // In this order, the trigger never fires with settings that were meant to be paused.
  return body.paused
    ? [{ method: "POST", path: `${path}/pause` }, ...edits]
    : [...edits, { method: "POST", path: `${path}/unpause` }];
}
