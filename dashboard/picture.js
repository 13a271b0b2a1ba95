// usage: node dashboard/picture.js "$(drover dashboard)" APPLICATION FILE
// Takes the README's picture: that application inspected, and the newest hook that ran a handler.

import { execSync } from "node:child_process";
import process from "node:process";
import { chromium } from "playwright-core";

const [url, application, file] = process.argv.slice(2);
const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(url);
  await page.getByRole("button", { name: `${application}:` }).click();
  await page.getByText("It is waiting for nothing.").waitFor();

  const hooks = page.getByRole("option");
  for (const hook of (await hooks.all()).slice(0, 10)) {
    await hook.click();
    if (await page.getByText("handler", { exact: true }).first().isVisible()) break;
  }
  await page.mouse.move(0, 0);
  await page.screenshot({ path: file });
} finally {
  await browser.close();
}
