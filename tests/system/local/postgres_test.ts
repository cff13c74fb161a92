import assert from "node:assert/strict";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../support/bundle.ts";
import { tempDir } from "../../support/files.ts";
import { locate, runWith, SERVICES } from "./support.ts";

const NOBODY = 65534;

/** A new cluster with the stack's user, which listens only on a socket in its own directory. */
async function startPostgres() {
  const dir = await tempDir();
  // PostgreSQL refuses to run as root.
  const user = Deno.uid() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) await Deno.chown(dir.path, user.uid, user.gid);
  async function manage(program: string, ...args: string[]) {
    const { success, stderr } = await new Deno.Command(locate(program), {
      ...user,
      args: ["--pgdata=data", ...args],
      cwd: dir.path,
      clearEnv: true,
    }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
  }
  const { POSTGRES_USER } = SERVICES.postgres.environment;
  await manage("initdb", `--username=${POSTGRES_USER}`, "--auth=trust", "--no-sync");
  await manage("pg_ctl", "start", "--log=log", `--options=-F -h '' -k '${dir.path}'`);
  return {
    env: { ...SERVICES["postgres-init"].environment, PGHOST: dir.path },
    async [Symbol.asyncDispose]() {
      await manage("pg_ctl", "stop", "--mode=immediate");
      await dir[Symbol.asyncDispose]();
    },
  };
}

Deno.test("the database job creates what is missing, and keeps what is there", async () => {
  await using postgres = await startPostgres();
  async function succeed(...line: string[]) {
    const { code, stdout, stderr } = await runWith(postgres.env, line);
    assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
    return stdout.trim();
  }
  const sql = (database: string, text: string) => succeed("psql", "-XAt", database, "-c", text);
  const script = join(PROJECT_ROOT, "compose/postgres-init.sql");
  const job = SERVICES["postgres-init"].entrypoint
    .map((word: string) => word.replace("/postgres-init.sql", () => script));
  const databases = () =>
    sql("orca", "SELECT datname FROM pg_database WHERE NOT datistemplate ORDER BY 1");
  const all = "filestore\nmemorystore\norca\npostgres\nregistry\ntranscriptstore";
  await sql("postgres", `CREATE DATABASE ${SERVICES.postgres.environment.POSTGRES_DB}`);

  await succeed(...job);
  assert.equal(await databases(), all);

  await sql("registry", "CREATE TABLE kept AS SELECT 'still here'");
  assert.equal(await succeed(...job), "");

  await sql("orca", "DROP DATABASE filestore");
  await succeed(...job);
  assert.equal(await databases(), all);
  assert.equal(await sql("registry", "TABLE kept"), "still here");
});
