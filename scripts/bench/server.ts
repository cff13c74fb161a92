// The loopback server of the benchmarks. A path starts with `/<rows>/<delay in ms>`.
import { join } from "node:path";
import { systemClock } from "../../lib/system/clock.ts";
import { agentAt, eventAt, sessionOf, TRANSFER_FILE } from "./data.ts";

export function startServer(directory: string): Deno.HttpServer<Deno.NetAddr> {
  const file = async (name: string, type: string): Promise<Response> =>
    new Response((await Deno.open(join(directory, name))).readable, {
      headers: { "content-type": type },
    });

  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen(): void {} }, async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    const [, rows, delay, route = ""] = /^\/(\d+)\/(\d+)(\/.*)/.exec(pathname) ?? [];
    const count = Number(rows);
    if (Number(delay) > 0) await systemClock.sleep(Number(delay));

    if (route === "/v1/agents") {
      const start = Number(searchParams.get("page"));
      const end = Math.min(count, start + 100);
      const data = Array.from({ length: end - start }, (_, offset) => agentAt(start + offset));
      return Response.json({ data, next_page: end < count ? String(end) : null });
    }
    if (route.startsWith("/v1/agents/")) return Response.json(agentAt(1));
    if (route === "/v1/environments") {
      return Response.json({ data: [{ id: "env_1", name: "dev" }] });
    }
    if (route === "/v1/sessions" && request.method === "POST") {
      return Response.json(sessionOf("ses_1"));
    }
    if (route === "/v1/sessions") {
      return Response.json({
        data: Array.from({ length: count }, (_, n) => sessionOf(`ses_${n}`)),
      });
    }
    if (route.endsWith("/stream")) return await file(`${count}.sse`, "text/event-stream");
    if (route.endsWith("/events") && searchParams.get("order") === "asc") {
      const start = Number(searchParams.get("page"));
      const end = Math.min(count, start + Number(searchParams.get("limit")));
      const data = Array.from(
        { length: end - start },
        (_, offset) => eventAt(start + offset, count),
      );
      return Response.json({ data, next_page: end < count ? String(end) : null });
    }
    // Only the events that decide a status, newest first.
    if (route.endsWith("/events")) {
      return Response.json({ data: [count - 1, 1, 0].map((index) => eventAt(index, count)) });
    }
    if (route.startsWith("/v1/sessions/")) return Response.json(sessionOf("ses_1"));
    if (route.endsWith("/content")) return await file(TRANSFER_FILE, "application/octet-stream");
    if (route !== "/v1/files") return new Response(null, { status: 404 });
    let size = 0;
    for await (const chunk of request.body ?? []) size += chunk.length;
    return Response.json({ id: "file_1", size_bytes: size });
  });
}
