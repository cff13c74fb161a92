import { exchange, post, refusal, refuses, sends } from "../../support/command_lines.ts";

function creates(flags: string, config: object, files = {}) {
  sends(`agent environments create --name n ${flags}`, [
    post("/v1/environments", { name: "n", config }),
  ], { files });
}

function updates(flags: string, config: object | null, more = {}) {
  sends(`agent environments update env_1 ${flags}`, [
    post("/v1/environments/env_1", { config }),
  ], more);
}

const open = { type: "cloud", networking: { type: "unrestricted" } };

creates("--config-type self_hosted", { type: "self_hosted" });
creates("--config-type '' --networking-type ''", {});
creates("--config-json ''", open);
creates("--config a.b=007 --config n=5 --config z=null", { ...open, "a.b": "007", n: 5, z: null });
creates(`--config 'packages=[" jq ",""]'`, {
  ...open,
  packages: { type: "packages", apt: ["jq"] },
});
creates(
  `--config-json {"networking":{"allowed_hosts":["a"]},"packages":{"apt":["x"],"go":["y"],"npm":["z"]}} ` +
    "--networking-type limited --package-apt '' --package-go w",
  {
    networking: { type: "limited", allowed_hosts: ["a"] },
    packages: { type: "packages", go: ["w"], npm: ["z"] },
  },
);
creates("-f own.yaml", { type: "self_hosted" }, { "own.yaml": "config: {type: self_hosted}" });
creates(
  "-f cloud.yaml --package-gem rake",
  { type: "cloud", packages: { type: "packages", gem: ["rake"] } },
  { "cloud.yaml": "config: {type: cloud}" },
);

// Adding a package must not open up a limited network.
updates("--package-pip polars", { packages: { type: "packages", pip: ["polars"] } });
updates("--networking-type limited", { type: "cloud", networking: { type: "limited" } });
updates("--clear packages", { packages: { type: "packages" } });
updates("--clear config", null);
updates("--package-pip ''", {}, { stderr_has: ["--clear packages"] });

refuses(`agent environments update box --config packages={"brew":[]}`, '"brew"');
refuses(`agent environments update box --config packages={"pip":"x"}`, "config.packages.pip");
refuses(`agent environments update box --config packages={"type":"x"}`, "config.packages.type");
refuses("agent environments update box --config packages=jq", "must be an object");
refuses("agent environments update box --clear packages --package-go x", "--clear packages");

sends("agent environments create --name n --scope account", [
  exchange("POST /v1/environments", refusal(400)),
], { exit: 1, stderr_has: ["--config-type self_hosted"] });
