// A loopback server that writes bytes as given, for faults that `Deno.serve` will not produce.

/** Gets the connection once a request's head has arrived. It is closed when this returns. */
export type RawHandler = (
  connection: { write(text: string): Promise<void>; closed: Promise<void> },
  attempt: number,
) => void | Promise<void>;

export function serveRaw(handler: RawHandler) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const open = new Set<Deno.Conn>();
  const heads: string[] = [];

  async function answer(connection: Deno.Conn) {
    open.add(connection);
    const buffer = new Uint8Array(65536);
    const length = await connection.read(buffer);
    if (length === null) return;
    heads.push(new TextDecoder().decode(buffer.subarray(0, length)));
    const closed = (async () => {
      while (await connection.read(buffer) !== null);
    })().catch(() => {});
    const writer = connection.writable.getWriter();
    const write = (text: string) => writer.write(new TextEncoder().encode(text));
    await handler({ write, closed }, heads.length);
  }

  const close = (connection: Deno.Conn) => {
    try {
      if (open.delete(connection)) connection.close();
    } catch {
      // A failed write has closed it already.
    }
  };
  const serving = (async () => {
    for await (const connection of listener) {
      answer(connection).catch(() => {}).finally(() => close(connection));
    }
  })();

  return {
    url: `http://127.0.0.1:${listener.addr.port}`,
    heads,
    async [Symbol.asyncDispose]() {
      listener.close();
      open.forEach(close);
      await serving;
    },
  };
}

/** A reply that promises `length` bytes, by default those that it has. */
export function httpReply(body: string, { length = body.length, type = "application/json" } = {}) {
  return `HTTP/1.1 200 OK\r\ncontent-type: ${type}\r\ncontent-length: ${length}\r\n` +
    `connection: close\r\n\r\n${body}`;
}
