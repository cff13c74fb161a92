import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { agent, CI, SONNET, startProject } from "./project.ts";

const FIELDS = `name: helper\nmodel: ${SONNET}\n`;
const HELPER = `---\nkind: Agent\n${FIELDS}---\n\nOne.\n\n---\n\nTwo.\n`;

Deno.test("agents in the first Markdown format still apply, and mean the same", async () => {
  const folder = fileURLToPath(new URL("first_markdown_format", import.meta.url));
  await using project = await startProject();
  await project.ork(["apply", "-f", folder, "-f", `${folder}/summarizer.md`]);
  assert.deepEqual((await project.ork(["export", "--json"])).json(), [
    agent("Summarizer", {
      system: "Summarize what you are given.",
      tools: [{ type: "agent_toolset" }],
    }),
    agent("helper", { description: "Helps.", system: "# Role\n\nYou help at the café." }),
  ]);
});

Deno.test("in a directory, only a Markdown file with kind: Agent counts", async () => {
  await using project = await startProject({
    "a/helper.md": HELPER,
    "a/README.md": `# Agents\n\n\`\`\`\n${HELPER}\`\`\`\n`,
    "a/for-ant.md": `---\nname: other\nmodel: ${SONNET}\n---\nHello.\n`,
    "a/post.md": "---\ntitle: a: b\nkind: Agent notes\nsample:\n  kind: Agent\n---\nkind: Agent\n",
    "a/latin1.md": Uint8Array.of(0xe9, 0x0a),
    "a/empty.md": "",
  });
  const { code, stdout } = await project.ork(["apply", "-f", "a"]);
  assert.equal(code, 0);
  assert.match(stdout, /^created\tAgent\thelper\t\w+\n$/);
  assert.equal((await project.one("agents", "helper")).system, "One.\n\n---\n\nTwo.");
});

Deno.test("how the file was saved, and white space around the prompt, make no difference", async () => {
  await using project = await startProject();
  await project.converge([agent("helper", { system: "One.\n\n---\n\nTwo.\n" })]);
  for (
    const text of [
      HELPER,
      `\ufeff${HELPER.replaceAll("\n", "\r\n")}`,
      HELPER.replaceAll("\n", "\r"),
      `\n${HELPER.replace(/^---/, "--- ").trimEnd()}`,
      HELPER.replace("kind: Agent", `"kind": 'Agent' # ours`),
      HELPER.replace(/kind.*?\n---/s, `{kind: Agent, name: helper, model: ${SONNET}}\n---`),
    ]
  ) {
    await project.write("a/HELPER.MD", text);
    const { code, stderr } = await project.ork(["diff", "-f", "a"]);
    assert.deepEqual([code, stderr], [0, "No changes in 1 resource.\n"], text);
  }
});

Deno.test("a fault in a Markdown agent is reported with its line", async () => {
  await using project = await startProject();
  for (
    const [text, path, problem] of [
      [HELPER.replace("model", "modle"), "a", /x.md:4: modle: unknown field/],
      [HELPER.replace("name", "system: Hi.\nname"), "a", /x.md:3: system: cannot be used/],
      [`---\nkind: Agent\n${FIELDS}\nNever closed.\n`, "a", /x.md:1: .* between two --- lines/],
      [Buffer.from(`\ufeff${HELPER}`, "utf16le"), "a", /x.md is not UTF-8/],
      [HELPER.replace("kind", "knid"), "a", /x.md:2: knid: unknown field. Did you mean "kind"/],
      [HELPER.replace("kind", "Kind"), "a", /x.md:2: Kind: unknown field/],
      [HELPER.replace("Agent", "agent"), "a", /x.md:2: .* with `kind: Agent`/],
      [HELPER.replace("Agent", "Agnet"), "a", /x.md:2: .* with `kind: Agent`/],
      ["Only a prompt.\n", "a/x.md", /x.md:1: an agent in Markdown must start with/],
      ["---\nkind: Vault\n---\n", "a/x.md", /x.md:2: only an Agent can be written in Markdown/],
      [`---\n${FIELDS}---\n`, "a", /no manifests in a\n.*\n.*front matter has `kind: Agent`/],
    ] as const
  ) {
    await project.write("a/x.md", text);
    const { code, stderr } = await project.ork(["diff", "-f", path]);
    assert.equal(code, 2);
    assert.match(stderr, problem);
  }
});

Deno.test("export writes agents as Markdown that plans no change", async () => {
  await using project = await startProject();
  const prompts = ["One.\nTwo.\n", "  Indented.", "CR\r\nLF", HELPER, undefined];
  await project.converge([CI, ...prompts.map((system, n) => agent(`a${n}`, { system }))]);
  for (const flags of [["--markdown"], []]) {
    const directory = `out${flags.length}`;
    const written = await project.ork(["export", "--output-dir", directory, ...flags]);
    assert.deepEqual([written.code, written.stderr], [0, ""]);
    assert.equal(
      (await project.ork(["diff", "-f", directory])).stderr,
      "No changes in 6 resources.\n",
    );
  }
  const text = `---\nkind: Agent\nname: a0\nmodel: ${SONNET}\n---\n\nOne.\nTwo.\n`;
  assert.equal(await project.dir.read("out1/agents/a0.md"), text);
  assert.equal((await project.ork(["export", "agent", "a0", "--markdown"])).stdout, text);
  assert.equal((await project.ork(["export", "--markdown"])).code, 2);
  const flags = ["--markdown", "--output-dir", "out0", "--force"];
  const mixed = await project.ork(["export", "agent", "a0", ...flags]);
  assert.match(mixed.stderr, /agents.a0.yaml declares it already/);
  assert.equal((await project.ork(["diff", "-f", "out0"])).code, 0);
});
