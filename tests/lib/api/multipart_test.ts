import assert from "node:assert/strict";
import * as fc from "fast-check";
import { multipartBody } from "../../../lib/api/multipart.ts";

Deno.test("no file name or content can add a part, a header or a parameter", async () => {
  const hostile = fc.string({
    unit: fc.constantFrom(...'"\\\r\n;= /-aé世', "\r\n\r\n", "Content-Type: x", '"; name="other'),
  });
  await fc.assert(
    fc.asyncProperty(hostile, hostile, async (filename, text) => {
      const content = { size: undefined, open: () => new Blob([text]).stream() };
      const body = multipartBody([
        { name: "file", filename, contentType: "image/png", content },
        { name: "title", text },
      ]);
      const sent = await new Response(ReadableStream.from(body.open())).text();
      const cleaned = [...filename].filter((char) => !'"\\\r\n'.includes(char)).join("");
      assert.deepEqual(sent.split(`--${body.contentType.split("boundary=")[1]}`), [
        "",
        `\r\nContent-Disposition: form-data; name="file"; filename="${cleaned}"\r\n` +
        `Content-Type: image/png\r\n\r\n${text}\r\n`,
        `\r\nContent-Disposition: form-data; name="title"\r\n\r\n${text}\r\n`,
        "--\r\n",
      ]);
    }),
    { seed: 1, numRuns: 200 },
  );
});
