import assert from "node:assert/strict";
import { checkDocker } from "../../../lib/local/docker.ts";
import { dockerStub } from "../../support/docker_stub.ts";

Deno.test("checkDocker gives both versions, however Compose words its own", async () => {
  await using docker = dockerStub();
  for (
    const [said, compose] of [
      ["Docker Compose version v2.17.0", "2.17.0"],
      ["Docker Compose version v2.39.1-desktop.1", "2.39.1-desktop.1"],
      ["Docker Compose version 5.0.1", "5.0.1"],
      ["Docker Compose version dev", "unknown"],
    ]
  ) {
    docker.overrides["compose version"] = () => ({ stdout: `${said}\n` });
    assert.deepEqual(await checkDocker(docker.run), { docker: "28.1.1", compose });
  }
});
