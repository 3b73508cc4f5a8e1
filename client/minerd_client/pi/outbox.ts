/** Gets live reports to the daemon in the background. A report that arrives twice does no harm. */

import { type Daemon, wellFormed } from "./daemon.ts";
import { runMiner } from "./launch.ts";

const MOST_KEPT = 200;

type Notify = (text: string, level: "info" | "warning") => void;

export class Outbox {
  private readonly daemon: () => Daemon;
  private readonly notify: Notify;
  private waiting: object[] = [];
  private sending = false;
  private failing = false;
  private closed = false;

  constructor(daemon: () => Daemon, notify: Notify) {
    this.daemon = daemon;
    this.notify = notify;
  }

  post(report: object): void {
    this.waiting = [...this.waiting.slice(1 - MOST_KEPT), report];
    if (!this.sending) void this.send();
  }

  /** What is left goes to a process that outlives Pi. */
  close(): void {
    this.closed = true;
    if (this.waiting.length) byCourier(this.waiting).catch(() => {});
  }

  private async send(): Promise<void> {
    const reports = this.waiting;
    this.sending = true;
    try {
      await this.deliver(reports);
      if (this.failing && !this.closed) this.notify("minerd: live analytics work again.", "info");
      this.failing = false;
    } catch (error) {
      const cause = String((error as Error).message).split("\n")[0];
      const text = `minerd: live analytics are not being recorded. ${cause}`;
      if (!this.failing && !this.closed) this.notify(text, "warning");
      this.failing = true;
    }
    this.sending = false;
    const postedSince = this.waiting.some((report) => !reports.includes(report));
    if (postedSince && !this.closed) await this.send();
  }

  private async deliver(reports: object[]): Promise<void> {
    // Starting the daemon from here would make Pi wait for it when it exits.
    const connection = await this.daemon().attach(false);
    if (this.closed) return;
    if (connection) await inTurn(reports, (report) => connection.call("stats.ingest", report));
    else await byCourier(reports);
    this.waiting = this.waiting.filter((report) => !reports.includes(report));
  }
}

/** Once the last one arrives, the others get a last try, so that a bad one holds up none. */
async function inTurn(reports: object[], send: (report: object) => Promise<unknown>) {
  await send(reports[reports.length - 1]);
  for (const report of reports.slice(0, -1)) await send(report).catch(() => {});
}

function byCourier(reports: object[]): Promise<void> {
  const lines = reports.map((report) => `${JSON.stringify(report, wellFormed)}\n`);
  return runMiner(["stats", "ingest"], lines.join(""));
}
