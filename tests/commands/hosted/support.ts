import assert from "node:assert/strict";
import { ork, type OrkOptions } from "../../support/cli.ts";
import { tempDir } from "../../support/files.ts";
import { expectRequests, type Stub } from "../../support/server.ts";

export const ROOT = "/apis/cloud.sn.io/v1";

export const noContent = () => new Response(null, { status: 204 });
export const notFound = () => Response.json({ reason: "absent" }, { status: 404 });

/** Words split at spaces, or a list for those that are blank or hold one. */
export type Line = string | string[];
export const words = (line: Line) => typeof line === "string" ? line.split(" ") : line;

export interface Setup extends OrkOptions {
  files?: Record<string, string | Uint8Array>;
}

/** Runs a command that must send exactly these requests, whose paths follow the group's root. */
export async function hosted(line: Line, stubs: Stub[] = [], { files, ...options }: Setup = {}) {
  await using dir = await tempDir(files);
  await using server = expectRequests(
    stubs.map(([route, reply]) => [route.replace(" ", ` ${ROOT}`), reply]),
  );
  const result = await ork(words(line), { server, cwd: dir.path, ...options });
  return { ...result, requests: server.requests, last: server.requests.at(-1)! };
}

/** Runs a command that must be refused as bad input, without even asking for the API groups. */
export async function refused(line: Line, message: RegExp, { files, ...options }: Setup = {}) {
  await using dir = await tempDir(files);
  const sent: string[] = [];
  const result = await ork(words(line), {
    server: { url: "http://engine.invalid" },
    fetch: (url) => {
      sent.push(String(url));
      return Promise.resolve(noContent());
    },
    cwd: dir.path,
    ...options,
  });
  assert.deepEqual([result.code, result.stdout, sent], [2, "", []], `${line}\n${result.stderr}`);
  assert.match(result.stderr, message);
  return result;
}

/** Runs a create or an update of the workload `w`, and returns the parts that it sent. */
export async function written(line: Line, setup: Setup & { stored?: object } = {}) {
  const [group, verb] = words(line);
  const path = `${group === "functions" ? "" : "/connectors"}/${group}/w`;
  const stubs: Stub[] = [[`${verb === "create" ? "POST" : "PUT"} ${path}`, noContent]];
  if (group === "sinks" && verb === "update") stubs.unshift([`GET ${path}`, setup.stored ?? {}]);
  const result = await hosted(line, stubs, setup);
  assert.equal(result.code, 0, result.stderr);
  const form = await result.last.form();
  const text = form.get(`${group.slice(0, -1)}Config`) as string;
  return { ...result, form, text, config: JSON.parse(text) };
}
