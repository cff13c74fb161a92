import { exchange, lookUp, post, refusal, refuses, sends } from "../../support/command_lines.ts";

const CREATE = "agent trigger create --name n --agent agt_1 --environment-id env_1";
const basics = {
  name: "n",
  agent: { type: "agent", id: "agt_1" },
  session: { environment_id: "env_1" },
};

sends(
  "agent triggers create --name n --agent helper --environment-id box --schedule S --payload {}",
  [
    lookUp("/v1/agents", { id: "agt_1", name: "helper" }),
    lookUp("/v1/environments", { id: "env_1", name: "box" }),
    post("/v1/triggers", {
      ...basics,
      session_mode: "SESSION_PER_EVENT",
      source: { type: "cron", schedule: "S", payload: "{}" },
    }),
  ],
);
sends(`${CREATE} --connection c --topic t --schedule S`, [
  post("/v1/triggers", {
    ...basics,
    session_mode: "SESSION_PER_TOPIC",
    source: { type: "pulsar", connection: "c", topics: ["t"], schedule: "S" },
  }, refusal(400)),
], { exit: 1, stderr_has: ["scheduled triggers only"] });
sends(
  `${CREATE} --source-type KAFKA --session-mode shared --connection c --topic-pattern p.* ` +
    "--subscription-name s --schema-type avro --type-class-name C --type-class-definition-file c.py " +
    `--consumer-config a=5 --consumer-config b=5s --input-schema-config t={"x":1} ` +
    "--replicas 0 --paused=false",
  [post("/v1/triggers", {
    ...basics,
    session_mode: "SHARED",
    source: {
      type: "kafka",
      connection: "c",
      topic_pattern: "p.*",
      subscription_name: "s",
      schema_type: "avro",
      type_class_name: "C",
      type_class_definition: " class C\n",
      consumer_additional_config: { a: 5, b: "5s" },
      input_schema_configs: { t: { x: 1 } },
    },
    replicas: 0,
    paused: false,
  })],
  { files: { "c.py": " class C\n" } },
);
sends("agent triggers create -f t.yaml --name other --paused", [
  post("/v1/triggers", { name: "n" }),
], {
  files: { "t.yaml": "name: n" },
  stderr_has: ["warning: --name is ignored", "warning: --paused is ignored"],
});
sends("agent triggers update digest --metadata a=1 --remove-metadata b --clear title-template", [
  lookUp("/v1/triggers", { id: "trg_1", name: "digest" }),
  post("/v1/triggers/trg_1", { session: { metadata: { a: "1", b: null }, title_template: null } }),
]);
sends("agent triggers update trg_1 --config-json '' -f '' --environment-id ''", [
  post("/v1/triggers/trg_1", { session: { environment_id: "" } }),
]);
sends("agent triggers pause trg_1 -o id", [
  exchange("POST /v1/triggers/trg_1/pause", { text: "" }),
], { stdout_has: ["x_1\n"] });

refuses(CREATE, "give --schedule and --payload");
refuses(`${CREATE} --schedule S`, "--payload");
refuses(`${CREATE} --schedule S --payload p --session-mode SESSION_PER_KEY`, "--session-mode");
refuses(`${CREATE} --connection c --topic ''`, "--topic or --topic-pattern");
refuses(`${CREATE} --connection c --topic t --topic-pattern p`, "cannot be used together");
refuses(`${CREATE} --connection c --topic t --input-schema-config t=[]`, "must hold an object");
refuses("agent triggers create --config-json {} -f t.yaml", "cannot be used together");
refuses("agent triggers update trg_1 --payload p", "Add --source-type cron.");
refuses("agent triggers update trg_1 --agent a", "unknown flag --agent");
