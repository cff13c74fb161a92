import assert from "node:assert/strict";
import { project } from "./support.ts";

/** Live in a spreadsheet, in HTML, in XML and in Markdown, if a report let it be. */
export const HOSTILE = '=HYPERLINK("x")\n</pre></failure>]]><script>document.title="ran"</script>' +
  "<img src=x>&amp;\n```\n# heading [link](https://example.com) @team \x1b[31m\x00\u202e";
export const HOSTILE_ID = '+a|`b` <i> "c"';

/** What versions 1 and 2 answer. A case expects `billing`, and `undefined` breaks the run. */
const ANSWERS = {
  same: ["billing", "billing"],
  [HOSTILE_ID]: ["billing", HOSTILE],
  mended: ["sales", "billing"],
  never: ["sales", "sales"],
  broke: ["billing", undefined],
};

/** A project in which an eval of two versions has written `reports/r.*` in all four formats. */
export async function reported() {
  const cases = Object.keys(ANSWERS).map((id) => ({ id, prompt: id, expect: "billing" }));
  const p = await project({ "c.json": JSON.stringify(cases) }, {
    async script(turn) {
      const answer = ANSWERS[turn.prompt][turn.agent.version - 1];
      if (answer === undefined) throw new Error("<b>overloaded</b>");
      if (answer === HOSTILE) await turn.tool("bash", { [HOSTILE_ID]: HOSTILE }, `out ${HOSTILE}`);
      return turn.say(answer);
    },
  });
  await p.revise();
  const flags = ["md", "xml", "csv", "html"].map((kind) => `--report reports/r.${kind}`).join(" ");
  const { code, stdout, stderr } = await p.ork(
    `eval helper@1 helper@2 --cases c.json --fail-on-regression ${flags}`,
  );
  assert.equal(code, 7, stderr);
  return { ...p, stdout, stderr };
}
