// usage: node dashboard/picture.js "$(drover dashboard)" APPLICATION FILE
// Takes the README's picture: the newest hook that ran a handler, while that application gets
// another unit. So it changes the model.

import { execSync } from "node:child_process";
import process from "node:process";
import { chromium } from "playwright-core";

const [url, application, file] = process.argv.slice(2);
const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 880 } });
  await page.goto(url);
  await page.getByRole("button", { name: `${application}:` }).click();
  await page.getByText("It is waiting for nothing.").waitFor();

  const hooks = page.getByRole("option");
  for (const hook of (await hooks.all()).slice(0, 10)) {
    await hook.click();
    if (await page.getByText("handler", { exact: true }).first().isVisible()) break;
  }
  // A list that is scrolled keeps its rows in place while new ones come.
  await page.getByRole("listbox").evaluate((list) => list.scrollBy(0, 2 * 34));

  await page.getByRole("button", { name: "Add unit" }).click();
  await page
    .getByRole("group", { name: "Running now" })
    .getByText(/Install/)
    .waitFor();
  await page
    .getByRole("region", { name: "Why it waits" })
    .getByText(/running start hook/)
    .waitFor();
  await page.getByRole("status").getByText("Added").waitFor({ state: "detached" });
  await page.mouse.move(0, 0);
  await page.screenshot({ path: file });
} finally {
  await browser.close();
}
