// From `--repo` to mounts. A token never comes from an argument, which other users can see.
import { quote, UsageError } from "../../base/errors.ts";
import { isSameRepository, type Mount } from "../../runs/mod.ts";
import type { Cli } from "../cli.ts";
import type { MountFlags } from "./options.ts";

const GITHUB = "github.com";

export async function repositoryMounts(
  cli: Cli,
  { repo = [], repoTokenFile }: MountFlags,
): Promise<Mount[]> {
  if (repoTokenFile !== undefined && repo.length === 0) {
    throw new UsageError("--repo-token-file needs --repo");
  }
  const repositories = repo.map(parseRepository);
  const others = new Set(repositories.map(({ host }) => host).filter((host) => host !== GITHUB));
  if (others.size > 1) {
    throw new UsageError(`one token file cannot serve both ${[...others].join(" and ")}`);
  }
  const fromFile = repoTokenFile === undefined
    ? undefined
    : await cli.input.secret("--repo-token-file", repoTokenFile);
  const exported = (cli.context.env("GITHUB_TOKEN") ?? cli.context.env("GH_TOKEN"))?.trim();
  const paths = new Set<string>();
  return repositories.map(({ url, host, checkout }, index) => {
    if (repositories.slice(0, index).some((earlier) => isSameRepository(url, earlier.url))) {
      throw new UsageError(`two --repo flags name ${quote(url)}, which can be checked out once`);
    }
    // A token goes only to the host that it is meant for.
    const token = host !== GITHUB ? fromFile : others.size > 0 ? exported : fromFile ?? exported;
    if (!token || /\s/.test(token)) {
      const source = host === GITHUB ? "Set GITHUB_TOKEN or GH_TOKEN, or pass" : "Pass";
      throw new UsageError(`the engine needs one token for ${quote(url)}, even if it is public`, {
        hints: [`${source} --repo-token-file FILE.`],
      });
    }
    cli.messages.conceal(token);
    // Where the engine would put it. The script that saves its changes has to know beforehand.
    const usual = `/workspace/${/([^/]+?)(\.git)?\/*$/.exec(url)?.[1]}`;
    const mountPath = paths.has(usual) ? `${usual}-${index + 1}` : usual;
    paths.add(mountPath);
    return { type: "repository", url, checkout, token, mountPath };
  });
}

function parseRepository(
  text: string,
): { url: string; host: string; checkout: { type: "branch"; name: string } | undefined } {
  const [address = "", ref] = text.trim().split(/#(.*)/s);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "https:" || url.pathname.length < 2 || url.search || ref === "") {
    // The value is not repeated: people put tokens into these addresses.
    throw new UsageError("--repo is not the https:// address of a repository", {
      hints: ["It looks like https://github.com/OWNER/NAME#BRANCH."],
    });
  }
  // A password that holds a slash is parsed as a port and a path.
  if (address.includes("@")) {
    throw new UsageError("--repo takes no user name or token in its address", {
      hints: ["Put the token in a file, and pass --repo-token-file FILE."],
    });
  }
  if (ref !== undefined && /^[\da-f]{7,40}$/i.test(ref)) {
    throw new UsageError(
      "the engine does not check out a commit, and would give the default branch",
      {
        hints: [
          "Name a branch or a tag, or check the commit out here and send it with --dir.",
          `For a branch of that name, write #refs/heads/${ref}.`,
        ],
      },
    );
  }
  const name = ref?.replace(/^refs\/(heads|tags)\//, "");
  const checkout = name === undefined ? undefined : { type: "branch" as const, name };
  return { url: url.href, host: url.host, checkout };
}
