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

Deno.test("the page charts the rates, sets answers side by side, and filters", async () => {
  await using p = await reported();
  const seen = await inChromium(await p.dir.read("reports/r.html"), (page) => {
    const all = (selector, within = page) => [...within.querySelectorAll(selector)];
    const box = (element) => element.getBoundingClientRect();
    const [before, after] = all("section", all("article")[1]).map((side) => all("pre", side)[0]);
    return {
      title: page.title,
      live: all("script, img, a, i, link, [src]").length,
      rates: all(".rate").map((bar) =>
        (box(bar).width / box(bar.previousSibling).width).toFixed(2)
      ),
      answers: [before.textContent, after.textContent],
      isSideBySide: box(before).top === box(after).top && box(before).right < box(after).left,
      filters: all("label").map((label) => {
        label.click();
        const shown = all("h3").filter((heading) => heading.checkVisibility());
        return [label.innerText.trim(), ...shown.map(({ firstChild }) => firstChild.data.trim())];
      }),
    };
  });
  assert.deepEqual(seen, {
    title: "Eval of helper@2",
    live: 0,
    rates: ["0.60", "0.40"],
    answers: ["billing", SHOWN],
    isSideBySide: true,
    filters: [
      ["All (5)", "same", HOSTILE_ID, "mended", "never", "broke"],
      ["Regressions (2)", HOSTILE_ID, "broke"],
      ["Fixed (1)", "mended"],
      ["Not passed (3)", HOSTILE_ID, "never", "broke"],
    ],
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
