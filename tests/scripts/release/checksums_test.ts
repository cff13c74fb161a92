import assert from "node:assert/strict";
import { readChecksums } from "../../../scripts/release/checksums.ts";
import { tempDir } from "../../support/files.ts";

const A = "a".repeat(64);
const B = "b".repeat(64);

async function read(text: string) {
  await using dir = await tempDir({ "checksums.txt": text });
  return Object.fromEntries(await readChecksums(dir.join("checksums.txt")));
}

for (
  const [form, text] of Object.entries({
    "as sha256sum writes them": `${A}  one.zip\n${B}  two.zip\n`,
    "in binary mode": `${A} *one.zip\n${B} *two.zip`,
    "as Windows saves them": `\uFEFF${A.toUpperCase()}  one.zip\r\n${B}  two.zip\r\n`,
    "among comments and blank lines": `# ork\n\n${A}\tone.zip \n\n${B} two.zip\n\n`,
  })
) {
  Deno.test(`checksums are read ${form}`, async () => {
    assert.deepEqual(await read(text), { "one.zip": A, "two.zip": B });
  });
}

Deno.test("a line that is not a SHA-256 and a name is refused by its number", async () => {
  for (
    const line of [`${B.slice(1)}  two.zip`, `${B}b  two.zip`, `${"g".repeat(64)}  two.zip`, B]
  ) {
    await assert.rejects(read(`${A}  one.zip\n${line}\n`), /checksums\.txt:2: expected a SHA-256/);
  }
});

Deno.test("a file with two checksums is refused", async () => {
  await assert.rejects(read(`${A}  one.zip\n${B}  one.zip\n`), /:2: "one\.zip" is listed twice/);
});
