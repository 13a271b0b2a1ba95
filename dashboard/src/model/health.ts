// One word and one tone for the several statuses that a thing has.

import type { Application, Machine, Status, Unit } from "../api/wire";

const worstFirst = [
  "error",
  "lost",
  "blocked",
  "maintenance",
  "waiting",
  "removing",
  "active",
  "unknown",
] as const;

/** Each has a colour and a shape. */
export type Tone = (typeof worstFirst)[number];

export interface Health {
  tone: Tone;
  word: string;
  message: string;
}

function plain(tone: Tone, message = ""): Health {
  return { tone, word: tone, message };
}

function asReported({ current, message }: Status): Health {
  return { tone: worstFirst.find((tone) => tone === current) ?? "unknown", word: current, message };
}

export function unitHealth({ agent, workload, life }: Unit): Health {
  if (agent.current === "lost") return plain("lost", agent.message);
  if (life !== "alive" && workload.current !== "error") return plain("removing", workload.message);
  return asReported(workload);
}

/** A leader may call its application active, which must not hide a unit that has failed. */
export function applicationHealth(application: Application, units: readonly Unit[]): Health {
  const healths = units.map(unitHealth);
  const failed =
    healths.find(({ tone }) => tone === "error") ?? healths.find(({ tone }) => tone === "lost");
  if (failed) return failed;
  if (application.life !== "alive") return plain("removing");
  return asReported(application.status);
}

export function machineHealth({ agent, instance, life }: Machine): Health {
  if (instance.current === "provisioning error") return plain("error", instance.message);
  if (life !== "alive") return plain("removing");
  if (instance.current === "ended") return { ...asReported(instance), tone: "lost" };
  if (agent.current === "down") return { ...asReported(agent), tone: "lost" };
  if (agent.current === "started") return { ...asReported(agent), tone: "active" };
  return { tone: "waiting", word: agent.current, message: instance.message };
}

/** How many units have each tone, the worst first. */
export function tally(units: Iterable<Unit>): { tone: Tone; count: number }[] {
  const counts = new Map<Tone, number>();
  for (const unit of units) {
    const { tone } = unitHealth(unit);
    counts.set(tone, (counts.get(tone) ?? 0) + 1);
  }
  return worstFirst
    .map((tone) => ({ tone, count: counts.get(tone) ?? 0 }))
    .filter(({ count }) => count > 0);
}

export function isRunning({ agent }: Unit): boolean {
  return agent.current === "executing" && agent.message !== "";
}
