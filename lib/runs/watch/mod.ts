// What `loadWatch` loads.
export { Hooks } from "./hooks.ts";
export { RunWatcher } from "./watcher.ts";
export { RunWorker } from "./worker.ts";
export { checkWorker } from "./worker_checks.ts";
