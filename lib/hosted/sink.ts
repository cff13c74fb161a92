import {
  ARCHIVE_SETTING,
  COMMON_SETTINGS,
  CONSUMING_SETTINGS,
  TEXT_MAP,
  type Workload,
} from "./workload.ts";

export const SINK: Workload = {
  kind: "sink",
  settings: [
    ARCHIVE_SETTING,
    ...COMMON_SETTINGS,
    ...CONSUMING_SETTINGS,
    ["--subs-name <name>", "sourceSubscriptionName", "text", "Name of the subscription"],
    ["--subs-position <position>", "sourceSubscriptionPosition", "text", "Where reading starts"],
    ["--custom-serde-inputs <json>", "topicToSerdeClassName", TEXT_MAP, "SerDe class by topic"],
    ["--custom-schema-inputs <json>", "topicToSchemaType", TEXT_MAP, "Schema type by topic"],
    ["--sink-config <json>", "configs", "object", "The connector's own settings"],
    ["--max-redeliver-count <n>", "maxMessageRetries", "integer", "Retries of a failed message"],
    [
      "--negative-ack-redelivery-delay-ms <ms>",
      "negativeAckRedeliveryDelayMs",
      "integer",
      "Wait before a failed message comes again",
    ],
    ["--transform-function <url>", "transformFunction", "text", "Function that runs first"],
    ["--transform-function-classname <class>", "transformFunctionClassName", "text", "Its class"],
    ["--transform-function-config <text>", "transformFunctionConfig", "text", "Its settings"],
  ],
  fileOnly: { sinkType: "text", topicToSchemaProperties: TEXT_MAP },
  packageFields: ["archive"],
  defaults: {
    parallelism: 1,
    cleanupSubscription: true,
    autoAck: false,
    retainOrdering: false,
    retainKeyOrdering: false,
  },
  fixedFields: ["autoAck", "processingGuarantees", "retainOrdering"],
};
