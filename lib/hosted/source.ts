import type { Shape } from "./shape.ts";
import { ARCHIVE_SETTING, COMMON_SETTINGS, PRODUCING_SETTINGS, type Workload } from "./workload.ts";

const BATCH: Shape = {
  fields: { discoveryTriggererClassName: "text", discoveryTriggererConfig: "object" },
};

export const SOURCE: Workload = {
  kind: "source",
  settings: [
    ARCHIVE_SETTING,
    ...COMMON_SETTINGS,
    ["--destination-topic-name <topic>", "topicName", "text", "Topic to write to"],
    ["--deserialization-classname <class>", "serdeClassName", "text", "SerDe class of the topic"],
    ["--schema-type <type>", "schemaType", "text", "Schema type or class of the topic"],
    ["--source-config <json>", "configs", "object", "The connector's own settings"],
    ...PRODUCING_SETTINGS,
    ["--batch-source-config <json>", "batchSourceConfig", BATCH, "Settings of a batch source"],
  ],
  fileOnly: { sourceType: "scalar" },
  packageFields: ["archive"],
  builtinField: "sourceType",
  defaults: { parallelism: 1 },
};
