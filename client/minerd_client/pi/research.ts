/** `context_get`. It calls `research.ask` itself, since its row and Pi's totals need the figures. */

import { randomUUID } from "node:crypto";
import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { abortable, type Daemon, keepingAlive, type Progress } from "./daemon.ts";
import { activityLines, type Live, rows, type Summary, widget } from "./research-view.ts";

const WIDGET = "minerd-research";
const TICK_MS = 1000;
const ACTIVITIES_KEPT = 3;

type Tokens = { input: number; output: number; cacheRead: number; cacheWrite: number };
type Answer = Summary & { answer: string; usage: Tokens & { cost: number } };

export class Research {
  private readonly daemon: Daemon;
  private readonly ctx: ExtensionContext;
  private readonly live = new Map<string | undefined, Live>();
  private clock: NodeJS.Timeout | undefined;
  private ended = false;

  constructor(daemon: Daemon, ctx: ExtensionContext) {
    this.daemon = daemon;
    this.ctx = ctx;
  }

  async ask(query: string, signal?: AbortSignal): Promise<Answer> {
    const requestKey = randomUUID();
    this.live.set(requestKey, { query, began: Date.now(), toolCalls: 0, recent: [] });
    this.show();
    try {
      const reply = this.daemon.call("research.ask", { query, requestKey });
      return await keepingAlive(abortable(reply, "The research was cancelled.", signal));
    } finally {
      // Pi is not kept waiting. If it quits first, the closed connection ends the child.
      if (signal?.aborted) this.daemon.call("research.cancel", { requestKey }).catch(() => {});
      this.live.delete(requestKey);
      this.show();
    }
  }

  note({ requestKey, activity, done }: Progress): void {
    const live = this.live.get(requestKey);
    if (!live || !activity) return;
    // A tool call stays in view; a state such as "thinking" lasts until the next news.
    if (done > live.toolCalls) live.recent = [...live.recent, activity].slice(-ACTIVITIES_KEPT);
    live.state = done > live.toolCalls ? undefined : activity;
    live.toolCalls = done;
    this.show();
  }

  close(): void {
    if (this.live.size) {
      this.live.clear();
      this.show();
    }
    this.ended = true;
  }

  private show(): void {
    clearTimeout(this.clock);
    if (this.ended) return;
    const { ui, mode } = this.ctx;
    const live = [...this.live.values()];
    if (!live.length) ui.setWidget(WIDGET, undefined);
    else if (mode !== "tui") ui.setWidget(WIDGET, activityLines(live));
    else {
      ui.setWidget(WIDGET, (_tui, theme) => widget(live, theme));
      this.clock = setTimeout(() => this.show(), TICK_MS).unref();
    }
  }
}

export function researchTool(research: () => Research): Partial<ToolDefinition<any, any>> {
  return {
    ...rows,
    executionMode: "parallel",
    async execute(_id, args, signal) {
      const found = await research().ask((args as { query: string }).query, signal);
      const { answer, model, seconds, toolCalls, warnings } = found;
      const text = [answer, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n\n");
      const { input, output, cacheRead, cacheWrite, cost } = found.usage;
      return {
        content: [{ type: "text", text }],
        details: { model, seconds, toolCalls, warnings } satisfies Summary,
        usage: {
          ...{ input, output, cacheRead, cacheWrite },
          totalTokens: input + output + cacheRead + cacheWrite,
          cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: cost },
        },
      };
    },
  };
}
