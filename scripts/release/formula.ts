// Prints the Homebrew formula of a release.
import { join } from "node:path";
import { RELEASE } from "../paths.ts";
import { checksumFor, type Checksums, CHECKSUMS_FILE, readChecksums } from "./checksums.ts";
import { archiveName, findPlatform } from "./platforms.ts";
import { parseRepository } from "./repository.ts";
import { runScript } from "./script.ts";
import { parseTag, type Tag } from "./tag.ts";

export interface FormulaSource {
  repository: string;
  checksums: Checksums;
}

function homebrewFormula(tag: Tag, { repository, checksums }: FormulaSource): string {
  const homepage = `https://github.com/${parseRepository(repository)}`;
  function download(platform: string): string {
    const name = archiveName(tag, findPlatform(platform));
    return `url "${homepage}/releases/download/${tag.name}/${name}"
      sha256 "${checksumFor(checksums, name)}"`;
  }

  return `class Ork < Formula
  desc "Command-line client for Orca Agent Engine"
  homepage "${homepage}"
  version "${tag.version}"
  license "Apache-2.0"

  on_macos do
    on_arm do
      ${download("darwin_arm64")}
    end
    on_intel do
      ${download("darwin_amd64")}
    end
  end

  on_linux do
    on_arm do
      ${download("linux_arm64")}
    end
    on_intel do
      ${download("linux_amd64")}
    end
  end

  def install
    bin.install "ork"
    doc.install "THIRD_PARTY_LICENSES"
    generate_completions_from_executable(bin/"ork", "completion")
  end

  test do
    assert_equal "ork version #{version}", shell_output("#{bin}/ork --version").strip
  end
end`;
}

if (import.meta.main) {
  await runScript({
    usage: "deno task formula TAG OWNER/NAME [--checksums FILE]",
    positionals: ["tag", "repository"],
    flags: ["checksums"],
    run: async ({ tag, repository, checksums = join(RELEASE, CHECKSUMS_FILE) }) => [
      homebrewFormula(parseTag(tag), { repository, checksums: await readChecksums(checksums) }),
    ],
  });
}
