// A sandbox's files in a temporary folder, and real commands on them under the engine's rules.
import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Row } from "./http.ts";
import type { Workspace } from "./workspace.ts";

export const OUTPUTS = "/mnt/session/outputs";

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc"];
const PATH = "/usr/local/bin:/usr/bin:/bin";

function writableRoots(mounts: Row[]): string[] {
  const writable = mounts.filter(({ type, access }) => type !== "file" && access === "read_write");
  return [OUTPUTS, ...writable.map(({ mount_path }) => posix.resolve(mount_path))];
}

export const isWritable = (mounts: Row[], path: string) =>
  writableRoots(mounts).some((root) => path.startsWith(`${root}/`));

/** The regular files below a folder, by relative path. Links are left out. */
function* filesIn(folder: string, prefix = ""): Generator<[string, Uint8Array]> {
  for (const { name, isDirectory, isFile } of Deno.readDirSync(folder)) {
    if (isDirectory) yield* filesIn(join(folder, name), `${prefix}${name}/`);
    else if (isFile) yield [prefix + name, Deno.readFileSync(join(folder, name))];
  }
}

export class Disk {
  readonly #scratch = Deno.makeTempDirSync({ prefix: "ork-sandbox-" });
  readonly #root = join(this.#scratch, "root");

  private constructor(readonly workspace: Workspace, readonly mounts: Row[]) {
    workspace.onStop.add(() => Deno.removeSync(this.#scratch, { recursive: true }));
    for (const path of ["/tmp", ...writableRoots(mounts)]) {
      Deno.mkdirSync(this.#root + path, { recursive: true });
    }
  }

  static async create(workspace: Workspace, mounts: Row[]): Promise<Disk> {
    const disk = new Disk(workspace, mounts);
    for (const mount of mounts) {
      if (mount.bytes) disk.write(mount.mount_path, mount.bytes);
      if (mount.url) await disk.#clone(mount);
    }
    return disk;
  }

  write(path: string, bytes: Uint8Array) {
    Deno.mkdirSync(dirname(this.#root + path), { recursive: true });
    Deno.writeFileSync(this.#root + path, bytes);
  }

  outputs() {
    return filesIn(this.#root + OUTPUTS);
  }

  async run(command: string) {
    const { sandbox } = this.workspace.behaviour;
    if (sandbox === "scripted") throw new Error("a real command needs the `sandbox` switch");
    const cwd = this.#root + OUTPUTS;
    const [program, ...args] = [
      ...sandbox === "bubblewrap" ? this.#bubblewrap() : [],
      ...["bash", "-c", command],
    ];
    const places = sandbox === "bubblewrap"
      ? { HOME: "/tmp/home", TMPDIR: "/tmp" }
      : { HOME: this.#root, TMPDIR: `${this.#root}/tmp` };
    const { stdout, stderr, code } = await new Deno.Command(program, {
      args,
      cwd,
      clearEnv: true,
      env: { PATH, ...places },
      stdin: "null",
      signal: this.workspace.stopped,
    }).output();
    const decoder = new TextDecoder();
    return { stdout: decoder.decode(stdout), stderr: decoder.decode(stderr), code };
  }

  /** Unlike the engine's, this sandbox has no network, and sees only the host's programs. */
  #bubblewrap(): string[] {
    const mounted = [...Deno.readDirSync(this.#root)].map(({ name }) => `/${name}`);
    return [
      ["bwrap", "--new-session", "--die-with-parent", "--unshare-all", "--cap-drop", "ALL"],
      ["--uid", "1000", "--gid", "1000", "--dev", "/dev", "--proc", "/proc"],
      ...SYSTEM_FOLDERS.filter((path) => existsSync(path)).map((path) => ["--ro-bind", path, path]),
      ...mounted.map((path) => ["--ro-bind", this.#root + path, path]),
      ...writableRoots(this.mounts).map((path) => ["--bind", this.#root + path, path]),
      ["--tmpfs", "/tmp", "--dir", "/tmp/home", "--remount-ro", "/", "--chdir", OUTPUTS, "--"],
    ].flat();
  }

  /** As the engine does it: a `commit` is not checked out, and modes and links are lost. */
  async #clone({ url, checkout, mount_path }: Row) {
    const clone = Deno.makeTempDirSync({ dir: this.#scratch });
    const { success, stderr } = await new Deno.Command("git", {
      args: [
        "clone",
        ...checkout?.type === "commit" ? [] : ["--depth=1"],
        ...checkout?.type === "branch" ? ["--branch", checkout.name] : [],
        `file://${this.workspace.behaviour.repositories[url]}`,
        clone,
      ],
    }).output();
    if (!success) throw new Error(new TextDecoder().decode(stderr));
    for (const [path, bytes] of filesIn(clone)) this.write(posix.join(mount_path, path), bytes);
  }
}
