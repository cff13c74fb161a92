import assert from "node:assert/strict";
import { ork } from "../support/cli.ts";
import { exchange, refuses, sends, words } from "../support/command_lines.ts";
import { discovery, expectRequests } from "../support/server.ts";

const provider = { name: "east", type: "anthropic", api_key_configured: false, added_later: 1 };
const PROVIDERS = "/apis/cloud.sn.io/v1/agents/providers";
const PROVIDER_HEADER = "NAME\tTYPE\tAPI VERSION\tBETA VERSION\tAPI KEY ENV\tAPI KEY CONFIGURED\n";
const PROVIDER_TABLE = `${PROVIDER_HEADER}east\tanthropic\t\t\t\tfalse\n`;

for (
  const [line, path, reply, text] of [
    [
      "api-versions",
      "/api",
      { versions: ["v1", "v2"], preferred_version: "v1", added_later: 1 },
      "Preferred Version: v1\nVersions: v1, v2\n",
    ],
    ["healthz", "/healthz", { status: "ok", service: "r", up: 3 }, "Status: ok\nService: r\n"],
    ["readyz", "/readyz", { status: "no" }, "Status: no\nService: \n"],
    ["api-groups", "/apis", discovery(["g"]), "NAME\tPREFERRED VERSION\ng\tg/v1\n"],
    ["api-groups -o text", "/apis", { groups: null }, "The server has no API groups.\n"],
    [
      "api-resources",
      "/apis/cloud.sn.io/v1/",
      { resources: [{ name: "sinks", kind: "Sink" }] },
      "NAME\tKIND\tNAMESPACED\nsinks\tSink\tfalse\n",
    ],
    ["agent provider list", PROVIDERS, [provider], PROVIDER_TABLE],
    ["agent providers list", PROVIDERS, [], PROVIDER_HEADER],
    ["agent providers get east", `${PROVIDERS}/east`, provider, PROVIDER_TABLE],
  ] as const
) {
  Deno.test(`${line} gives a pipe text, and --json the whole reply`, async () => {
    await using server = expectRequests([[`GET ${path}`, reply], [`GET ${path}`, reply]]);
    assert.equal((await ork(words(line), { server })).stdout, text);
    assert.deepEqual((await ork(words(`${line} --json`), { server })).json(), reply);
  });
}

sends("healthz", [
  exchange("GET /healthz", { headers: { "x-api-key": null, authorization: null } }),
], {
  env: { ORCA_ACCESS_TOKEN: "token" },
});

const resources = (name: string) => ({ reply: { json: { resources: [{ name, kind: "K" }] } } });
sends("api-resources", [
  exchange("GET /apis/a/v1", resources("one")),
  exchange("GET /apis/b/v1", resources("two")),
], {
  groups: ["a", "b"],
  stdout_has: ["NAME\tKIND\tNAMESPACED\tGROUP\none\tK\tfalse\ta\ntwo\tK\tfalse\tb\n"],
});
sends("api-resources --group cloud.sn.io", [], {
  groups: ["a"],
  exit: 1,
  stderr_has: ["cloud.sn.io is not available"],
});
refuses("api-resources --group ' '", "--group");
