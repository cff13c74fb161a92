import assert from "node:assert/strict";
import { dirname } from "node:path";
import { type OrkOptions, startOrk } from "../../support/cli.ts";
import { dockerStub } from "../../support/docker_stub.ts";
import { tempDir } from "../../support/files.ts";

export const HAS_MODES = Deno.build.os !== "windows";

const pem = (label: string, der: ArrayBuffer) =>
  `-----BEGIN ${label}-----\n${
    new Uint8Array(der).toBase64().match(/.{1,64}/g)!.join("\n")
  }\n-----END ${label}-----\n`;

const RSA = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" };

let pair: Promise<Record<string, string>> | undefined;

/** What the Go `ork` leaves before it first runs Compose. One key pair serves all tests. */
export async function goFiles() {
  pair ??= crypto.subtle.generateKey(
    { ...RSA, modulusLength: 2048, publicExponent: new Uint8Array([1, 0, 1]) },
    true,
    ["sign", "verify"],
  ).then(async ({ privateKey, publicKey }) => ({
    "secrets/session-jwt-private.pem": pem(
      "PRIVATE KEY",
      await crypto.subtle.exportKey("pkcs8", privateKey),
    ),
    "secrets/session-jwt-public.pem": pem(
      "PUBLIC KEY",
      await crypto.subtle.exportKey("spki", publicKey),
    ),
  }));
  return {
    "compose.yaml":
      'services:\n  registry:\n    ports: ["${ORCA_LOCAL_REGISTRY_PORT:-8080}:8080"]\n',
    "postgres-init.sql": "CREATE DATABASE registry;\n",
    "secrets/internal-token": "t".repeat(43),
    ...await pair,
  };
}

/** A machine with a stub Docker, a config directory, and a data directory that does not exist. */
export async function machine() {
  const home = await tempDir();
  const docker = dockerStub();
  const dataDir = home.join("stack");
  const path = (name: string) => home.join("stack", name);
  const begin = (argv: string[], options: OrkOptions = {}) =>
    startOrk(argv, {
      run: docker.run,
      cwd: home.path,
      ...options,
      env: { ORCA_CONFIG_DIR: home.join("config"), ...docker.env, ...options.env },
    });
  const launch = (line: string, options?: OrkOptions) =>
    begin(["local", "--data-dir", dataDir, ...line.split(" ")], options);
  const local = (line: string, options?: OrkOptions) => launch(line, options).result;

  return {
    home,
    docker,
    dataDir,
    path,
    keyPath: path("secrets/workspace-api-key"),
    ork: (argv: string[], options?: OrkOptions) => begin(argv, options).result,
    launch,
    /** `ork local` with these words, for this data directory. */
    local,
    /** Like `local`, for a step that has to succeed. */
    async must(line: string, options?: OrkOptions) {
      const result = await local(line, options);
      assert.equal(result.code, 0, result.stderr);
      return result;
    },
    /** Like `local`, for a step that has to end with `code` and print no data. Returns stderr. */
    async fails(code: number, line: string, options?: OrkOptions) {
      const result = await local(line, options);
      assert.deepEqual([result.code, result.stdout], [code, ""], result.stderr);
      return result.stderr;
    },
    read: (name: string) => Deno.readTextFile(path(name)),
    async write(files: Record<string, string | Uint8Array>) {
      for (const [name, content] of Object.entries(files)) {
        await Deno.mkdir(dirname(path(name)), { recursive: true });
        await Deno.writeFile(path(name), await new Blob([content as string]).bytes());
      }
    },
    /** Every file under `name`, with its text. */
    files: (name = "stack") => filesUnder(home.join(name)),
    mode: (name: string) => Deno.statSync(path(name)).mode! & 0o777,
    async [Symbol.asyncDispose]() {
      await docker[Symbol.asyncDispose]();
      await home[Symbol.asyncDispose]();
    },
  };
}

export type Machine = Awaited<ReturnType<typeof machine>>;

/** A machine that already has its signing keys, since making them is the slow part of a start. */
export async function preparedMachine() {
  const prepared = await machine();
  await prepared.write(await goFiles());
  return prepared;
}

export async function startedMachine(line = "start") {
  const started = await preparedMachine();
  await started.must(line);
  return started;
}

function filesUnder(directory: string, prefix = ""): Record<string, string> {
  return Object.fromEntries(
    [...Deno.readDirSync(directory)].flatMap(({ name, isDirectory }) =>
      isDirectory
        ? Object.entries(filesUnder(`${directory}/${name}`, `${prefix}${name}/`))
        : [[prefix + name, Deno.readTextFileSync(`${directory}/${name}`)]]
    ),
  );
}

export function assertHas(text: string, ...parts: string[]) {
  for (const part of parts) {
    assert.ok(text.includes(part), `no ${JSON.stringify(part)} in:\n${text}`);
  }
}
