// The parts of src/wire that the page uses. The controller sends every field of a struct.

export type Life = "alive" | "dying" | "dead";

export interface Fault {
  kind: string;
  message: string;
  hint: string;
}

export interface Reply {
  id: number;
  results: { result: unknown; error: Fault | null }[];
  error: Fault | null;
}

export interface Status {
  current: string;
  message: string;
  since: number;
}

export interface Addresses {
  private_address: string;
  public_address: string;
}

export interface PortRange {
  from: number;
  to: number;
  protocol: "tcp" | "udp" | "icmp";
}

export interface Model {
  name: string;
  life: Life;
  provider: string;
  notes: string[];
  is_paused: boolean;
}

export interface Machine {
  id: string;
  life: Life;
  agent: Status;
  instance: Status;
  instance_id: string;
  hostname: string;
  addresses: Addresses;
}

export interface Application {
  name: string;
  life: Life;
  charm_id: string;
  charm_name: string;
  subordinate: boolean;
  exposed: boolean;
  exposed_to: string[];
  min_units: number;
  is_protected: boolean;
  config: Record<string, unknown>;
  status: Status;
  version: string;
  batch: number;
  is_paused: boolean;
  is_role: boolean;
}

export interface Unit {
  name: string;
  life: Life;
  machine: string;
  principal: string;
  workload: Status;
  agent: Status;
  ports: PortRange[];
  addresses: Addresses;
  is_leader: boolean;
  is_paused: boolean;
  is_behind: boolean;
}

export interface Side {
  application: string;
  endpoint: { name: string; role: "provider" | "requirer" | "peer"; interface: string };
}

export interface Relation {
  id: number;
  life: Life;
  scope: "global" | "container";
  sides: Side[];
}

export interface TaskRun {
  name: string;
  place: string;
  is_handler: boolean;
  ending: "ok" | "changed" | "failed" | "ignored";
  started: number;
  duration_ms: number;
  output: string;
}

export interface HookRun {
  unit: string;
  hook: string;
  remote: string;
  started: number;
  duration_ms: number;
  code: number;
  output: string;
  causes: string[];
  tasks: TaskRun[];
}

export interface Obstacle {
  entity: string;
  reason: string;
  output: string;
  hint: string;
  depth: number;
}

export interface Setting {
  type: string;
  description: string;
  default_value: unknown;
  value: unknown;
  is_set: boolean;
}

export type ModelEvent =
  | { type: "reset" | "synced" | "progress" }
  | { type: "model"; data: Model | null }
  | { type: "machine"; name: string; data: Machine | null }
  | { type: "application"; name: string; data: Application | null }
  | { type: "unit"; name: string; data: Unit | null }
  | { type: "relation"; name: string; data: Relation | null }
  | { type: "hook"; data: HookRun };

export interface WatchEvent {
  watcher: number;
  event: { items: ModelEvent[] } | null;
  ended: Fault | null;
}

export interface UpdateApplication {
  application: string;
  /** Null resets an option. */
  config?: Record<string, unknown>;
  exposed?: boolean;
  exposed_to?: string[];
}

/** What each method takes, and what it gives. */
export interface Methods {
  "Admin.Login": [{ model: string; secret: string }, unknown];
  "Watcher.Next": [{ watchers: number[]; wait_ms: number }, WatchEvent[]];
  "Client.Watch": [{ kind: "events" }, WatchEvent];
  "Client.Why": [string, Obstacle[]];
  "Client.History": [{ last: number; include: string[] }, HookRun[]];
  "Client.Config": [string, Record<string, Setting>];
  "Client.AddUnits": [{ application: string; count: number }, string[]];
  "Client.RemoveUnit": [{ name: string }, unknown];
  "Client.UpdateApplication": [UpdateApplication, unknown];
  "Client.Resolve": [{ unit: string; retry: boolean }, string[]];
}

export type Call = <Name extends keyof Methods>(
  method: Name,
  item: Methods[Name][0],
) => Promise<Methods[Name][1]>;
