// All that code outside lib/runs may import. `Runs` is the way in, and `Run` the handle of one run.
// Everything here loads with it, so a slow import belongs inside the function that needs it.
export { Runs } from "./runs.ts";
export { type Cancellation, cancelRuns, isStopping, mayBeWorking } from "./cancel.ts";
export { type FollowOptions, type Run, UnconfirmedError } from "./run.ts";
export { isOver, type RunHistory, type RunInfo, type RunResult, shownStatusOf } from "./result.ts";
export {
  checkMetadata,
  DRAFT_KEY,
  draftOf,
  IgnoredSettingError,
  type RunSettings,
  type TurnSettings,
} from "./settings.ts";
export type { RunPlan } from "./plan.ts";
export { IDEMPOTENCY_WINDOW_MS, type StartOptions } from "./start.ts";
export { checkedPrompt, type Message } from "./message.ts";
export { type Goals, isCorrection, RUBRIC_LIMITS } from "./goals.ts";
export { type Exchange, Exchanges, exchangesOf, type MadeCall } from "./exchanges.ts";
export { jsonIn } from "./json_answer.ts";
export { MODEL_CHANGED_KEY } from "./attach.ts";
export { titleFrom } from "./title.ts";
export { findByKey } from "./keys.ts";
export { fetchAgent, fetchRunAgent, type RunAgent } from "./agents.ts";
export {
  costliestRuns,
  hasStatusIn,
  listRuns,
  runsAmong,
  selectRuns,
  type SessionPage,
  sessionPages,
  type SessionSource,
  STATUS_FILTERS,
  type StatusFilter,
} from "./list.ts";
export { StatusCache } from "./status_cache.ts";
export { planPruning, prune, type PruneOptions, type Pruning } from "./prune.ts";
export { firingOf, lastRunOf, triggerSessions } from "./triggers.ts";
export {
  callRecord,
  type EventRecord,
  listingOf,
  recordOf,
  type RunListing,
  type RunRecord,
  runRecord,
  type RunSummary,
  summaryOf,
  turnStatusOf,
} from "./records.ts";

export { delegationOf } from "./log/delegations.ts";
export type { RunEvent, Thread } from "./log/events.ts";
export { fetchSession, hasEnded, hasStarted, type RunSession } from "./log/session.ts";
export type { FinalStatus } from "./log/state.ts";

export { type Answers, checkAnswers, fits } from "./tools/answer.ts";
export { answerByRule } from "./tools/answering.ts";
export {
  type Answer,
  type Answerer,
  BUILT_IN_TOOLS,
  DELEGATION_TOOL,
  type Hold,
  isRefusal,
  needsApproval,
  policyFor,
  policyIn,
  type ToolCall,
  type ToolResult,
  withoutPrefix,
} from "./tools/calls.ts";
export { commandHandler, type ToolCommand, unnamedTokenVariables } from "./tools/command.ts";
export { customTool, losesInput, TOOL_LIMITS } from "./tools/declaration.ts";
export { type Handler, handlerFor, type Handlers, MAYBE_DONE } from "./tools/handlers.ts";
export { denialsOf, isDenied, mustRefuse, ToolPattern, toolPatterns } from "./tools/rules.ts";
export { readToolsFile } from "./tools/tools_file.ts";

export type { CopyChange } from "./files/changes.ts";
export type { SavedOutputs } from "./files/download.ts";
export {
  checkDistinct,
  checkSizes,
  fileMount,
  isSameRepository,
  MAX_FILE_BYTES,
  type Mount,
  MOUNT_LIMITS,
  OUTPUTS_DIRECTORY,
  type PlacedFolder,
  UPLOADS_DIRECTORY,
} from "./files/mounts.ts";
export type { ChangedCopy, RunOutputs } from "./files/outputs.ts";
export { WORK_FOLDER } from "./files/working_copy.ts";
export type { Recipient } from "./files/recipient.ts";
export type { SettleOptions } from "./files/settle.ts";
export { spareUpload, Uploads } from "./files/uploads.ts";

export type { Hook, Hooks } from "./watch/hooks.ts";
export {
  changeOf,
  RECENT_MS,
  type RunChange,
  WATCH_STATUSES,
  type WatchedRun,
} from "./watch/watched.ts";
export type { RunWatcher } from "./watch/watcher.ts";
export type { RunWorker, WorkerOptions } from "./watch/worker.ts";

/** The watcher, the worker and hooks, which only `runs watch` needs. */
export function loadWatch(): Promise<typeof import("./watch/mod.ts")> {
  return import("./watch/mod.ts");
}

export { type Budget, describeBudget, hasBudget } from "./cost/budget.ts";
export { addCosts, formatCost, type PricedModel, PriceList } from "./cost/prices.ts";
export { loadPrices, type Spend } from "./cost/spend.ts";
export { addUsage, NO_USAGE, totalTokens, type Usage, usageOf } from "./cost/usage.ts";
