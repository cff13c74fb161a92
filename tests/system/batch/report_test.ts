// The HTML and JUnit reports, as Chromium reads them.
import assert from "node:assert/strict";
import { HOSTILE, HOSTILE_ID, reported } from "../../commands/batch/reported.ts";
import { tempDir } from "../../support/files.ts";

const SHOWN = HOSTILE.replace("\x1b", "\\u001b").replace("\0", "\\u0000").replace(
  "\u202e",
  "\\u202e",
);

/**
 * Opens a report in a frame this wide, and gives what `look` makes of its document, and the paths
 * that were asked for. `look` runs in the browser.
 */
async function inChromium(report: string, look: (page) => unknown, { width = 1200 } = {}) {
  const outer = `<link rel="icon" href="data:,"><iframe src="report" width="${width}"></iframe>
    <script>onload = () => document.title =
      encodeURIComponent(JSON.stringify((${look})(frames[0].document)))</script>`;
  const requests: string[] = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { pathname } = new URL(url);
    requests.push(pathname);
    const body = pathname === "/" ? outer : report;
    const type = body.startsWith("<?xml") ? "application/xhtml+xml" : "text/html";
    return new Response(body, { headers: { "content-type": type } });
  });
  await using profile = await tempDir();
  const { stdout, stderr } = await new Deno.Command("chromium", {
    args: [
      "--headless",
      // The sandbox does not start as root, which CI may be.
      "--no-sandbox",
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      `--user-data-dir=${profile.path}`,
      "--dump-dom",
      `http://127.0.0.1:${server.addr.port}/`,
    ],
    signal: AbortSignal.timeout(120_000),
  }).output();
  const [, seen] = /<title>(.*?)<\/title>/.exec(new TextDecoder().decode(stdout)) ??
    assert.fail(new TextDecoder().decode(stderr));
  return { ...JSON.parse(decodeURIComponent(seen)), requests };
}

Deno.test("the page opens on what went wrong, with the transcripts side by side", async () => {
  await using p = await reported();
  const seen = await inChromium(await p.dir.read("reports/r.html"), (page) => {
    const all = (selector, within = page) => [...within.querySelectorAll(selector)];
    const texts = (selector, within) => all(selector, within).map((found) => found.textContent);
    const cases = all(".case");
    const sides = all("section", cases[0]);
    const [before, after] = sides.map((side) => side.getBoundingClientRect());
    const [first, second] = all(".plot circle").map((point) => point.cy.baseVal.value);
    return {
      title: page.title,
      live: all("script, img, a, i, link, [src]").map(({ localName }) => localName),
      cases: cases.map((item) => [...texts("h3", item), item.open]),
      steps: sides.map((side) => texts("ol pre", side)),
      folds: texts(".verdict", cases[0]),
      equalPasses: texts("ol pre", cases.at(-1)),
      isSideBySide: before.top === after.top && before.right < after.left,
      isBetterHigher: first < second,
    };
  });
  assert.deepEqual(seen, {
    title: "Eval of helper@2",
    live: ["script"],
    cases: [[HOSTILE_ID, true], ["broke", true], ["never", true], ["mended", false], [
      "same",
      false,
    ]],
    steps: [["billing"], [`${HOSTILE_ID}: ${SHOWN}`, `out ${SHOWN}`, SHOWN]],
    folds: ["Passed ×7", "Wrong ×7"],
    equalPasses: ["billing"],
    isSideBySide: true,
    isBetterHigher: true,
    requests: ["/", "/report"],
  });
});

Deno.test("the filters and the search narrow the cases together", async () => {
  await using p = await reported();
  const { filters, searches } = await inChromium(await p.dir.read("reports/r.html"), (page) => {
    const all = (selector) => [...page.querySelectorAll(selector)];
    const shown = () =>
      all("h3, #none").filter((found) => found.checkVisibility()).map((found) => found.textContent);
    const search = (text) => {
      const [box] = all("[type=search]");
      box.value = text;
      box.dispatchEvent(new Event("input", { bubbles: true }));
      return shown();
    };
    const searches = ["SALES", "bash <img src=x>", "(.*", ""].map(search);
    const filters = all("label").map((label) => (label.click(), [label.textContent, ...shown()]));
    return { filters, searches: [...searches, search("sales")] };
  });
  const every = [HOSTILE_ID, "broke", "never", "mended", "same"];
  assert.deepEqual(filters, [
    ["All 5", ...every],
    ["Not passed 3", HOSTILE_ID, "broke", "never"],
    ["Regressions 2", HOSTILE_ID, "broke"],
    ["Fixed 1", "mended"],
  ]);
  assert.deepEqual(searches, [["never", "mended"], [HOSTILE_ID], ["No case matches."], every, [
    "mended",
  ]]);
});

Deno.test("markup that escaped into the page could neither run nor fetch", async () => {
  await using p = await reported();
  const live =
    `<script>document.title = "ran"</script><img src="x" onerror="document.title = 'ran'">`;
  const page = (await p.dir.read("reports/r.html")).replace("<main>", `<main>${live}`);
  assert.deepEqual(await inChromium(page, ({ title }) => ({ title })), {
    title: "Eval of helper@2",
    requests: ["/", "/report"],
  });
});

Deno.test("the page fits a phone", async () => {
  await using p = await reported();
  const { overflow } = await inChromium(
    await p.dir.read("reports/r.html"),
    ({ documentElement: root }) => ({ overflow: root.scrollWidth - root.clientWidth }),
    { width: 360 },
  );
  assert.equal(overflow, 0);
});

Deno.test("the JUnit report is well-formed XML that keeps an answer as text", async () => {
  await using p = await reported();
  const { tags, name, text } = await inChromium(await p.dir.read("reports/r.xml"), (page) => {
    const failure = page.querySelector("testsuite:last-child failure");
    return {
      tags: [...new Set([...page.querySelectorAll("*")].map(({ tagName }) => tagName))],
      name: failure.parentNode.getAttribute("name"),
      text: failure.textContent,
    };
  });
  assert.deepEqual(tags, ["testsuites", "testsuite", "testcase", "failure", "error"]);
  assert.deepEqual([name, text.endsWith(SHOWN)], [HOSTILE_ID, true]);
});
