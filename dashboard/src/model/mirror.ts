import type { Application, HookRun, Machine, Model, ModelEvent, Relation, Unit } from "../api/wire";
import { newestFirst } from "./hook_runs";
import { applicationOf, naturalOrder } from "./names";

export const mostHooksKept = 2000;

/** The model at one moment. Its maps are in natural order. */
export interface Snapshot {
  model: Model;
  machines: ReadonlyMap<string, Machine>;
  applications: ReadonlyMap<string, Application>;
  units: ReadonlyMap<string, Unit>;
  relations: readonly Relation[];
  /** The newest first. */
  hooks: readonly HookRun[];
  unitsOf: (application: string) => readonly Unit[];
  unitsOn: (machine: string) => readonly Unit[];
}

class Records {
  model: Model | null = null;
  readonly machine = new Map<string, Machine>();
  readonly application = new Map<string, Application>();
  readonly unit = new Map<string, Unit>();
  readonly relation = new Map<string, Relation>();
  readonly hooks: HookRun[] = [];
}

/** Reduces the stream of events to snapshots. */
export class Mirror {
  private shown = new Records();
  /** From `reset` to `synced` this is another than `shown`, so half a state is never seen. */
  private written = this.shown;
  private latest: Snapshot | null = null;

  apply(event: ModelEvent): void {
    const records = this.written;
    switch (event.type) {
      case "reset":
        this.written = new Records();
        return;
      case "synced":
        this.shown = records;
        break;
      case "model":
        records.model = event.data ?? records.model;
        break;
      case "machine":
      case "application":
      case "unit":
      case "relation": {
        const table: Map<string, unknown> = records[event.type];
        if (event.data === null) table.delete(event.name);
        else table.set(event.name, event.data);
        break;
      }
      case "hook":
        records.hooks.push(event.data);
        if (records.hooks.length > mostHooksKept) records.hooks.shift();
        break;
      default:
        return;
    }
    if (records === this.shown) this.latest = null;
  }

  /** The same object until something changes. Null until the first state is complete. */
  snapshot(): Snapshot | null {
    this.latest ??= snapshotOf(this.shown);
    return this.latest;
  }
}

function snapshotOf(records: Records): Snapshot | null {
  if (records.model === null) return null;
  const units = inOrder(records.unit);
  return {
    model: records.model,
    machines: inOrder(records.machine),
    applications: inOrder(records.application),
    units,
    relations: [...inOrder(records.relation).values()],
    hooks: newestFirst(records.hooks),
    unitsOf: indexOf(units, (unit) => applicationOf(unit.name)),
    unitsOn: indexOf(units, (unit) => unit.machine),
  };
}

function inOrder<Entity>(table: Map<string, Entity>): Map<string, Entity> {
  return new Map([...table].sort(([left], [right]) => naturalOrder(left, right)));
}

function indexOf(units: Map<string, Unit>, keyOf: (unit: Unit) => string) {
  const groups = new Map<string, Unit[]>();
  for (const unit of units.values()) {
    const group = groups.get(keyOf(unit));
    if (group) group.push(unit);
    else groups.set(keyOf(unit), [unit]);
  }
  return (key: string) => groups.get(key) ?? [];
}
