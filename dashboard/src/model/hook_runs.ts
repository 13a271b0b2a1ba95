import type { HookRun, TaskRun } from "../api/wire";
import { counted } from "./format";
import type { Tone } from "./health";
import { withoutOwnEndpoint } from "./names";

type Ending = TaskRun["ending"] | "drifted";

export const toneOfEnding: Record<Ending, Tone | "changed"> = {
  ok: "active",
  changed: "changed",
  drifted: "blocked",
  failed: "error",
  ignored: "unknown",
};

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
export function endingOf(task: TaskRun, run: HookRun): Ending {
  const isCheck = run.hook === "update-status" && !task.is_handler;
  return isCheck && task.ending === "changed" ? "drifted" : task.ending;
}

export function endingOfRun(run: HookRun): Ending {
  if (run.code !== 0) return "failed";
  const changed = run.tasks.find((task) => task.ending === "changed");
  return changed ? endingOf(changed, run) : "ok";
}

/** "7 tasks, 2 changed", or "exit status 1". */
export function outcomeOf(run: HookRun): string {
  if (run.code !== 0) return `exit status ${run.code}`;
  if (run.tasks.length === 0) return "";
  const ending = endingOfRun(run);
  const alike = run.tasks.filter((task) => endingOf(task, run) === ending);
  const total = counted(run.tasks.length, "task");
  return ending === "ok" ? total : `${total}, ${alike.length} ${ending}`;
}
