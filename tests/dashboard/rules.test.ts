// The page's plain functions, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { HookRun, ModelEvent, Setting, TaskRun } from "../../dashboard/src/api/wire";
import { layOut, nodeSize } from "../../dashboard/src/graph/layout";
import { filtered } from "../../dashboard/src/model/format";
import { applicationHealth, tally, unitHealth } from "../../dashboard/src/model/health";
import { mergedRuns, outcomeOf } from "../../dashboard/src/model/hook_runs";
import { Mirror, type Snapshot, mostHooksKept } from "../../dashboard/src/model/mirror";
import { textOf, valueOf } from "../../dashboard/src/model/options";
import { application, hook, prefix, status, unit } from "./support/samples";

function after(mirror: Mirror, events: ModelEvent[]): Snapshot {
  for (const event of events) mirror.apply(event);
  return mirror.snapshot() ?? assert.fail("there is no snapshot");
}

/** Whole numbers below a limit, the same in each run. */
function seededRandom(): (limit: number) => number {
  let state = 1;
  return (limit) => (state = (state * 48271) % 2147483647) % limit;
}

test("nothing is shown of a state until it is complete", () => {
  const mirror = new Mirror();
  for (const event of prefix(unit("web/0")).slice(0, -1)) mirror.apply(event);
  assert.equal(mirror.snapshot(), null);

  const first = after(mirror, [{ type: "synced" }, hook("web/0", 1)]);
  const cutShort = prefix(unit("web/1")).slice(0, -1);
  assert.equal(after(mirror, cutShort), first);

  const second = after(mirror, prefix(unit("web/2")));
  assert.deepEqual([...second.units.keys()], ["web/2"]);
  assert.deepEqual(second.hooks, []);
  assert.deepEqual([...first.units.keys()], ["web/0"]);
});

test("changes give what a fresh state gives, in natural order", () => {
  const random = seededRandom();
  const mirror = new Mirror();
  const truth: (ReturnType<typeof unit> | undefined)[] = [];
  after(mirror, prefix());
  for (let step = 0; step < 500; step++) {
    const number = random(25);
    const name = `web/${number}`;
    truth[number] = random(3) === 0 ? undefined : unit(name, { machine: String(random(3)) });
    const present = truth.filter((event) => event !== undefined);
    const change = truth[number] ?? { type: "unit", name, data: null };
    const snapshot = after(mirror, random(20) === 0 ? prefix(...present) : [change]);

    const units = present.map(({ data }) => data);
    assert.deepEqual(snapshot.unitsOf("web"), units);
    assert.deepEqual(
      snapshot.unitsOn("1"),
      units.filter(({ machine }) => machine === "1"),
    );
  }
});

test("events that the page does not know change nothing", () => {
  const mirror = new Mirror();
  const before = after(mirror, prefix());
  const storage = { type: "storage", name: "data/0", data: {} } as unknown as ModelEvent;
  assert.equal(after(mirror, [{ type: "progress" }, storage]), before);
});

test("the timeline keeps the newest hooks, each once", () => {
  const runs = Array.from({ length: mostHooksKept + 10 }, (_, time) => hook("web/0", time));
  const { hooks } = after(new Mirror(), prefix(...runs));
  assert.deepEqual(
    hooks,
    runs
      .slice(10)
      .map(({ data }) => data)
      .reverse(),
  );
  assert.deepEqual(mergedRuns(hooks.slice(2, 6), hooks.slice(0, 4)), hooks.slice(0, 6));
});

test("what a check finds has drifted, and what a run alters has changed", () => {
  const task = (ending: TaskRun["ending"], is_handler = false) =>
    ({ ending, is_handler }) as TaskRun;
  const tasks = [task("ok"), task("changed"), task("changed", true)];
  const outcome = (fields: Partial<HookRun>) => outcomeOf(hook("web/0", 0, fields).data);
  assert.equal(outcome({ tasks }), "3 tasks, 2 changed");
  assert.equal(outcome({ tasks, hook: "update-status" }), "3 tasks, 1 drifted");
  assert.equal(outcome({ tasks: [task("ignored")] }), "1 task");
  assert.equal(outcome({ tasks, code: 2 }), "exit status 2");
});

test("a failed or lost unit shows through its application's own status", () => {
  const web = application("web").data;
  const blocked = unit("web/0", { workload: status("blocked") }).data;
  const lost = unit("web/1", { agent: status("lost") }).data;
  const failed = unit("web/2", { workload: status("error"), life: "dying" }).data;
  assert.equal(applicationHealth(web, [blocked]).tone, "active");
  assert.equal(applicationHealth(web, [blocked, lost]).tone, "lost");
  assert.equal(applicationHealth(web, [blocked, lost, failed]).tone, "error");
  assert.equal(unitHealth({ ...blocked, life: "dying" }).tone, "removing");
  assert.deepEqual(tally([blocked, failed, blocked]), [
    { tone: "error", count: 1 },
    { tone: "blocked", count: 2 },
  ]);
});

test("a filter needs all its words, and takes a unit's or a machine's number whole", () => {
  const rows = ["web/1 machine:10 Active", "web/10, logs/1 machine:1 error"];
  const found = (filter: string) =>
    filtered(rows, filter, (row) => row).map((row) => rows.indexOf(row));
  assert.deepEqual(["", "WEB", "web act", "web/1", "web/10", "machine:1"].map(found), [
    [0, 1],
    [0, 1],
    [0],
    [0],
    [1],
    [1],
  ]);
});

test("an option's text gives its value back", () => {
  const of = (type: string) => ({ type }) as Setting;
  const values = { string: ' two\n"lines" ', list: [1, "a"], map: { a: [true] }, any: "8" };
  for (const [type, value] of Object.entries(values)) {
    const back = valueOf("x", of(type), textOf(of(type), value));
    assert.equal(JSON.stringify(back), JSON.stringify(value));
  }
  assert.equal(valueOf("x", of("int"), " 9007199254740993 "), "9007199254740993");
  assert.equal(valueOf("x", of("list"), null), null);
  assert.throws(() => valueOf("hosts", of("list"), "[a]"), /option 'hosts' is not valid JSON/);
});

test("no two applications overlap, whatever their relations", () => {
  const random = seededRandom();
  for (let round = 0; round < 40; round++) {
    const nodes = ["constructor", ...Array.from({ length: 1 + random(12) }, (_, n) => `app${n}`)];
    const any = () => nodes[random(nodes.length)] ?? "";
    const edges = Array.from({ length: random(16) }, (_, id) => {
      return { id, from: any(), to: any(), label: "db" };
    }).filter(({ from, to }) => from !== to);
    const layout = layOut({ nodes, edges });

    assert.equal(layout.nodes.size, nodes.length);
    for (const { id } of edges) assert.match(layout.edges.get(id)?.path ?? "", /^[MCL\d.,\s-]+$/);
    const centres = [...layout.nodes.values()];
    for (const { x, y } of centres) {
      assert.ok(x > 0 && x < layout.width && y > 0 && y < layout.height);
      const touching = centres.filter((other) => {
        return Math.abs(other.x - x) < nodeSize.width && Math.abs(other.y - y) < nodeSize.height;
      });
      assert.equal(touching.length, 1);
    }
  }
});
