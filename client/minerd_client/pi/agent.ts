/** One Pi session as a minerd agent: its tool calls, dialogs, status line and tools on demand. */

import { randomUUID } from "node:crypto";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { abortable, Daemon, type Greeting, keepingAlive, type Progress } from "./daemon.ts";
import { Research } from "./research.ts";
import manifest from "./tools.json" with { type: "json" };

type Question = {
  id: string;
  kind: "confirm" | "input" | "select";
  title: string;
  message: string;
  options: string[];
};
export type ToolResult = {
  text: string;
  nextStep: string;
  isError: boolean;
  question: Question | null;
  runId: string | null;
  path: string | null;
  needsAssistant: boolean;
};

const STOPPED = "Stopped waiting. Any run stays as it is; /miner cancel ends it.";
const SHARE_STOPPED = "Cancelled. Any download or summary ends with this call.";
const POINTER = "minerd-run";
/** A search loads it, and it stays, since the hits stay in the conversation. */
export const READ_HIT = "miner_read_hit";
const ON_DEMAND = manifest.tools
  .filter((tool) => !tool.always && tool.name !== READ_HIT)
  .map((tool) => tool.name);
const PHASES: Record<string, string> = {
  catalog: "cataloguing",
  index: "indexing",
  cut: "reading",
  analysis: "analysing",
  synthesis: "synthesising",
};

export class Agent {
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly greeting: Greeting;
  readonly daemon: Daemon;
  readonly research: Research;
  private runId: string | null = null;
  private watched: string | null = null;
  private calls = 0;
  private ended = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.pi = pi;
    this.ctx = ctx;
    const session = ctx.sessionManager;
    const sessionFile = session.getSessionFile();
    this.greeting = {
      hello: { protocolVersion: manifest.protocolVersion, cwd: ctx.cwd, environment: process.env },
      attach: {
        agentId: session.getSessionId(),
        pid: process.pid,
        sessionFile,
        sessionDir: sessionFile && session.getSessionDir(),
      },
    };
    this.daemon = new Daemon(
      this.greeting,
      (progress) =>
        progress.phase === "research" ? this.research.note(progress) : this.showProgress(progress),
      (runId) => this.noteRun(runId),
    );
    this.research = new Research(this.daemon, ctx);
  }

  get hasRun(): boolean {
    return this.runId !== null;
  }

  /** Tells a running daemon that this session is ongoing. It starts none and never waits. */
  announce(): void {
    this.daemon.attach(false).catch(() => {});
  }

  async call(tool: string, args: object, signal?: AbortSignal): Promise<ToolResult> {
    const answers: Record<string, string | boolean | null> = {};
    const dialogs = this.ctx.hasUI;
    const params = { tool, arguments: args, callId: randomUUID(), dialogs, answers };
    // A download or a summary ends with its connection, so each call gets one of its own.
    const own =
      tool === "miner_share"
        ? new Daemon(this.greeting, this.showProgress.bind(this), () => {})
        : undefined;
    const [daemon, stopped] = own ? [own, SHARE_STOPPED] : [this.daemon, STOPPED];
    this.calls++;
    try {
      for (;;) {
        const reply = abortable(daemon.call("agent.call", params), stopped, signal);
        const result: ToolResult = await keepingAlive(reply);
        this.noteRun(result.runId, result.path);
        if (!result.question) return result;
        answers[result.question.id] = (await this.ask(result.question, signal)) ?? null;
        // A dialog that was aborted is no answer.
        if (signal?.aborted) throw new Error(stopped);
      }
    } finally {
      this.calls--;
      own?.close();
      if (own && !this.runId) this.noteRun(null); // Takes its progress off the status line.
    }
  }

  /** The approval was given on the branch that was left, so the run ends with it. */
  async leaveBranch(): Promise<void> {
    if (!(await keepingAlive(this.daemon.attach(this.runId !== null))) || !this.runId) return;
    const { text } = await this.call("miner_abort", { run: this.runId });
    this.ctx.ui.notify(`minerd: the branch changed. ${text}`, "warning");
    this.rest();
  }

  loadTools(names = ON_DEMAND): void {
    this.pi.setActiveTools([...new Set([...this.pi.getActiveTools(), ...names])]);
  }

  /** With no run, the other tools would only make every prompt longer. */
  rest(): void {
    const active = this.pi.getActiveTools();
    if (this.runId || !active.some((name) => ON_DEMAND.includes(name))) return;
    this.pi.setActiveTools(active.filter((name) => !ON_DEMAND.includes(name)));
  }

  close(): void {
    this.ended = true;
    this.research.close();
    this.daemon.close();
  }

  private ask(question: Question, signal?: AbortSignal): Promise<string | boolean | undefined> {
    const { ui } = this.ctx;
    const { kind, title } = question;
    if (kind === "confirm") return ui.confirm(title, question.message, { signal });
    if (kind === "select") return ui.select(title, question.options, { signal });
    return ui.input(title, undefined, { signal });
  }

  private noteRun(runId: string | null, path?: string | null): void {
    if (this.ended) return;
    const isNew = runId !== this.runId;
    this.runId = runId;
    // A run with no folder yet is doing no work whose progress could be overwritten.
    if (isNew || !path) this.ctx.ui.setStatus("minerd", runId ? `miner: run ${runId}` : undefined);
    if (!runId) return;
    this.loadTools();
    const pointed = this.ctx.sessionManager
      .getEntries()
      .some((entry: any) => entry.customType === POINTER && entry.data?.runId === runId);
    if (path && !pointed) this.pi.appendEntry(POINTER, { runId, path });
    if (this.watched !== runId) void this.watch(runId);
  }

  private async watch(runId: string): Promise<void> {
    this.watched = runId;
    const connection = await this.daemon.attach(false).catch(() => undefined);
    const run = await connection?.call("run.watch", { run: runId }).catch(() => undefined);
    if (this.watched === runId) this.watched = null;
    if (this.ended || this.runId !== runId) return;
    if (!run || ["analyzing", "synthesizing", "cancelling"].includes(run.state)) {
      // The run may outlive its daemon; the next call will tell.
      this.ctx.ui.setStatus("minerd", `miner: run ${runId} (daemon stopped)`);
      return;
    }
    this.noteRun(null);
    if (this.calls) return; // That call's result says it.
    this.ctx.ui.notify(`minerd: run ${runId} is ${run.state}. /miner runs shows it.`, "info");
    if (this.ctx.isIdle()) this.rest();
  }

  private showProgress({ phase, done, total }: Progress): void {
    if (this.ended || (!this.runId && !this.calls)) return;
    const inBytes = ["catalog", "index", "cut"].includes(phase);
    const amount = inBytes ? `${Math.floor((100 * done) / (total || 1))}%` : `${done}/${total}`;
    this.ctx.ui.setStatus("minerd", `miner: ${PHASES[phase] ?? phase} ${amount}`);
  }
}
