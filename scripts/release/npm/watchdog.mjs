// Runs in Deno before ork does. The launcher cannot pass on SIGKILL, and an orphaned ork would go
// on starting and approving runs. On Windows, Node's children end with it anyway.
const launcher = Number(Deno.env.get("ORK_LAUNCHER_PID"));
Deno.env.delete("ORK_LAUNCHER_PID");

if (Deno.build.os !== "windows") {
  Deno.unrefTimer(setInterval(() => Deno.ppid === launcher || Deno.kill(Deno.pid, "SIGKILL"), 200));
}
