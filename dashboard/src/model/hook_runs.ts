import type { HookRun, TaskRun } from "../api/wire";
import { counted } from "./format";
import { withoutOwnEndpoint } from "./names";

export function keyOfRun(run: HookRun): string {
  return `${run.unit} ${run.started} ${run.hook} ${run.remote}`;
}

export function newestFirst(runs: readonly HookRun[]): HookRun[] {
  return [...runs].reverse().sort((left, right) => right.started - left.started);
}

/** Two lists that may overlap, as one. */
export function mergedRuns(older: readonly HookRun[], newer: readonly HookRun[]): HookRun[] {
  const byKey = new Map([...older, ...newer].map((run) => [keyOfRun(run), run]));
  return newestFirst([...byKey.values()]);
}

export function titleOfRun(run: HookRun): string {
  return withoutOwnEndpoint(run.hook);
}

/** In `update-status` a role runs in check mode, so what it reports as changed has drifted. */
export function endingOf(task: TaskRun, run: HookRun): TaskRun["ending"] | "drifted" {
  return task.ending === "changed" && run.hook === "update-status" ? "drifted" : task.ending;
}

/** "7 tasks, 2 changed", or "exit status 1". */
export function outcomeOf(run: HookRun): string {
  if (run.code !== 0) return `exit status ${run.code}`;
  if (run.tasks.length === 0) return "";
  const changed = run.tasks.filter((task) => task.ending === "changed");
  const total = counted(run.tasks.length, "task");
  return changed[0] ? `${total}, ${changed.length} ${endingOf(changed[0], run)}` : total;
}
