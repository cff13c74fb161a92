import assert from "node:assert/strict";
import { jsonIn } from "../../../lib/runs/mod.ts";

const fence = (text: string) => `\`\`\`json\n${text}\n\`\`\`\n`;
const DRAFT = `Draft:\n${fence('{"pass": true}')}`;

Deno.test("an answer's JSON is its final one, and never a draft that it amends", () => {
  for (
    const [answer, expected] of [
      [`${DRAFT}Done. The pass rule is met, see [1].`, { pass: true }],
      [`${DRAFT}To check it:\n\`\`\`sh\njq . out\n\`\`\``, { pass: true }],
      [`${DRAFT}${fence('{"pass": false}')}`, { pass: false }],
      [`${DRAFT}On reflection:\n{"why": {"a": 1},\n "pass": false}`, {
        why: { a: 1 },
        pass: false,
      }],
      [`${DRAFT}Final: \`{"pass": false}\`.`, { pass: false }],
      [`${DRAFT}Final: {"pass": false}, sorry.`, undefined],
      [`${DRAFT}No, **pass** should be false.`, undefined],
      [`${DRAFT}${fence('{"pass": fal')}`, undefined],
      [`${DRAFT}${fence("{pass: false}")}`, undefined],
      [`${fence("[1]")}Rather [2, [3]]`, [2, [3]]],
      [`${fence("5")}Final answer: 6`, 6],
      ['It is {"pass": true}', undefined],
    ]
  ) assert.deepEqual(jsonIn(answer), expected, answer);
});
