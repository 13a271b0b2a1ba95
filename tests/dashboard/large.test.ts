// The page at 1,000 units, in Chromium. The feed is a stand-in: 1,000 agents are too many for a test.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { ModelEvent, TaskRun } from "../../dashboard/src/api/wire";
import { Tab, launch } from "./support/browser";
import { application, hook, machine, prefix, relation, status, unit } from "./support/samples";
import { StandIn } from "./support/stand_in";

const applicationCount = 20;
const unitCount = 1000;
const mostElements = 2000;

function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

function nameOf(index: number): string {
  return `app${index % applicationCount}/${Math.floor(index / applicationCount)}`;
}

const tasks = times<TaskRun>(10, (index) => ({
  name: `Task ${index}`,
  place: `roles/app/tasks/main.yml:${index}`,
  is_handler: false,
  ending: "ok",
  started: 0,
  duration_ms: 10,
  output: `output of task ${index}`,
}));

function wholeModel(): ModelEvent[] {
  return prefix(
    ...times(unitCount, (index) => machine(String(index))),
    ...times(applicationCount, (index) => application(`app${index}`, { is_role: true })),
    ...times(unitCount, (index) => unit(nameOf(index), { machine: String(index) })),
    ...times(applicationCount, (index) => relation(index, `app${index}:role-peers`)),
    ...times(applicationCount - 1, (index) =>
      relation(100 + index, `app${Math.floor(index / 3)}:backends`, `app${index + 1}:site`),
    ),
    ...times(200, (index) =>
      hook(nameOf(index), index, { hook: "role-peers-relation-changed", tasks }),
    ),
  );
}

/** Every unit begins a hook and ends it, a hundred units at a time. */
function sendWave(feed: StandIn, wave: number): void {
  for (let first = 0; first < unitCount; first += 100) {
    const indexes = times(100, (offset) => first + offset);
    const change = (fields: object) =>
      indexes.map((index) => unit(nameOf(index), { machine: String(index), ...fields }));
    feed.send(change({ agent: status("executing", "running config-changed hook") }));
    feed.send([
      ...indexes.map((index) => hook(nameOf(index), wave * unitCount + index, { tasks })),
      ...change({ workload: status("active", `wave ${wave}`) }),
    ]);
  }
}

test("the page stays small at 1,000 units", async (context) => {
  const browser = await launch();
  context.after(() => browser.close());
  const tab = await Tab.open(browser);
  const { page } = tab;
  const feed = new StandIn();
  const obstacle = { reason: "is busy", output: "", hint: "", depth: 0 };
  feed.answers.set(
    "Why",
    times(unitCount, (index) => ({ entity: nameOf(index), ...obstacle })),
  );
  await feed.serve(page);

  async function step(name: string, act: () => Promise<void>) {
    const began = performance.now();
    await act();
    const took = Math.round(performance.now() - began);
    const elements = await page.locator("*").count();
    context.diagnostic(`${name}: ${took} ms, ${elements} elements`);
    assert.ok(elements < mostElements, `${name} left ${elements} elements`);
  }

  await step("the first state", async () => {
    feed.send(wholeModel());
    await tab.node("app19: active, 50 units").waitFor();
    await tab.sees("995 more");
  });
  assert.equal(await page.locator(".edge").count(), applicationCount - 1);
  assert.doesNotMatch(await page.content(), /role-peers/);

  await step("3,000 hooks and 6,000 changes of units", async () => {
    for (const wave of [1, 2, 3]) sendWave(feed, wave);
    feed.send([unit("app19/49", { workload: status("error", "the last one") })]);
    await tab.node("app19: error").waitFor();
  });
  assert.equal(await tab.rows("Hooks").first().getAttribute("aria-setsize"), "2000");

  await step("a hook that is being read stays in its place", async () => {
    await page.getByRole("listbox").press("PageDown");
    for (let press = 0; press < 3; press++) await page.keyboard.press("PageDown");
    const row = page.getByRole("option", { selected: true });
    await tab.region("Hook run").getByText("Task 7", { exact: true }).click();
    await tab.sees("output of task 7");
    const before = await row.boundingBox();
    feed.send([...times(50, (index) => hook("app0/0", 9000 + index)), unit("app19/49")]);
    await tab.node("app19: active").waitFor();
    assert.deepEqual(await row.boundingBox(), before);
  });

  await step("to the last unit, by keyboard", async () => {
    await tab.choose("Units");
    await page.getByRole("listbox").press("End");
    await tab.rows("Units", "app19/49").waitFor();
    await tab.inspector.getByRole("heading", { name: "app19/49" }).waitFor();
  });

  await step("a resync", async () => {
    const node = await tab.node("app0:").elementHandle();
    const events = wholeModel();
    feed.send(events.slice(0, 1500));
    feed.send([...events.slice(1500), unit("app0/50")]);
    await tab.node("app0: active, 51 units").waitFor();
    assert.ok(await node?.evaluate((element) => element.isConnected), "the graph was made anew");
  });

  await step("a filter on machines", async () => {
    await tab.choose("Machines");
    await page.getByLabel("Filter machines").fill("app7/33");
    await tab.rows("Machines", "instance-667").waitFor();
    assert.equal(await tab.rows("Machines").count(), 1);
  });

  await step("zooming, panning and fitting", async () => {
    const fitted = await tab.node("app0:").boundingBox();
    await tab.press("Zoom in");
    await page.getByRole("group", { name: "Graph" }).press("ArrowLeft");
    const moved = await tab.node("app0:").boundingBox();
    assert.ok(fitted && moved && moved.width > fitted.width && moved.x !== fitted.x);
    await page.keyboard.press("0");
    assert.deepEqual(await tab.node("app0:").boundingBox(), fitted);
  });
  assert.deepEqual(tab.faults, []);
});
