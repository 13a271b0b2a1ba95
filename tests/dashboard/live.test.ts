// One model's life, in Chromium against a real controller. Each step builds on the one before.

import assert from "node:assert/strict";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Tab, launch } from "./support/browser";
import { crashController, drover, sanitizerReports, setStage, stage } from "./support/controller";

const markup = '<img src=/title onerror="document.title=1"><b>bold</b>';

async function watchesADeployment(tab: Tab) {
  await tab.sees("Nothing is deployed yet");
  assert.equal(new URL(tab.page.url()).hash, "");
  await tab.sees(/firewall/, tab.region("Notes"));

  await drover("deploy", "./bundle.yaml");
  await tab.node("db: maintenance, 1 unit").waitFor();
  await tab.sees("install hook: unpacking", tab.page.getByRole("group", { name: "Running now" }));
  await tab.sees("db/0 is running install hook", tab.region("Why it waits"));

  await writeFile(join(stage, "gate"), "the gate has opened\n");
  await tab.node("db: active, 1 unit").waitFor();
  await tab.node("web: active, 1 unit").waitFor();
  await tab.sees("The model is settled");
  assert.deepEqual(await tab.page.locator(".edge-label").allTextContents(), ["database · sql"]);

  await tab.rows("Hooks", /^[\d:]+db\/0.*install/).click();
  await tab.sees("the gate has opened", tab.region("Hook run"));
  await tab.sees("drover deploy", tab.region("Hook run"));
}

async function addsAUnit(tab: Tab) {
  await tab.node("web:").click();
  await tab.press("Add unit");
  await tab.node("web: active, 2 units").waitFor();
  await tab.choose("Machines");
  await tab.rows("Machines", /started.*web\/1/).waitFor();
  await tab.choose("Units");
  await tab.page.getByLabel("Filter units").fill("web 80/tcp");
  await tab.rows("Units").nth(1).waitFor();
  assert.equal(await tab.rows("Units", /^db\/0/).count(), 0);
}

async function exposes(tab: Tab) {
  const networks = tab.page.getByLabel("Networks to expose it to");
  await networks.fill("nowhere");
  await tab.press("Expose");
  await tab.sees("nowhere", tab.inspector.getByRole("alert"));

  await networks.fill("192.0.2.0/24");
  await networks.press("Enter");
  await tab.sees("exposed", tab.node("web:"));
  await tab.sees("Exposed to 192.0.2.0/24.");
  await tab.press("Unexpose");
  await tab.node("web:").getByText("exposed").waitFor({ state: "detached" });
}

async function configures(tab: Tab) {
  const field = (name: string) => tab.inspector.getByLabel(name, { exact: true });
  await tab.choose("Config");
  await field("title").fill(markup);
  await field("ratio").fill("0.5");
  await field("debug").selectOption("true");
  await field("port").fill("eighty");
  await tab.press("Apply 4 changes");
  await tab.sees(`option 'port' takes a whole number, not "eighty"`);

  await field("port").fill("8080");
  await tab.press("Apply 4 changes");
  await tab.sees("Changed 4 options of web.");
  const values = ["title", "ratio", "debug", "port"].map((name) => drover("config", "web", name));
  assert.deepEqual(await Promise.all(values), [markup, "0.5", "true", "8080"]);

  await tab.press("Reset port");
  await tab.press("Apply 1 change");
  await tab.sees("Changed 1 option of web.");
  assert.equal(await drover("config", "web", "port"), "80");
}

async function showsMarkupAsText(tab: Tab) {
  await tab.sees(markup, tab.node("web:"));
  await tab.rows("Units", markup).first().waitFor();
  await tab.sees("<img src=/description> is its <b>name</b>");
  assert.equal(await tab.inspector.getByLabel("title", { exact: true }).inputValue(), markup);

  await drover("wait");
  await tab.press("Show its hooks");
  await tab.rows("Hooks", "config-changed").first().click();
  await tab.sees(`the title is ${markup}`, tab.region("Hook run"));
  await tab.sees("dashboard", tab.region("Hook run"));
  assert.equal(await tab.page.locator("main :is(img, b)").count(), 0);
}

async function resolvesErrors(tab: Tab) {
  await writeFile(join(stage, "broken"), "");
  await drover("config", "web", "title=Mended");
  await tab.choose("Overview");
  await tab.sees("2 units are in error.");
  await tab.node("web: error, 2 units").waitFor();
  await tab.sees("web/1 has failed its config-changed hook once", tab.region("Why it waits"));
  await tab.sees("the title is Mended", tab.region("Why it waits"));
  await tab.rows("Hooks", "exit status 3").nth(1).waitFor();
  await rm(join(stage, "broken"));

  await tab.press("2 error");
  await tab.rows("Units", "web/1").click();
  await tab.press("Skip");
  await tab.sees("It is waiting for nothing.");
  await tab.press("Back to the model");
  await tab.sees("web/0 is in error.");
  await tab.press("Retry");
  await tab.node("web: active, 2 units").waitFor();

  // Only the unit that retried has run the hook to its end.
  await tab.page.getByLabel("Filter units").fill("");
  await tab.rows("Units", /web\/0.*Mended/).waitFor();
  await tab.rows("Units", /web\/1.*bold/).waitFor();
}

async function recoversFromARestart(tab: Tab) {
  await tab.node("web:").click();
  await crashController();
  await tab.sees("The controller does not answer.");
  await tab.node("db: active, 1 unit").waitFor();
  assert.ok(await tab.page.getByRole("button", { name: "Add unit" }).isDisabled());

  await drover("bootstrap");
  await drover("config", "web", "title=Back");
  await tab.rows("Units", /web\/1.*Back/).waitFor();
  await tab.page.reload();
  await tab.node("web: active, 2 units").waitFor();
}

async function removesAUnit(tab: Tab) {
  const question = tab.page.getByRole("dialog", { name: "Remove web/1?" });
  await tab.node("web:").press("Enter");
  await tab.press("Remove web/1…");
  await tab.press("Cancel", question);
  await drover("wait");
  assert.match(await drover("status"), /web\/1/);

  await tab.press("Remove web/1…");
  await tab.press("Remove", question);
  await tab.node("web: active, 1 unit").waitFor();
}

async function configuresARole(tab: Tab) {
  const field = (name: string) => tab.inspector.getByLabel(name, { exact: true });
  await drover("deploy", "./role.bundle.yaml");
  await tab.node("site: active, 1 unit").click();
  await tab.sees("role", tab.node("site:"));
  await tab.choose("Config");
  assert.equal(await field("site_limits").inputValue(), '{"workers":2}');
  await field("site_names").fill("[a, b]");
  await tab.press("Apply 1 change");
  await tab.sees("option 'site_names' is not valid JSON");

  await field("site_names").fill('["a", "b"]');
  await field("site_limits").fill('{"version": 8.0, "id": 9007199254740993}');
  await field("site_limits").press("Control+Enter");
  await tab.sees("Changed 2 options of site.");
  await tab.press("Reset site_limits", tab.inspector);
  await tab.press("Discard");
  assert.equal(await field("site_limits").inputValue(), '{"version":8.0,"id":9007199254740993}');

  const run = tab.region("Hook run");
  await tab.press("Show its hooks");
  await tab.rows("Hooks", /config-changed.*2 changed/).click();
  await run.getByText("site : Write <b>the settings</b>", { exact: true }).click();
  await tab.sees("roles/site/tasks/main.yml:2", run);
  await run.getByText("handler", { exact: true }).click();
  await tab.sees('["a", "b"] {"version": 8.0, "id": 9007199254740993} 1', run);
  assert.doesNotMatch(await tab.page.content(), /role-peers/);
}

async function showsNothingWithoutALogin(tab: Tab) {
  const { origin } = new URL(tab.page.url());
  await tab.press("Log out");
  await tab.sees("Log in to see your model");
  await tab.page.goto(`${origin}/#model=default&token=wrong`);
  await tab.sees("This login is not valid");
  await tab.sees("drover dashboard");
  assert.doesNotMatch(await tab.page.locator("body").innerText(), /web|db/);

  await tab.page.goto(await drover("dashboard"));
  await tab.node("web:").waitFor();
  await drover("dashboard", "--close");
  await drover("dashboard", "--port", new URL(origin).port);
  await tab.sees("This login is not valid");
  assert.equal(await tab.node("web:").count(), 0);
}

async function takesNothingFromOutside(tab: Tab) {
  const { origin, host } = new URL(tab.page.url());
  const own = ["/", "/api", "/app.css", "/app.js", "/icon.svg"].map((path) => host + path);
  const asked = new Set(tab.requests.map((url) => url.replace(/^\w+:\/\/|#.*/g, "")));
  assert.deepEqual([...asked].sort(), own);
  assert.deepEqual(tab.faults, []);

  const licences = await tab.page.request.get(`${origin}/licenses.txt`);
  assert.match(await licences.text(), /dagre.*Permission is hereby granted.*preact/s);
}

const steps = [
  watchesADeployment,
  addsAUnit,
  exposes,
  configures,
  showsMarkupAsText,
  resolvesErrors,
  recoversFromARestart,
  removesAUnit,
  configuresARole,
  showsNothingWithoutALogin,
  takesNothingFromOutside,
];

test("a model's life in the dashboard", async (context) => {
  const browser = await launch();
  const tab = await Tab.open(browser);
  try {
    await setStage();
    await drover("bootstrap", "--provider=plain");
    await drover("model-config", "automatically-retry-hooks=false");
    await tab.page.goto(await drover("dashboard"));
    for (const step of steps) {
      await step(tab);
      context.diagnostic(step.name);
    }
    assert.deepEqual(await sanitizerReports(), []);
  } catch (error) {
    console.error(`The page said:\n${await tab.page.locator("body").innerText()}`, tab.faults);
    throw error;
  } finally {
    await browser.close();
    await drover("kill-controller", "--no-prompt");
  }
});
