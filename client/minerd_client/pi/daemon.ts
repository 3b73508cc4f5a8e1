/** A JSON-RPC client that connects when first used, and again after a dropped connection. */

import type { Socket } from "node:net";
import { MinerError } from "./errors.ts";
import { connect, launch } from "./launch.ts";
import manifest from "./tools.json" with { type: "json" };

export type Progress = {
  phase: string;
  done: number;
  total: number;
  // Only in the phase `research`.
  requestKey?: string;
  activity?: string;
};
type Pending = { bytes: number; resolve(result: any): void; reject(error: Error): void };

const HANDSHAKE_MS = 10_000;
const SILENT = "minerd does not answer. `miner status` says why, and what to do.";

export class Lost extends Error {}

/** The socket never keeps Pi from exiting, so whatever Pi waits for has to. */
export async function keepingAlive<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => {}, 2 ** 30);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}

/** Only the wait ends. The work goes on until it is cancelled. */
export function abortable<T>(work: Promise<T>, message: string, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = () => reject(new Error(message));
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", stop));
  });
}

class Connection {
  private readonly socket: Socket;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  private unread = "";

  constructor(socket: Socket, onProgress: (progress: Progress) => void) {
    this.socket = socket.setEncoding("utf8").unref();
    // Not readline, which also splits at the U+2028 that JSON leaves raw.
    socket.on("data", (chunk) => {
      const lines = (this.unread + chunk).split("\n");
      this.unread = lines.pop() ?? "";
      for (const line of lines) {
        const message = JSON.parse(line);
        if (message.method === "progress") onProgress(message.params);
        else if ("id" in message) this.settle(message);
      }
    });
    socket.on("close", () => {
      for (const call of this.pending.values()) call.reject(new Lost("minerd has stopped."));
    });
  }

  get closed(): boolean {
    return this.socket.destroyed;
  }

  async call(method: string, params: object): Promise<any> {
    if (this.closed) throw new Lost("minerd has stopped.");
    const id = ++this.lastId;
    const line = `${JSON.stringify({ jsonrpc: "2.0", id, method, params }, wellFormed)}\n`;
    const bytes = Buffer.byteLength(line);
    this.socket.write(line);
    return new Promise((resolve, reject) => this.pending.set(id, { bytes, resolve, reject }));
  }

  close(): void {
    this.socket.destroy();
  }

  private settle(reply: any): void {
    const id = reply.id ?? this.longestPending();
    const call = this.pending.get(id);
    this.pending.delete(id);
    if (reply.error) call?.reject(new MinerError(reply.error));
    else call?.resolve(reply.result);
  }

  /** A reply without an id refuses a line unread, and only the longest can have been too long. */
  private longestPending(): number | undefined {
    return [...this.pending].sort(([, a], [, b]) => b.bytes - a.bytes)[0]?.[0];
  }
}

export function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

export type Greeting = { hello: object; attach: object };

export class Daemon {
  private current: Promise<Connection | undefined> = Promise.resolve(undefined);
  private latest: Connection | undefined;
  private ended = false;
  private readonly greeting: Greeting;
  private readonly onProgress: (progress: Progress) => void;
  private readonly onAttached: (runId: string | null) => void;

  constructor(
    greeting: Greeting,
    onProgress: (progress: Progress) => void,
    onAttached: (runId: string | null) => void,
  ) {
    this.greeting = greeting;
    this.onProgress = onProgress;
    this.onAttached = onAttached;
  }

  /** Gives undefined if no daemon runs and `start` is false. */
  attach(start: boolean): Promise<Connection | undefined> {
    this.current = this.current
      .catch(() => undefined)
      .then((known) => (known && !known.closed ? known : this.open(start)));
    return this.current;
  }

  /** Starts the daemon if need be. Every request may be repeated. */
  async call(method: string, params: object): Promise<any> {
    for (let attempt = 1; ; attempt++) {
      try {
        const connection = await this.attach(true);
        if (!connection) throw new Error("The session has ended.");
        return await connection.call(method, params);
      } catch (error) {
        if (!(error instanceof Lost) || attempt === manifest.attempts) throw error;
      }
    }
  }

  /** It waits for nothing, since a daemon that is stalled must not keep Pi from exiting. */
  close(): void {
    this.ended = true;
    this.latest?.close();
  }

  private async open(start: boolean): Promise<Connection | undefined> {
    if (this.ended) return undefined;
    const socket = (await connect()) ?? (start ? await launch() : undefined);
    if (!socket) return undefined;
    const connection = (this.latest = new Connection(socket, this.onProgress));
    if (this.ended) connection.close();
    try {
      const hello = connection.call("daemon.hello", this.greeting.hello);
      await abortable(hello, SILENT, AbortSignal.timeout(HANDSHAKE_MS));
      this.onAttached((await connection.call("agent.attach", this.greeting.attach)).runId);
    } catch (error) {
      connection.close();
      throw error;
    }
    return connection;
  }
}
