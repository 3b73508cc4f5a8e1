/** Reports what a session's file cannot show. No handler here waits for anything. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Daemon } from "./daemon.ts";
import { Outbox } from "./outbox.ts";
import { stepsOf } from "./steps.ts";

/** The entries from one prompt on. */
class Stretch {
  readonly first: number;
  readonly statuses = new Map<number, number[]>();
  readonly durations = new Map<string, number>();
  outcome: string | undefined;
  /** The file will not show all of it. */
  beyondFile = false;
  reported = "";

  constructor(ctx: ExtensionContext) {
    this.first = ctx.sessionManager.getEntries().length;
  }
}

export function reportLive(pi: ExtensionAPI, daemon: () => Daemon): void {
  if (process.env.MINERD_RUN) return; // This Pi does a task of minerd's.
  let outbox: Outbox;
  let stretch: Stretch;
  let statuses: number[] = [];
  let stopReason = "";
  let piTimesTools = false;
  const started = new Map<string, number>();

  function report(ctx: ExtensionContext): void {
    const session = ctx.sessionManager;
    const sessionFile = session.getSessionFile();
    if (sessionFile && !stretch.beyondFile) return;
    const commands = sessionFile ? [] : pi.getCommands().filter(({ source }) => source === "skill");
    const skills = new Map(commands.map((c) => [c.sourceInfo.path, c.name.replace("skill:", "")]));
    const model = sessionFile || !ctx.model ? undefined : `${ctx.model.provider}/${ctx.model.id}`;
    const steps = session
      .getEntries()
      .slice(stretch.first)
      .flatMap((entry) => stepsOf(entry, { ...stretch, skills, model, cwd: ctx.cwd }));
    const { outcome } = stretch;
    const state = `${steps.length} ${outcome}`;
    if (!steps.length || state === stretch.reported) return;
    stretch.reported = state;
    const cwd = session.getHeader()?.cwd ?? ctx.cwd;
    outbox.post({ sessionId: session.getSessionId(), sessionFile, cwd, steps, outcome });
  }

  /** With no file, only we can tell what was spent, such as on a summary, after the cycle. */
  function reportRest(ctx: ExtensionContext): void {
    if (!ctx.sessionManager.getSessionFile() || !stretch.outcome) report(ctx);
  }

  function begin(_event: unknown, ctx: ExtensionContext): void {
    reportRest(ctx);
    stretch = new Stretch(ctx);
  }

  pi.on("session_start", (_event, ctx) => {
    outbox = new Outbox(daemon, (text, level) => ctx.ui.notify(text, level));
    stretch = new Stretch(ctx);
  });
  pi.on("before_agent_start", begin);
  pi.on("session_tree", begin);
  pi.on("agent_start", () => {
    stretch.outcome = undefined;
  });
  // Summaries and cache warming make requests too, between the turns.
  pi.on("turn_start", () => {
    statuses = [];
  });
  pi.on("after_provider_response", ({ status }) => {
    if (status >= 100 && status <= 599) statuses.push(status);
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") {
      stretch.statuses.set(message.timestamp, statuses);
      stretch.beyondFile ||= statuses.some((status) => status >= 400);
      statuses = [];
      stopReason = message.stopReason;
      piTimesTools = message.durationMs !== undefined;
    } else if (message.role === "toolResult" && message.durationMs === undefined) {
      stretch.beyondFile ||= stretch.durations.has(message.toolCallId);
    }
  });
  pi.on("tool_execution_start", ({ toolCallId }) => {
    started.set(toolCallId, performance.now());
  });
  pi.on("tool_execution_end", ({ toolCallId, durationMs }) => {
    // A Pi that times tools gives no time only to one that did not run.
    const measured = performance.now() - (started.get(toolCallId) ?? performance.now());
    const duration = durationMs ?? (piTimesTools ? undefined : measured);
    if (duration !== undefined) stretch.durations.set(toolCallId, duration);
    started.delete(toolCallId);
  });
  pi.on("agent_settled", ({ aborted }, ctx) => {
    const failed = stopReason === "error";
    stretch.outcome =
      aborted || stopReason === "aborted" ? "aborted" : failed ? "failed" : "completed";
    // A tool ended the cycle, which in a file looks like an interruption.
    stretch.beyondFile ||= stopReason === "toolUse";
    report(ctx);
  });
  pi.on("session_shutdown", (_event, ctx) => {
    reportRest(ctx);
    outbox.close();
  });
}
