import { parseExactly } from "./exact_json";
import { Failure } from "./failure";
import type { Call, Reply } from "./wire";

/** A controller that leaves a call unanswered for this long counts as gone. */
export const patienceMs = 45_000;

function lost(): Failure {
  const hint = "a change that was on its way may have been made all the same";
  return new Failure("disconnected", "the connection to the controller was lost", hint);
}

/** Calls over one WebSocket, as docs/reference/api.md describes them. */
export class Connection {
  private readonly waiting = new Map<number, (reply: Reply | null, text: string) => void>();
  private lastId = 0;

  private constructor(private readonly socket: WebSocket) {
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const reply = JSON.parse(data) as Reply;
      this.waiting.get(reply.id)?.(reply, data);
    };
    socket.onclose = () => this.close();
  }

  static open(): Promise<Connection> {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api`);
    return new Promise((resolve, reject) => {
      socket.onopen = () => resolve(new Connection(socket));
      socket.onclose = () => reject(lost());
    });
  }

  readonly call: Call = async (name, item) => {
    const [facade, method] = name.split(".");
    const request = { facade, version: 1, method, items: [item] };
    const { error, results } = await this.exchange(request, name === "Client.Config");
    const fault = error ?? results[0]?.error;
    if (fault) throw Failure.of(fault);
    return results[0]?.result as never;
  };

  close(): void {
    this.socket.close();
    for (const settle of this.waiting.values()) settle(null, "");
  }

  private exchange(request: object, keepsNumbers: boolean): Promise<Reply> {
    if (this.socket.readyState !== WebSocket.OPEN) return Promise.reject(lost());
    const id = ++this.lastId;
    this.socket.send(JSON.stringify({ id, ...request }));
    const timer = setTimeout(() => this.close(), patienceMs);
    return new Promise((resolve, reject) => {
      this.waiting.set(id, (reply, text) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if (reply === null) reject(lost());
        else resolve(keepsNumbers ? (parseExactly(text) as Reply) : reply);
      });
    });
  }
}
