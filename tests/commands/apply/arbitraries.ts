// Sets of manifests that hold all seven kinds, under fixed names and with any fields.
import * as fc from "fast-check";
import { ON_MOCK, skillFile, SONNET } from "./project.ts";

/** An object with all of `required`, and any of `optional`. */
function some(required: Record<string, unknown>, optional: Record<string, fc.Arbitrary<unknown>>) {
  const fixed = Object.entries(required)
    .map(([key, value]) => [key, value instanceof fc.Arbitrary ? value : fc.constant(value)]);
  return fc.record({ ...Object.fromEntries(fixed), ...optional }, {
    requiredKeys: Object.keys(required),
  });
}

const oneOf = fc.constantFrom;
const subset = <T>(...items: T[]) => fc.shuffledSubarray(items);

// Pieces that YAML, line diffs or files are apt to get wrong.
const text = fc.array(
  fc.oneof(
    oneOf("\n", "\r\n", " ", "\t", "---", "no", "007", ": ", "#", "'", "é", "\u202e", "\ufeff"),
    fc.string({ unit: "grapheme", minLength: 1, maxLength: 4 }),
  ),
  { minLength: 1, maxLength: 6 },
).map((pieces) => pieces.join(""));

const metadata = fc.dictionary(oneOf("team", "a.b", "1", "null", "toString"), text);

const settings = {
  enabled: fc.boolean(),
  permission_policy: some({ type: oneOf("always_allow", "always_ask") }, {}),
};

const toolsetFields = (...names: string[]) => ({
  default_config: some({}, settings),
  configs: fc.oneof(
    fc.dictionary(oneOf(...names), some({}, settings)),
    subset(...names).chain((chosen) => fc.tuple(...chosen.map((name) => some({ name }, settings)))),
  ),
});

const tools = fc.tuple(
  some({ type: oneOf("agent_toolset", "agent_toolset_20260401") }, toolsetFields("bash", "read")),
  some({ type: "mcp_toolset", mcp_server_name: "git" }, toolsetFields("push", "pull")),
  some({
    type: "custom",
    name: "look_up",
    description: text.map((words) => `Finds ${words}.`),
    input_schema: some({ type: "object" }, { properties: fc.dictionary(text, oneOf({}, true)) }),
  }, {}),
).chain((all) => subset(...all));

function agent(name: string, optional = {}) {
  const skills = [{ type: "custom", skill_id: "Notes" }, { type: "anthropic", skill_id: "pdf" }];
  const model = some({ id: oneOf(SONNET, "claude-opus-4-6") }, {
    provider: oneOf("anthropic"),
    speed: oneOf("standard"),
    effort: oneOf("low", "high", { type: "low" }, { type: "max" }),
  });
  return some({ kind: "Agent", name, model: fc.oneof(oneOf(SONNET), model) }, {
    description: text,
    system: text,
    tools,
    skills: subset(...skills, { ...skills[0], version: "latest" }).map((list) =>
      list.filter(({ type }, index) => list.findIndex((other) => other.type === type) === index)
    ),
    guardrail_ids: subset("no-push", "Strict"),
    metadata,
    ...optional,
  }).map((manifest) =>
    manifest.tools?.some(({ type }) => type === "mcp_toolset")
      ? { ...manifest, mcp_servers: [{ name: "git", url: "https://git.example/mcp" }] }
      : manifest
  );
}

const hosts = subset("a.example", "b.example");

function environment(name: string) {
  const networking = fc.oneof(
    oneOf({ type: "unrestricted" }),
    some({ type: "limited" }, {
      allowed_hosts: hosts,
      allow_mcp_servers: fc.boolean(),
      allow_package_managers: fc.boolean(),
    }),
  );
  const packages = some({}, { apt: subset("git", "jq"), pip: subset("httpx") });
  const common = { description: text, metadata };
  return fc.oneof(
    some({ kind: "Environment", name }, {
      ...common,
      config: some({ type: "cloud" }, { networking, packages }),
    }),
    some({ kind: "Environment", name, config: { type: "self_hosted" } }, {
      ...common,
      scope: oneOf("organization", "account"),
    }),
  );
}

function guardrail(name: string, builtins: object[]) {
  const common = {
    description: text,
    enabled: fc.boolean(),
    scope: oneOf("workspace", "explicit"),
    metadata,
  };
  const rule = some({ kind: "expression", expression: oneOf("true", "1 < 2"), on_false: "deny" }, {
    reason: text,
  });
  const phases = fc.shuffledSubarray(["request", "tool_call", "tool_result"], { minLength: 1 });
  return fc.oneof(
    some({ kind: "Guardrail", name, rule, phases }, common),
    some({ kind: "Guardrail", name, rule: oneOf(...builtins) }, common),
  );
}

function trigger(name: string, fixed = {}) {
  const schedule = oneOf("0 2 * * *", " */5  * * * 1-5");
  return some({
    kind: "Trigger",
    name,
    agent: oneOf("critic", "lead", "solo", { type: "agent", id: "helper" }),
    session_mode: "SESSION_PER_EVENT",
    source: some({ type: "cron", schedule, payload: text.map((words) => `Do ${words}.`) }, {
      timezone: oneOf("Etc/UTC", "Asia/Tokyo"),
    }),
    session: some({ environment_id: oneOf("ci", "CI") }, {
      title_template: oneOf("${trigger.name}", "Nightly"),
      vault_ids: subset("tools", "more/tools"),
      metadata,
    }),
    ...fixed,
    paused: fc.boolean(),
  }, { replicas: oneOf(1) });
}

/** `builtins` are rules that the server accepts. The files belong in the folder `skill`. */
export function manifestSets(builtins: object[]) {
  const roster = fc.shuffledSubarray(
    ["helper", { type: "agent", id: "critic" }, { type: "self" }],
    {
      minLength: 1,
    },
  );
  const onClaude = { model: SONNET, metadata: { harness: "claude_agent_sdk", mode: "separate" } };
  const manifests = fc.tuple(
    agent("helper"),
    agent("critic"),
    agent("lead", { multiagent: some({ type: "coordinator", agents: roster }, {}) }),
    oneOf(ON_MOCK, onClaude).map((runtime) => ({ kind: "Agent", name: "solo", ...runtime })),
    ...["ci", "CI"].map(environment),
    ...["tools", "more/tools"].map((name) =>
      some({ kind: "Vault", display_name: name }, { metadata })
    ),
    some({ kind: "MemoryStore", name: "記憶" }, { description: text, metadata }),
    oneOf({ kind: "Skill", display_title: "Notes", path: "skill" }),
    ...["no-push", "Strict"].map((name) => guardrail(name, builtins)),
    trigger("nightly"),
    // Nearly any change replaces a trigger, so one keeps its agent and can be updated in place.
    oneOf({ kind: "Agent", name: "steady", model: SONNET }),
    trigger("weekly", { agent: "steady" }),
  ).chain((all) => fc.shuffledSubarray(all, { minLength: all.length }));
  const files = some({ "SKILL.md": text.map((body) => skillFile("notes", body)) }, {
    "data/config.json": text,
    "logo.bin": fc.uint8Array({ maxLength: 8 }),
  });
  return fc.record({ manifests, files });
}
