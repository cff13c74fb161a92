// Runs the examples of each page of the manual, in the page's order. Every command must succeed.
import assert from "node:assert/strict";
import { FAKE_SERVER } from "../commands/runs/own_tools.ts";
import { addTrigger, workspace } from "../commands/runs/support.ts";
import { tempDir } from "../support/files.ts";
import { ALL_GROUPS, apiError, discovery, serve } from "../support/server.ts";
import { filesIn, find, scriptsIn, shell } from "./support.ts";

const model = "claude-sonnet-4-6";
const SESSION = "ses_4D8N2VQ7KX1M5TRB9CZH";

async function addAgent(engine, name: string, versions = 1) {
  const agent = await engine.api("POST /v1/agents", {
    name,
    model,
    tools: [{ type: "agent_toolset" }],
  });
  for (let version = 1; version < versions; version++) {
    await engine.api(`POST /v1/agents/${agent.id}`, { version, system: `Draft ${version}.` });
  }
}

/**
 * What each page takes for granted: `files`, variables in `env`, shell to run `before` it, and text
 * to `replace` where it stands for something of the reader's own. `prints` is a sample of its output.
 */
const PAGES = {
  "docs/admin.md"(engine) {
    const { url, key } = engine.serveAdmin();
    return {
      files: { "key.txt": key },
      replace: {
        "https://admin.orca.example.com": `${url} --with-admin-key < key.txt`,
        "archive helpdesk": "archive helpdesk --yes",
      },
      prints: /^orca_\w{40}$[^]*"inactive"[^]*"helpdesk"[^]*"operator"/m,
    };
  },
  async "README.md"(engine) {
    await addAgent(engine, "fixer");
    await addAgent(engine, "triage", 4);
    return {
      files: { "cases.csv": "prompt,expect\nSay billing,billing\n", "key.txt": engine.apiKey },
      replace: {
        "https://orca.example.com": `${engine.url} --with-api-key < key.txt`,
        "ork chat starter": "echo Hello | ork chat starter",
      },
      prints: /turn finished: ok[^]*triage@4[^]*You said: What can you do\?[^]*You said: Hello/,
    };
  },
  "docs/apply.md": () => ({
    replace: {
      "ork agent versions": 'ork agent update helper --system "Be brief."\nork agent versions',
      "support            #": "support --replace #",
      "# against the latest": "|| test $? -eq 6",
      "--prune    #": "--prune --yes #",
      "--output-dir agents/": '--output-dir "$(mktemp -d ./XXXX)"',
    },
    prints: /kind: Agent\nname: helper[^]*- Keep answers short\.\n *\+ Be brief\./,
  }),
  "docs/chat.md": async (engine) => ({
    replace: { [SESSION]: await engine.detached("helper Hi"), "ork chat": "echo More | ork chat" },
    prints: /You said: More[^]*^#+ /m,
  }),
  async "docs/code.md"(engine) {
    await addAgent(engine, "fixer");
    engine.behaviour.script = (turn) => turn.write("a.txt", `${turn.blocks[0]}\n`);
    return {
      files: { "app/a.txt": "old\n" },
      before: "cd app",
      replace: { [SESSION]: '"$(ork runs list --limit 1 -o id)"' },
      after: "cat a.txt",
      prints: /^-old\n\+Now update the docs\nNow update the docs\n$/m,
    };
  },
  async "docs/configuration.md"(engine) {
    await engine.api("POST /v1/environments", { name: "sandbox" });
    return {
      files: { "key.txt": engine.apiKey },
      env: { ORCA_REGISTRY_URL: "", ORCA_API_KEY: "" },
      replace: {
        "https://orca.example.com": `${engine.url} --with-api-key < key.txt`,
        "https://ci.example.com": engine.url,
        "gcloud auth print-identity-token": `echo ${engine.accessToken}`,
        "ork context set --environment sandbox":
          "ork context use default; ork context set --environment sandbox",
      },
      prints: /"name": "helper"/,
    };
  },
  "docs/hosted.md": (_, { hostedUrl }) => ({
    files: { "build/scorer.jar": "code", "s3.yaml": "bucket: scores" },
    env: { ORCA_REGISTRY_URL: hostedUrl },
    replace: { "ork kafka-connect patch": "echo y | ork kafka-connect patch" },
    prints: /scorer[^]*ledger/,
  }),
  "docs/mcp.md": () => ({ after: "cat .mcp.json", prints: /"mcp",\s+"serve"/ }),
  async "docs/memory.md"(engine) {
    const { id } = await engine.api("POST /v1/memory_stores", { name: "notes" });
    const memory = { path: "/ops/oncall.md", content: "Page the second line." };
    await engine.api(`POST /v1/memory_stores/${id}/memories`, memory);
    return { prints: /create\t\/ops\/oncall.md[^]*Page the second line\./ };
  },
  async "docs/operating.md"(engine) {
    await engine.detached("careful Hi");
    await engine.detached("helper Hi");
    await addTrigger(engine, "nightly");
    return {
      // The stand-in for curl ends the watch, which is the parent of the hook's shell.
      files: { "bin/curl": '#!/bin/sh\ncat > sent; kill "$WATCH"\n', "bin/jq": "#!/bin/sh\ncat\n" },
      before: 'chmod +x bin/* notify.sh; PATH="$PWD/bin:$PATH"',
      replace: {
        "ork runs watch\n": "",
        "ork runs watch --status waiting | jq -r .runId": "",
        "=./notify.sh": "='WATCH=$PPID ./notify.sh' || test $? -eq 143",
      },
      after: "cat sent",
      prints: /\thelper\tok\t[^]*("agent":"careful","status":"waiting"[^]*){2}/,
    };
  },
  "docs/prompts.md": () => ({
    files: {
      "agents/triage.yaml": `kind: Agent\nname: triage\nmodel: ${model}\n`,
      "evals/triage.yaml": "- { prompt: Say billing, expect: billing }\n",
    },
    before: "ork apply -f agents; echo 'system: Be brief.' >> agents/triage.yaml",
    replace: { "ork chat": "echo More | ork chat" },
    after: "cat summary.md",
    prints:
      /charged twice[^]*More[^]*triage.yaml against triage@1[^]*haiku-4-5\) against[^]*`triage`: passed/,
  }),
  async "docs/runs.md"(engine) {
    await addAgent(engine, "reviewer", 3);
    return {
      before: "git() { echo +new; }",
      replace: { [SESSION]: await engine.detached("helper Hi") },
      prints: /You said: Review this change: \+new[^]*Now the FIXMEs[^]*You said: Hi/,
    };
  },
  async "docs/tools.md"(engine) {
    await engine.ork("agent update careful --name support");
    await engine.detached("support Hi");
    return {
      files: { ".mcp.json": JSON.stringify({ mcpServers: { notes: FAKE_SERVER } }) },
      replace: {
        "tools.yaml --approve '*'":
          `tools.yaml --approve '*' --on 'ok=kill $PPID' || test $? -eq 143`,
      },
      prints: /You said: What is in my notes[^]*name: lookup[^]*name: notes__echo[^]*"status":"ok"/,
    };
  },
  "docs/tutorial.md"(engine) {
    engine.behaviour.script = (turn) => {
      if (turn.system[0].includes("the word no")) return turn.say("no");
      if (!turn.prompt.includes("add.js")) return turn.say("391, A-1042 and Canberra");
      return turn.write("add.js", "const add = (a, b) => a + b;\n");
    };
    const edit = (from, to) =>
      `sed 's/${from}/${to}/' agents/starter.yaml > edited; mv edited agents/starter.yaml\n`;
    const words = ["Answer in a few plain sentences", "Answer only with the word no"];
    return {
      files: { "key.txt": engine.apiKey },
      replace: {
        "https://orca.example.com": `${engine.url} --with-api-key < key.txt`,
        "ork eval starter agents/": `${edit(...words)}ork eval starter agents/`,
        "ork eval --changed": `${edit(...words.toReversed())}ork eval --changed`,
      },
      after: "cat app/add.js",
      prints:
        /^\+const add.*a \+ b[^]*Gate passed[^]*Gate failed[^]*No agent has changed.*\n.*a \+ b/m,
    };
  },
  async "docs/scripting.md"(engine) {
    const session = await engine.detached("helper Hi");
    const { data: [thread] } = await engine.api(`GET /v1/sessions/${session}/threads`);
    return {
      replace: { ses_7HQ2: session, sth_91c4: thread.id },
      after: "cat .claude/skills/ork/SKILL.md",
      prints: /"careful"[^]*"ork agent list"[^]*^name: ork/m,
    };
  },
  async "docs/spend.md"(engine) {
    await engine.ork("run helper Hi");
    return { prints: /^0\.\d+\n$/ };
  },
};

/** Their examples need more than a shell and an engine. */
const RUN_ELSEWHERE = {
  "docs/evals.md": "evals_test.ts",
  "docs/install.md": "tests/system/release",
  "docs/local.md": "local_test.ts",
  "docs/mcp-oauth.md": "mcp_oauth_test.ts",
  "docs/recipes.md": "recipes_test.ts",
};

/** The stand-in has no hosted routes. This takes any request, and remembers only a connection. */
function hostedServer() {
  let connection;
  return serve(({ method, path, json }) => {
    if (path === "/apis") return Response.json(discovery(ALL_GROUPS));
    if (/ledger(\/config)?$/.test(path)) return apiError(404, "no such connector");
    if (method === "POST" && path.endsWith("/connections")) connection = json();
    return Response.json(path.endsWith("/connections/main") ? connection : {});
  });
}

Deno.test("every page that has examples has them run", () => {
  const withExamples = find("*.md", "docs/*.md").filter((page) => scriptsIn(page).length > 0);
  assert.deepEqual(withExamples, Object.keys({ ...PAGES, ...RUN_ELSEWHERE }).sort());
});

for (const [page, prepare] of Object.entries(PAGES)) {
  Deno.test(`the examples of ${page} work`, async () => {
    await using engine = await workspace();
    await using hosted = hostedServer();
    const { files, env, before = "", after = "", replace = {}, prints } = await prepare(engine, {
      hostedUrl: hosted.url,
    });
    let script = scriptsIn(page).join("").replace(
      /# exits (?:with )?(\d) if .*/g,
      "|| test $? -eq $1",
    );
    for (const [text, replacement] of Object.entries<string>(replace)) {
      assert.ok(script.includes(text), `the page no longer has ${text}`);
      script = script.replaceAll(text, () => replacement);
    }
    await using dir = await tempDir({ ...filesIn(page), ...files });
    const stdout = await shell([before, script, after].join("\n"), {
      cwd: dir.path,
      env: {
        ORCA_REGISTRY_URL: engine.url,
        ORCA_API_KEY: engine.apiKey,
        ORCA_CONFIG_DIR: dir.join(".config"),
        ...env,
      },
    });
    assert.match(stdout, prints);
  });
}
