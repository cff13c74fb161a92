// The file of MCP servers that Claude Code, Cursor and VS Code read.
import { basename, dirname, resolve, sep } from "node:path";
import { quote, UsageError } from "../base/errors.ts";
import { asArray, asObject, isObject, type Json, type JsonObject } from "../base/json.ts";
import { didYouMean, nearMatches } from "../base/near_matches.ts";
import type { Context } from "../system/context.ts";
import { folderOf } from "../system/folder_of.ts";
import { type Input, sourceName } from "../system/input.ts";
import type { Reporter } from "../system/reporter.ts";

export interface Host {
  context: Pick<Context, "env" | "run" | "fetch" | "clock">;
  reporter: Reporter;
  /** Stops a server's first start. */
  signal: AbortSignal;
  /** ork's own credentials, which no server gets. */
  hiddenVariables: readonly string[];
}

type Pairs = Record<string, string>;

export interface StdioServer {
  name: string;
  type: "stdio";
  command: string;
  args: string[];
  env: Pairs;
  cwd: string;
}

export interface HttpServer {
  name: string;
  type: "http" | "sse";
  url: URL;
  headers: Pairs;
}

export type Server = StdioServer | HttpServer;

const FIELDS = ["type", "command", "args", "env", "envFile", "cwd", "url", "headers", "disabled"];
const SECRET_NAME = /token|key|secret|pass|auth|credential/i;

/** A server starts in the project's folder: that of the file, or the one above `.vscode` or `.cursor`. */
export async function readServers(input: Input, path: string, host: Host): Promise<Server[]> {
  const source = sourceName(path);
  const [document] = await input.documents(path);
  const file = asObject(document?.value);
  const key = ["mcpServers", "servers"].find((name) => isObject(file[name]));
  if (!document || !key) {
    throw new UsageError(`${source} has no "mcpServers" or "servers" object`, {
      hints: ['It looks like {"mcpServers": {"NAME": {"command": "PROGRAM", "args": []}}}.'],
    });
  }
  const folder = await input.resolve(folderOf(path));
  const project = /^\.(vscode|cursor)$/.test(basename(folder)) ? dirname(folder) : folder;
  const servers: Server[] = [];
  for (const [name, entry] of Object.entries(asObject(file[key]))) {
    const fault = (field: string, problem: string, hints: string[] = []): UsageError => {
      const place = `${source}:${document.lineOf([key, name, field])}`;
      return new UsageError(`${place}: the server ${quote(name)} ${problem}`, { hints });
    };
    if (!isObject(entry)) throw fault("", "must be an object");
    if (entry.disabled === true || isOrk(name, entry)) continue;
    servers.push(await new Entry(entry, { project, host, fault }).read(name, input));
  }
  if (servers.length === 0) throw new UsageError(`${source} has no server that ork can use`);
  return servers;
}

/** Through ork's own server, an agent could start runs and answer their calls. */
function isOrk(name: string, { command, args }: JsonObject): boolean {
  const line = [command, ...asArray(args)].join(" ");
  return /\smcp serve(\s|$)/.test(line) && (name === "ork" || /\bork\b.* mcp serve/.test(line));
}

interface Surroundings {
  project: string;
  host: Host;
  fault(field: string, problem: string, hints?: string[]): UsageError;
}

/** No error quotes a value, since any may be a secret. */
class Entry {
  constructor(readonly fields: JsonObject, readonly around: Surroundings) {}

  async read(name: string, input: Input): Promise<Server> {
    const { fields, around: { project, fault } } = this;
    // Each client has fields of its own, so only a likely misspelling is refused.
    for (const field of Object.keys(fields).filter((field) => !FIELDS.includes(field))) {
      const near = nearMatches(field, FIELDS).filter((known) =>
        fields[known] === undefined && Math.abs(known.length - field.length) <= 1 &&
        known[0] === field[0]?.toLowerCase()
      );
      if (near.length > 0) throw fault(field, `has no field ${quote(field)}`, didYouMean(near));
    }
    const { type = fields.url === undefined ? "stdio" : "http" } = fields;
    if (type === "stdio") {
      const command = this.#text("command", fields.command ?? "").trim();
      if (!command) throw fault("command", 'needs a "command" or a "url"');
      if (!Array.isArray(fields.args ?? [])) throw fault("args", 'needs a list as its "args"');
      return {
        name,
        type,
        command,
        args: asArray(fields.args).map((arg) => this.#text("args", arg)),
        env: { ...await this.#envFile(input), ...this.#pairs("env") },
        cwd: resolve(project, this.#text("cwd", fields.cwd ?? ".")),
      };
    }
    if (!/^(sse|http|streamable-?http)$/i.test(String(type))) {
      throw fault("type", "has a type other than stdio, http or sse");
    }
    const url = URL.parse(this.#text("url", fields.url ?? ""));
    if (!url || !/^https?:$/.test(url.protocol)) throw fault("url", 'needs an http(s) "url"');
    return { name, type: type === "sse" ? type : "http", url, headers: this.#pairs("headers") };
  }

  async #envFile(input: Input): Promise<Pairs> {
    const { fields: { envFile }, around: { project, host } } = this;
    if (envFile === undefined) return {};
    const { parseEnv } = await import("node:util");
    const text = await input.text(resolve(project, this.#text("envFile", envFile)));
    const pairs = Object.entries(parseEnv(text) as Pairs);
    for (const [name, value] of pairs) if (SECRET_NAME.test(name)) host.reporter.conceal(value);
    return Object.fromEntries(pairs);
  }

  #pairs(field: string): Pairs {
    const { fields: { [field]: pairs = {} }, around: { host, fault } } = this;
    if (!isObject(pairs)) throw fault(field, `needs an object as its ${quote(field)}`);
    return Object.fromEntries(
      Object.entries(pairs).filter(([, value]) => value !== null).map(([name, value]) => {
        const text = this.#text(field, value);
        if (SECRET_NAME.test(name)) host.reporter.conceal(text.replace(/^(Bearer|Basic) /i, ""));
        return [name, text];
      }),
    );
  }

  /** With `${VAR}`, `${env:VAR}` and `${VAR:-default}` replaced. */
  #text(field: string, value: Json | undefined): string {
    const { project, host: { context, reporter, hiddenVariables }, fault } = this.around;
    if (typeof value === "object") throw fault(field, `needs text in its ${quote(field)}`);
    const editorVariables = new Map([
      ["workspaceFolder", project],
      ["workspaceFolderBasename", basename(project)],
      ["userHome", context.env("HOME") ?? context.env("USERPROFILE")],
      ["pathSeparator", sep],
      ["/", sep],
    ]);
    const reference = /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g;
    return String(value).replace(reference, (_, name: string, fallback: string | undefined) => {
      if (hiddenVariables.includes(name.toUpperCase())) {
        throw fault(field, `names ${name}, but no server gets ork's credentials`);
      }
      const found = editorVariables.get(name) ??
        (/^\w+$/.test(name) ? context.env(name) : undefined);
      if (found && SECRET_NAME.test(name)) reporter.conceal(found);
      const text = found ?? fallback;
      if (text !== undefined) return text;
      throw name.startsWith("input:")
        ? fault(field, `needs \${${name}}, which only VS Code asks for`, ["Use ${VARIABLE}."])
        : fault(field, `needs the variable ${name}, which is not set`, [
          `Set it, or write \${${name}:-DEFAULT}.`,
        ]);
    });
  }
}
