import { join } from "node:path";
import type { Page } from "playwright-core";
import type { ModelEvent } from "../../../dashboard/src/api/wire";
import { setting } from "./setting";

interface Request {
  id: number;
  method: string;
}

/** Stands in for the controller, inside the browser's driver: nothing reaches a socket. */
export class StandIn {
  /** By method. Any other gives an empty list. */
  readonly answers = new Map<string, unknown>([
    ["Watch", { watcher: 1, event: null, ended: null }],
  ]);
  private readonly batches: ModelEvent[][] = [];
  private readonly pulls: ((items: ModelEvent[]) => void)[] = [];

  async serve(page: Page): Promise<void> {
    const folder = join(setting("DROVER_PROGRAM"), "../../libexec/drover/dashboard");
    await page.route("**", (route) => {
      const file = new URL(route.request().url()).pathname.slice(1) || "index.html";
      return route.fulfill({ path: join(folder, file) });
    });
    await page.routeWebSocket("**/api", (socket) => {
      socket.onMessage((text) => {
        const { id, method } = JSON.parse(text.toString()) as Request;
        const reply = (result: unknown) =>
          socket.send(JSON.stringify({ id, error: null, results: [{ result, error: null }] }));
        if (method === "Next") {
          this.pulls.push((items) => reply([{ watcher: 1, event: { items }, ended: null }]));
          this.deliver();
        } else {
          reply(this.answers.get(method) ?? []);
        }
      });
    });
    await page.goto("http://localhost/#model=shop&token=any");
  }

  send(events: ModelEvent[]): void {
    this.batches.push(events);
    this.deliver();
  }

  private deliver(): void {
    if (this.batches.length > 0) this.pulls.shift()?.(this.batches.shift() ?? []);
  }
}
