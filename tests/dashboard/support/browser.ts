import { type Browser, type Locator, type Page, chromium } from "playwright-core";
import { patienceMs, setting } from "./setting";

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: setting("CHROMIUM"), args: ["--disable-gpu"] });
}

/** A tab with the dashboard, by the names that its user sees. */
export class Tab {
  /** Every URL that the page has asked for. */
  readonly requests: string[] = [];
  /** What it threw, and what its content security policy stopped. */
  readonly faults: string[] = [];

  private constructor(readonly page: Page) {
    page.setDefaultTimeout(patienceMs);
    page.on("request", (request) => this.requests.push(request.url()));
    page.on("websocket", (socket) => this.requests.push(socket.url()));
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) this.faults.push(message.text());
    });
  }

  static async open(browser: Browser): Promise<Tab> {
    const viewport = { width: 1440, height: 900 };
    return new Tab(await browser.newPage({ viewport, reducedMotion: "reduce" }));
  }

  get inspector(): Locator {
    return this.page.getByRole("complementary", { name: "Inspector" });
  }

  region(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** An application in the graph, by its label: "web: active, 2 units". */
  node(name: string): Locator {
    return this.region("Applications and relations").getByRole("button", { name });
  }

  rows(list: "Hooks" | "Units" | "Machines", hasText?: string | RegExp): Locator {
    return this.page.getByRole("listbox", { name: list }).getByRole("option").filter({ hasText });
  }

  async press(name: string, within: Locator | Page = this.page): Promise<void> {
    await within.getByRole("button", { name, exact: true }).click();
  }

  async choose(tab: string): Promise<void> {
    await this.page.getByRole("tab", { name: tab }).click();
  }

  async sees(text: string | RegExp, within: Locator | Page = this.page): Promise<void> {
    await within.getByText(text).first().waitFor();
  }
}
