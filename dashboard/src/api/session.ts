import { Mirror } from "../model/mirror";
import { Connection, patienceMs } from "./connection";
import { Failure } from "./failure";
import type { Login } from "./login";
import type { Call } from "./wire";

export type Contact = "connecting" | "live" | "reconnecting" | "refused";

const firstRetryMs = 250;
const longestRetryMs = 5000;

/** Keeps a mirror of one model up to date, through any number of connections. */
export class Session {
  readonly mirror = new Mirror();
  contact: Contact = "connecting";
  private connection: Connection | null = null;
  private retryMs = firstRetryMs;

  constructor(
    private readonly login: Login,
    private readonly onChange: () => void,
  ) {}

  readonly call: Call = (method, item) => {
    if (this.connection) return this.connection.call(method, item);
    return Promise.reject(new Failure("disconnected", "the controller is not connected"));
  };

  /** Ends only when trying again could not help. */
  async run(): Promise<void> {
    for (;;) {
      const failure = await this.connectAndFollow().catch((thrown: unknown) =>
        Failure.from(thrown),
      );
      this.contact = failure.kind === "denied" ? "refused" : "reconnecting";
      this.onChange();
      if (this.contact === "refused") return;
      await new Promise((resolve) => setTimeout(resolve, this.retryMs));
      this.retryMs = Math.min(this.retryMs * 2, longestRetryMs);
    }
  }

  private async connectAndFollow(): Promise<Failure> {
    const connection = await Connection.open();
    try {
      const { model, token } = this.login;
      await connection.call("Admin.Login", { model, secret: token });
      this.connection = connection;
      return await this.follow(connection);
    } finally {
      this.connection = null;
      connection.close();
    }
  }

  private async follow(connection: Connection): Promise<Failure> {
    const first = await connection.call("Client.Watch", { kind: "events" });
    const next = { watchers: [first.watcher], wait_ms: patienceMs / 3 };
    for (let news = [first]; ; news = await connection.call("Watcher.Next", next)) {
      for (const { event, ended } of news) {
        // The next login tells whether the model is still there.
        if (ended) return new Failure("disconnected", ended.message);
        for (const item of event?.items ?? []) {
          this.mirror.apply(item);
          if (item.type !== "synced") continue;
          this.contact = "live";
          this.retryMs = firstRetryMs;
        }
        this.onChange();
      }
    }
  }
}
