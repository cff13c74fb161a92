// The routes of the hosted distribution. Building a request checks its names and sends nothing.
import { quote } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { type ApiRequest, HOSTED_GROUP } from "./client.ts";
import type { Part } from "./multipart.ts";
import { apiPath } from "./url.ts";

function request(method: string, path: string, action: string): ApiRequest {
  return { method, path: `/apis/${HOSTED_GROUP}/v1${path}`, action };
}

export function healthRequest(probe?: "ready" | "live"): ApiRequest {
  return request("GET", probe ? `/health/${probe}` : "/health", "check health");
}

function onConnection(method: string, name: string, verb: string, suffix = ""): ApiRequest {
  const path = apiPath`/connections/${name}` + suffix;
  return request(method, path, `${verb} connection ${quote(name)}`);
}

function withSpec(base: ApiRequest, name: string, spec: JsonObject): ApiRequest {
  return { ...base, json: { name, spec } };
}

export const connectionRequests = {
  list: (): ApiRequest => request("GET", "/connections", "list connections"),
  get: (name: string): ApiRequest => onConnection("GET", name, "get"),
  test: (name: string): ApiRequest => onConnection("GET", name, "test", ":test"),
  delete: (name: string): ApiRequest => onConnection("DELETE", name, "delete"),
  create: (name: string, spec: JsonObject): ApiRequest =>
    withSpec(request("POST", "/connections", `create connection ${quote(name)}`), name, spec),
  validate(name: string, spec: JsonObject): ApiRequest {
    const action = `validate connection ${quote(name)}`;
    return withSpec(request("POST", "/connections/validate", action), name, spec);
  },
  update: (name: string, spec: JsonObject): ApiRequest =>
    withSpec(onConnection("PUT", name, "update"), name, spec),
};

export const WORKLOAD_KINDS = ["function", "source", "sink"] as const;
export type WorkloadKind = typeof WORKLOAD_KINDS[number];

/** A whole workload, or one of its instances. */
export interface HostedResource {
  name: string;
  instance?: string | undefined;
}

export interface WorkloadBody {
  config: JsonObject;
  /** An uploaded file, or where the server finds the package. */
  code: FileContent | { url: string } | undefined;
  updateAuthData?: boolean | undefined;
}

/** A file part whose field name the route decides. */
export type FileContent = (field: string) => Part;

export class WorkloadRequests {
  readonly #kind: WorkloadKind;
  readonly #base: string;

  constructor(kind: WorkloadKind) {
    this.#kind = kind;
    this.#base = kind === "function" ? "/functions" : `/connectors/${kind}s`;
  }

  /** For messages: `instance "2" of sink "audit"`. */
  describe({ name, instance }: HostedResource): string {
    const whole = `${this.#kind} ${quote(name)}`;
    return instance === undefined ? whole : `instance ${quote(instance)} of ${whole}`;
  }

  list(): ApiRequest {
    return request("GET", this.#base, `list ${this.#kind}s`);
  }

  get(name: string): ApiRequest {
    return this.#on("GET", { name }, "get");
  }

  create(name: string, body: WorkloadBody): ApiRequest {
    return { ...this.#on("POST", { name }, "create"), multipart: this.#parts(body) };
  }

  update(name: string, body: WorkloadBody): ApiRequest {
    return { ...this.#on("PUT", { name }, "update"), multipart: this.#parts(body) };
  }

  delete(name: string): ApiRequest {
    return this.#on("DELETE", { name }, "delete");
  }

  control(target: HostedResource, verb: "start" | "stop" | "restart"): ApiRequest {
    return this.#on("POST", target, verb, `:${verb}`);
  }

  report(target: HostedResource, report: "status" | "stats"): ApiRequest {
    return this.#on("GET", target, `get the ${report} of`, `/${report}`);
  }

  trigger(
    name: string,
    { data, topic }: { data: string | FileContent; topic: string | undefined },
  ): ApiRequest {
    const multipart = [
      typeof data === "string" ? { name: "data", text: data } : data("dataStream"),
      ...topic === undefined ? [] : [{ name: "topic", text: topic }],
    ];
    return { ...this.#on("POST", { name }, "trigger", ":trigger"), multipart };
  }

  getState(name: string, key: string): ApiRequest {
    return this.#on("GET", { name }, `get state ${quote(key)} of`, apiPath`/state/${key}`);
  }

  putState(name: string, state: JsonObject & { key: string }): ApiRequest {
    const { key } = state;
    return {
      ...this.#on("POST", { name }, `put state ${quote(key)} of`, apiPath`/state/${key}`),
      multipart: [{ name: "state", json: state }],
    };
  }

  #on(method: string, target: HostedResource, verb: string, suffix = ""): ApiRequest {
    const { name, instance } = target;
    const item = instance === undefined ? apiPath`/${name}` : apiPath`/${name}/${instance}`;
    return request(method, this.#base + item + suffix, `${verb} ${this.describe(target)}`);
  }

  #parts({ config, code, updateAuthData }: WorkloadBody): Part[] {
    const parts: Part[] = [];
    if (code) parts.push("url" in code ? { name: "url", text: code.url } : code("data"));
    parts.push({ name: `${this.#kind}Config`, json: config });
    if (updateAuthData !== undefined) {
      parts.push({ name: "updateOptions", json: updateAuthData ? { updateAuthData } : {} });
    }
    return parts;
  }
}

export type Catalog = "sources" | "sinks" | "kafka";

export const catalogRequests = {
  list: (catalog: Catalog): ApiRequest =>
    request("GET", `/catalog/${catalog}`, "list the built-in connectors"),
  fields: (catalog: Catalog, name: string): ApiRequest =>
    request("GET", apiPath`/catalog/${catalog}/${name}`, `get the settings of ${quote(name)}`),
};

const KAFKA = "/connectors/kafka";
const PLUGINS = `${KAFKA}/connector-plugins`;

function onConnector(method: string, name: string, verb: string, suffix = ""): ApiRequest {
  const path = KAFKA + apiPath`/connectors/${name}` + suffix;
  return request(method, path, `${verb} connector ${quote(name)}`);
}

export type ConnectorDetail = "config" | "status" | "tasks" | "tasks-config" | "topics" | "offsets";

export const kafkaRequests = {
  info: (): ApiRequest => request("GET", KAFKA, "get the Kafka Connect version"),
  health: (): ApiRequest => request("GET", `${KAFKA}/health`, "check Kafka Connect's health"),
  plugins: (connectorsOnly: boolean): ApiRequest => ({
    ...request("GET", PLUGINS, "list plugins"),
    query: { connectorsOnly },
  }),
  pluginCatalog: (): ApiRequest => request("GET", `${PLUGINS}/catalog`, "get the plugin catalog"),
  pluginConfig: (plugin: string): ApiRequest =>
    request("GET", PLUGINS + apiPath`/${plugin}/config`, `describe plugin ${quote(plugin)}`),
  list: (): ApiRequest => request("GET", `${KAFKA}/connectors`, "list connectors"),
  get: (name: string): ApiRequest => onConnector("GET", name, "describe"),
  detail: (name: string, detail: ConnectorDetail): ApiRequest =>
    onConnector("GET", name, `get the ${detail} of`, `/${detail}`),
  create: (name: string, fields: JsonObject): ApiRequest => ({
    ...request("POST", `${KAFKA}/connectors`, `create connector ${quote(name)}`),
    json: { name, ...fields },
  }),
  replaceConfig: (name: string, config: JsonObject): ApiRequest => ({
    ...onConnector("PUT", name, "update", "/config"),
    json: config,
  }),
  delete: (name: string): ApiRequest => onConnector("DELETE", name, "delete"),
  control: (name: string, verb: "pause" | "resume" | "stop"): ApiRequest =>
    onConnector("PUT", name, verb, `:${verb}`),
  restart: (name: string, query: { includeTasks: boolean; onlyFailed: boolean }): ApiRequest => ({
    ...onConnector("POST", name, "restart", ":restart"),
    query,
  }),
  taskStatus: (name: string, task: string): ApiRequest =>
    onConnector("GET", name, `get the status of task ${task} of`, apiPath`/tasks/${task}/status`),
  restartTask: (name: string, task: string): ApiRequest =>
    onConnector("POST", name, `restart task ${task} of`, apiPath`/tasks/${task}/restart`),
  resetTopics: (name: string): ApiRequest =>
    onConnector("PUT", name, "reset the topics of", "/topics:reset"),
  patchOffsets: (name: string, entry: { partition: Json; offset: Json }): ApiRequest => ({
    ...onConnector("PATCH", name, "change the offsets of", "/offsets"),
    json: { offsets: [entry] },
  }),
  deleteOffsets: (name: string): ApiRequest =>
    onConnector("DELETE", name, "delete the offsets of", "/offsets"),
};

export interface PackageName {
  type: WorkloadKind;
  name: string;
}

export interface PackageVersion extends PackageName {
  version: string;
}

export function packageUrl(id: PackageName & { version?: string }): string {
  return `${id.type}://${id.name}${id.version === undefined ? "" : `@${id.version}`}`;
}

function onPackage(method: string, id: PackageVersion, verb: string, suffix = ""): ApiRequest {
  const path = apiPath`/packages/${id.type}/${id.name}/${id.version}` + suffix;
  return request(method, path, `${verb} package ${quote(packageUrl(id))}`);
}

export const packageRequests = {
  list: (type: WorkloadKind): ApiRequest =>
    request("GET", `/packages/${type}`, `list ${type} packages`),
  versions(id: PackageName): ApiRequest {
    const action = `list the versions of package ${quote(packageUrl(id))}`;
    return request("GET", apiPath`/packages/${id.type}/${id.name}`, action);
  },
  metadata: (id: PackageVersion): ApiRequest =>
    onPackage("GET", id, "get the metadata of", "/metadata"),
  replaceMetadata: (id: PackageVersion, metadata: JsonObject): ApiRequest => ({
    ...onPackage("PUT", id, "update the metadata of", "/metadata"),
    json: metadata,
  }),
  upload: (
    id: PackageVersion,
    { file, metadata }: { file: FileContent | undefined; metadata: JsonObject },
  ): ApiRequest => ({
    ...onPackage("POST", id, "upload"),
    multipart: [...file ? [file("file")] : [], { name: "metadata", json: metadata }],
  }),
  download: (id: PackageVersion): ApiRequest => onPackage("GET", id, "download"),
  delete: (id: PackageVersion): ApiRequest => onPackage("DELETE", id, "delete"),
};
