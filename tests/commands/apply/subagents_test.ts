import assert from "node:assert/strict";
import { policyOf } from "../../engine/tool_policy.ts";
import { agent, type Project, SONNET, startProject } from "./project.ts";

const TOOLS = ["bash", "delete", "edit", "glob", "grep", "list", "read", "write"];
const file = (fields: string, description = "Reviews code.") =>
  `---\nname: reviewer\ndescription: ${description}\n${fields}\n---\n\nYou review.\n`;

async function applyText(project: Project, text: string, path = "x.md") {
  await project.write(path, text);
  const result = await project.ork(["apply", "-f", path]);
  assert.equal(result.code, 0, result.stderr);
  assert.equal((await project.ork(["diff", "-f", path])).code, 0);
  return { ...result, stored: await project.one("agents", "reviewer", { beta: true }) };
}

/** What the harness would let the agent call, with `?` after a tool that asks first. */
const accessOf = (stored) =>
  TOOLS.flatMap((name) => ({ allow: name, ask: `${name}?` })[policyOf(stored, name)] ?? []).join(
    " ",
  );

Deno.test("the plan shows what each tool, the alias and the other fields became", async () => {
  await using project = await startProject({
    ".claude/agents/x.md": file(
      "tools: Read, Bash(git diff:*), Write, mcp__db__query\ndisallowedTools: Write\n" +
        "model: sonnet\ncolor: blue\nmaxTurns: 5",
    ),
  });
  const { stdout } = await project.ork(["diff", "-f", ".claude/agents"]);
  assert.deepEqual(stdout.match(/(?<= ! ).*/g), [
    "tools: Read -> read, Bash(git diff:*) -> bash (asks first)",
    'left out, as the file disallows them: "Write"',
    'left out, as the engine has no such tools: "mcp__db__query"',
    "these fields have no effect: color and maxTurns",
    "model: sonnet -> claude-sonnet-5, which later applies keep",
  ]);
});

Deno.test("a subagent gets the tools that its file grants, however they are written", async () => {
  await using project = await startProject();
  const usual = "bash edit glob grep read write";
  for (
    const [fields, access] of [
      ["tools: Read, Grep", "grep read"],
      ["tools: Read Grep LS", "grep list read"],
      ["tools: [Read, 'Grep']", "grep read"],
      ["tools:\n  - read\n  - MultiEdit", "edit read"],
      ["tools: Read, Bash(git commit -m: a, Write)", "bash? read"],
      ["tools: Bash(echo $(date), Write), Read", "bash? read"],
      ["tools: Bash (read-only)", "bash?"],
      ["tools: Bash(git:*), Bash", "bash"],
      ["tools: Task, NotebookEdit, mcp__x__Write", ""],
      ["tools: anything but Write", ""],
      ["tools: []\nmodel: opus", ""],
      ["tools:\nmodel: opus", ""],
      ["allowed-tools: Read", "read"],
      ["tools: *", usual],
      ["tools: All tools", usual],
      ["model: inherit", usual],
      ["", usual],
      ["disallowedTools: Write, Edit, NotebookEdit", "bash glob grep read"],
      ["disallowed_tools: [Bash(rm:*)]", "edit glob grep read write"],
      ["disallowedTools: never Bash or Write", "edit glob grep read"],
      ["disallowedTools: '*'", ""],
      ["tools: Read, MultiEdit\ndisallowedTools: Edit", "read"],
      ["permissionMode: plan", "bash? glob grep read"],
      ["tools: Read, Bash\nhooks:\n  PreToolUse:\n    - matcher: Bash", "bash? read"],
      ["tools: Read, Bash\nhooks:\n  PreToolUse:\n    - matcher: .*", "bash? read?"],
    ]
  ) assert.equal(accessOf((await applyText(project, file(fields))).stored), access, fields);

  const { stderr } = await applyText(project, file("color: red"));
  assert.match(
    stderr,
    /warning: .*does not limit its tools, so it gets: Read -> read, .* Bash -> bash/,
  );
});

Deno.test("a description need not be YAML, nor short", async () => {
  await using project = await startProject();
  for (
    const description of [
      'Use it often. Examples:\\n<example>\\nuser: "Look at #12"\\n</example>',
      'Examples: these.\n\n<example>\nuser: "One"\nassistant: "Two"\nuser: "Three"\n</example>',
      '"Senior" reviewer: strict',
    ]
  ) {
    const text = `\ufeff${file("tools: Read", description).replaceAll("\n", "\r\n")}`;
    const { stored } = await applyText(project, text);
    assert.deepEqual([stored.description, accessOf(stored)], [description, "read"]);
    assert.equal(stored.system, "You review.");
  }
  for (const character of ["a", "\u{1f600}"]) {
    const { stored, stderr } = await applyText(
      project,
      file("tools: Read", character.repeat(3000)),
    );
    assert.ok(stored.description.length > 2000 && stored.description.isWellFormed());
    assert.match(stderr, /the description is cut/);
  }
});

Deno.test("an alias keeps the model that the agent has, while it could mean that one", async () => {
  await using project = await startProject();
  await project.converge([agent("reviewer")]);
  for (
    const [fields, id] of [
      ["model: sonnet", SONNET],
      ["model: inherit", SONNET],
      ["model: Opus[1m]\neffort: low", "claude-opus-5-5"],
      ["model: haiku", "claude-haiku-4-5"],
      ["", "claude-haiku-4-5"],
      ["model: sonnet", "claude-sonnet-5"],
      [`model: ${SONNET}\ntools: Read`, SONNET],
    ]
  ) assert.equal((await applyText(project, file(fields))).stored.model.id, id, fields);
});

Deno.test("a typo that would grant a tool is refused, with its line", async () => {
  await using project = await startProject();
  for (
    const [text, problem] of [
      [file("tool: Read"), /x.md:4: tool: unknown field. Did you mean "tools"/],
      [
        file("disalowedTools: Bash", "Examples: a\nuser: b"),
        /x.md:5: disalowedTools: unknown field/,
      ],
      [file("disallowedTools: Wirte"), /x.md:4: disallowedTools: "Wirte" is no tool/],
      [file("disallowedTools: {Bash: true}"), /x.md:4: disallowedTools: must be tool names/],
      [file("disallowed-tools: Bash\ndisallowedTools: Edit"), /x.md:5: .* repeats/],
      [file("tools: Read\nmodel: sonet"), /x.md:5: model: the harness .* has no model/],
    ] as const
  ) {
    await project.write("agents/x.md", text);
    const { code, stderr, writes } = await project.ork(["apply", "-f", "agents"]);
    assert.deepEqual([code, writes], [2, []]);
    assert.match(stderr, problem);
  }
});

Deno.test("a manifest with no tools gains none, unless it is in Claude Code's own folder", async () => {
  await using project = await startProject();
  const text = file(`model: ${SONNET}`);
  assert.deepEqual((await applyText(project, text)).stored.tools, []);
  const { stored } = await applyText(project, text, ".claude/agents/x.md");
  assert.equal(accessOf(stored), "bash edit glob grep read write");
});

Deno.test("in a directory, a subagent file counts, unless it is another agent's prompt", async () => {
  await using project = await startProject({
    "a/helper.json": JSON.stringify(agent("helper", { system_file: "prompt.md" })),
    "a/prompt.md": file("tools: Bash").replace("reviewer", "prompt"),
    "a/page.md": file("").replace("reviewer", "page"),
    "a/command.md": "---\ndescription: A command.\nmodel: opus\n---\nGo.\n",
    "a/marked.md": file("model: opus").replace("reviewer", "marked"),
    "a/agents/bare.md": file("").replace("reviewer", "bare"),
  });
  const { resources } = (await project.ork(["diff", "-f", "a", "--json"])).json();
  assert.deepEqual(resources.map(({ name }) => name), ["helper", "bare", "marked"]);
});
