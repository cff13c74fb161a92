// The least that a batch can do: create, send, stream, and read the tokens, which only the session has
// whole. Takes the counts of cases and of jobs.
const [cases = 0, jobs = 0] = Deno.args.map(Number);
const { ORCA_REGISTRY_URL, ORCA_API_KEY = "", AGENT_ID, ENVIRONMENT_ID } = Deno.env.toObject();
const sessions = `${ORCA_REGISTRY_URL}/v1/sessions`;
const headers = { "x-api-key": ORCA_API_KEY, "content-type": "application/json" };

async function post(url: string, body: object): Promise<{ id: string }> {
  return await (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

let started = 0;
let answered = 0;
await Promise.all(Array.from({ length: jobs }, async () => {
  while (started < cases) {
    const content = [{ type: "text", text: `Route ticket ${++started}` }];
    const { id } = await post(sessions, { agent: AGENT_ID, environment_id: ENVIRONMENT_ID });
    await post(`${sessions}/${id}/events`, { events: [{ type: "user.message", content }] });
    const { body } = await fetch(`${sessions}/${id}/events/stream?from_cursor=0`, { headers });
    let log = "";
    for await (const bytes of body!) {
      log += new TextDecoder().decode(bytes);
      if (log.includes("session.status_idle")) break;
    }
    const { usage } = await (await fetch(`${sessions}/${id}`, { headers })).json();
    if (log.includes("billing") && usage) answered++;
  }
}));
await Deno.stdout.write(new TextEncoder().encode(`${answered} answered\n`));
