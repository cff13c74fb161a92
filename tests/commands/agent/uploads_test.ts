import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { ork } from "../../support/cli.ts";
import { exchange, lookUp, refusal, refuses, sends } from "../../support/command_lines.ts";
import { tempDir } from "../../support/files.ts";
import { expectRequests } from "../../support/server.ts";

const part = (filename: string, content_type: string) => ({
  name: "files[]",
  filename,
  content_type,
});
const skill = (...multipart: { name: string }[]) => [exchange("POST /v1/skills", { multipart })];
const MANIFEST = part("pdf/SKILL.md", "text/markdown");
const files = { "src/pdf/SKILL.md": "m", "src/pdf/ref/a.json": "{}" };

for (
  const [name, type] of [["a.XML", "text/xml"], ["a.pdf", "application/pdf"], [
    "png",
    "application/octet-stream",
  ]]
) {
  sends(`agent files create -f ${name} --display-title t`, [
    exchange("POST /v1/files", { multipart: { file: { filename: name, content_type: type } } }),
  ], { files: { [name]: "x" }, stderr_has: ["--display-title is ignored"] });
}
sends("agent files create -f - --filename a.csv", [
  exchange("POST /v1/files", {
    multipart: { file: { filename: "a.csv", content_type: "text/csv", text: "1,2" } },
  }),
], { stdin: "1,2" });
sends("agent files download file_1 --output-file new/a.csv", [
  exchange("GET /v1/files/file_1/content", { reply: { text: "1,2" } }),
], { writes: { "new/a.csv": "1,2" } });
sends("agent files content file_1 --output-file a.csv", [
  exchange("GET /v1/files/file_1/content", refusal(403)),
], {
  files: { "a.csv": "kept" },
  writes: { "a.csv": "kept" },
  exit: 3,
  stderr_has: ["status 403", "uploaded ones cannot"],
});
refuses("agent files create -f a -f b", "only once");
refuses("agent files create -f src", "it is a directory", { files });

sends(
  "agent skills create -f src/pdf/",
  skill(MANIFEST, part("pdf/ref/a.json", "application/json")),
  {
    files: {
      ...files,
      "src/pdf/.git/HEAD": "",
      "src/pdf/.env": "",
      "src/pdf/ref/.DS_Store": "",
      "src/pdf/__pycache__/a.pyc": "",
    },
    stderr_has: ["warning: hidden files are left out: .env\n"],
  },
);
sends(
  "agent skills create -f src/pdf -f src/pdf/.rc -f src/pdf/SKILL.md --content-type a/b",
  skill(MANIFEST, part("pdf/.rc", "a/b"), part("pdf/ref/a.json", "a/b")),
  { files: { ...files, "src/pdf/.rc": "" } },
);
sends("agent skills create -f out/A.ZIP", skill(part("A.ZIP", "application/zip")), {
  files: { "out/A.ZIP": "PK" },
});
sends("agent skills versions create reader -f src/pdf/SKILL.md", [
  lookUp("/v1/skills", { id: "skill_1", display_title: "reader" }),
  exchange("POST /v1/skills/skill_1/versions", { multipart: [MANIFEST] }),
], { files });
sends("agent skills versions get skill_1 007", [exchange("GET /v1/skills/skill_1/versions/7")]);
sends("agent skills versions get skill_1 v2", [exchange("GET /v1/skills/skill_1/versions/v2")]);
sends("agent skills delete skill_1", [exchange("DELETE /v1/skills/skill_1", refusal(400))], {
  exit: 1,
  stderr_has: ["Delete its versions first"],
});
refuses("agent skills create", "--file");
refuses("agent skills create -f src", "SKILL.md", { files });
refuses("agent skills create -f src/pdf -f b.txt", '"b.txt" is outside', {
  files: { ...files, "b.txt": "" },
});
refuses("agent skills versions delete reader ..", "not a valid id");
refuses("agent skills versions create reader -f many", "128 files", {
  files: Object.fromEntries(
    ["SKILL.md", ...Array(128).keys()].map((name) => [`many/${name}`, ""]),
  ),
});

Deno.test("a skill directory above the engine's size limit is refused unread", async () => {
  await using dir = await tempDir({ "SKILL.md": "m", "model.bin": "" });
  await Deno.truncate(dir.join("model.bin"), 30 * 1024 * 1024);
  const { code, stderr } = await ork(["agent", "skills", "create", "-f", "."], { cwd: dir.path });
  assert.equal(code, 2);
  assert.match(stderr, /larger than the limit of 30 MiB/);
});

const posix = { ignore: Deno.build.os === "windows" };

Deno.test("a skill with a script goes up as a zip that keeps it executable", posix, async () => {
  await using dir = await tempDir({ "pdf/SKILL.md": "m", "pdf/run.sh": "echo" });
  await Deno.chmod(dir.join("pdf/run.sh"), 0o700);
  await Deno.symlink("SKILL.md", dir.join("pdf/README.md"));
  await using server = expectRequests([["POST /v1/skills", {}]]);
  await ork(["agent", "skills", "create", "-f", "pdf"], { server, cwd: dir.path });

  const upload = (await server.requests[0].form()).get("files[]") as File;
  const zip = Buffer.from(await upload.bytes());
  const entries = Object.entries(unzipSync(zip)).map(([name, bytes]) => {
    // In the archive's directory, an entry's mode ends 4 bytes before its name.
    const mode = zip.readUInt16LE(zip.lastIndexOf(name) - 6);
    return [name, new TextDecoder().decode(bytes), mode.toString(8)];
  });
  assert.equal(upload.name, "pdf.zip");
  assert.deepEqual(entries, [
    ["pdf/README.md", "m", "100644"],
    ["pdf/SKILL.md", "m", "100644"],
    ["pdf/run.sh", "echo", "100755"],
  ]);
});

for (
  const [target, problem] of [
    ["../private.txt", /"link" links outside it/],
    [".", /"link" links to a folder that holds it/],
    ["absent", /link: No such file/],
  ] as const
) {
  Deno.test(`a skill with a link to ${target} is refused`, posix, async () => {
    await using dir = await tempDir({ "pdf/SKILL.md": "m", "private.txt": "" });
    await Deno.symlink(target, dir.join("pdf/link"));
    const { code, stderr } = await ork(["agent", "skills", "create", "-f", "pdf"], {
      cwd: dir.path,
    });
    assert.equal(code, 2);
    assert.match(stderr, problem);
  });
}

Deno.test("a download says which directory it cannot create", async () => {
  await using directory = await tempDir();
  await Deno.symlink("nowhere", `${directory.path}/out`);
  await using server = expectRequests([["GET /v1/files/file_1/content", new Response("1,2")]]);
  const { code, stderr } = await ork(
    ["agent", "files", "content", "file_1", "--output-file", "out/a.csv"],
    { server, cwd: directory.path },
  );
  assert.equal(code, 1);
  assert.match(stderr, /^Error: cannot create ".*out": /);
});
