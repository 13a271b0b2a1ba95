// Events as the controller sends them, with only what a test cares for spelled out.

import type {
  Application,
  HookRun,
  Machine,
  ModelEvent,
  Side,
  Status,
  Unit,
} from "../../../dashboard/src/api/wire";

const addresses = { private_address: "192.0.2.1", public_address: "" };

export function status(current: string, message = ""): Status {
  return { current, message, since: 0 };
}

/** A whole state, as a stream begins with. */
export function prefix(...events: ModelEvent[]): ModelEvent[] {
  const data = { name: "shop", provider: "plain", notes: [], is_paused: false };
  const model = { type: "model", data: { ...data, life: "alive" } } satisfies ModelEvent;
  return [{ type: "reset" }, model, ...events, { type: "synced" }];
}

export function machine(id: string) {
  const data: Machine = {
    id,
    life: "alive",
    agent: status("started"),
    instance: status("running"),
    instance_id: `instance-${id}`,
    hostname: `host-${id}`,
    addresses,
  };
  return { type: "machine", name: id, data } as const;
}

export function application(name: string, fields: Partial<Application> = {}) {
  const data: Application = {
    name,
    life: "alive",
    charm_id: name,
    charm_name: name,
    subordinate: false,
    exposed: false,
    exposed_to: [],
    min_units: 0,
    is_protected: false,
    config: {},
    status: status("active"),
    version: "",
    batch: 0,
    is_paused: false,
    is_role: false,
    ...fields,
  };
  return { type: "application", name, data } as const;
}

export function unit(name: string, fields: Partial<Unit> = {}) {
  const data: Unit = {
    name,
    life: "alive",
    machine: "0",
    principal: "",
    workload: status("active"),
    agent: status("idle"),
    ports: [],
    addresses,
    is_leader: false,
    is_paused: false,
    is_behind: false,
    ...fields,
  };
  return { type: "unit", name, data } as const;
}

/** The requirer and the provider, or one peer, each as "application:endpoint". */
export function relation(id: number, ...labels: string[]): ModelEvent {
  const sides = labels.map((label, index): Side => {
    const [application = "", name = ""] = label.split(":");
    const role = labels.length === 1 ? "peer" : index === 0 ? "requirer" : "provider";
    return { application, endpoint: { name, role, interface: "http" } };
  });
  return {
    type: "relation",
    name: String(id),
    data: { id, life: "alive", scope: "global", sides },
  };
}

export function hook(unit: string, started: number, fields: Partial<HookRun> = {}) {
  const data: HookRun = {
    unit,
    hook: "config-changed",
    remote: "",
    started,
    duration_ms: 100,
    code: 0,
    output: "",
    causes: [],
    tasks: [],
    ...fields,
  };
  return { type: "hook", data } as const;
}
