// The whole process of a quick command: `agent list` of ten rows.
import { join } from "node:path";
import { packForNpm } from "../release/npm_package.ts";
import { against, bareDeno, ending, ork, type Result, type Setting, time } from "./contenders.ts";
import { race } from "./measure.ts";

const ROUNDS = 101;
const LIST = ["agent", "list"];
const listed = ending(/agent-9/);

export async function startup({ origin, directory }: Setting): Promise<Result[]> {
  const url = `${origin}/10/0`;
  const listing = `JSON.stringify(await (await fetch("${url}/v1/agents")).json(), null, 2)`;
  const config = { version: 1, contexts: { default: { registry_url: url, api_key: "key" } } };
  await Deno.writeTextFile(join(directory, "config.json"), JSON.stringify(config), { mode: 0o600 });
  const ours = ork(url, LIST, listed);
  const unset = { ORCA_REGISTRY_URL: "", ORCA_API_KEY: "", ORCA_CONTEXT: "" };
  const env = { HOME: directory, NO_PROXY: "127.0.0.1", DO_NOT_TRACK: "1" };
  const kubectl = ["kubectl", "--kubeconfig=/dev/null", `--server=${origin}`];
  const measured = await race({
    ours,
    saved: { ...ours, env: { ...ours.env, ...unset, ORCA_CONFIG_DIR: directory } },
    bare: await bareDeno(directory, listing, listed),
    kubectl: { argv: [...kubectl, "get", "--raw", "/10/0/v1/agents"], env, check: listed },
    gh: {
      argv: ["gh", "--version"],
      env: { ...env, GH_NO_UPDATE_NOTIFIER: "1", GH_TELEMETRY: "0" },
      check: ending(/gh version/),
    },
  }, { rounds: ROUNDS });
  const [saved, met] = against(measured.saved, ["bare Deno", measured.bare], { atMost: 1.7 });
  return [
    against(measured.ours, ["bare Deno", measured.bare], { atMost: 1.7 }),
    [`with a saved context, ${saved}`, met],
    against(measured.ours, ["kubectl get --raw", measured.kubectl], { atMost: 1 }),
    against(measured.ours, ["gh --version", measured.gh], { atMost: 1 }),
  ];
}

/** What the npm package's launcher adds. It cannot add less than Node takes to start. */
export async function npmStartup({ origin, directory }: Setting): Promise<Result[]> {
  const prefix = join(directory, "npm");
  const { success, stderr } = await new Deno.Command("npm", {
    args: [
      "install",
      "--global",
      "--ignore-scripts",
      `--prefix=${prefix}`,
      await packForNpm(directory),
    ],
  }).output();
  if (!success) throw new Error(`npm install failed: ${new TextDecoder().decode(stderr)}`);
  const ours = ork(`${origin}/10/0`, LIST, listed);
  // With this set, Node loads every certificate before it runs anything.
  const env = { ...ours.env, NODE_EXTRA_CA_CERTS: "" };
  const { direct, launched, node } = await race({
    direct: ours,
    launched: { ...ours, argv: [join(prefix, "bin/ork"), ...LIST], env },
    node: { argv: ["node", "--print", "6 * 7"], env, check: ending(/42/) },
  }, { rounds: ROUNDS });
  const ratio = (launched.ms - direct.ms) / node.ms;
  return [[
    `through npm ${time(launched)}, directly ${time(direct)}, bare Node ${time(node)}: ` +
    `it adds ${ratio.toFixed(2)} times Node's time (at most 1.50)`,
    ratio <= 1.5,
  ]];
}
