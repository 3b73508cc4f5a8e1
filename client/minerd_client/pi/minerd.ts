/**
 * minerd's Pi extension. The daemon runs the tools; this offers them and shows dialogs.
 * Its modules are private: only the tools and the commands are stable.
 */

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { Agent, READ_HIT, type ToolResult } from "./agent.ts";
import { registerAnalytics } from "./analytics.ts";
import { researchTool } from "./research.ts";
import manifest from "./tools.json" with { type: "json" };

const COMMANDS: Record<string, { tool: string; description: string }> = {
  status: { tool: "miner_status", description: "Show the active run" },
  runs: { tool: "miner_inspect_run", description: "Pick a run and show it" },
  cancel: { tool: "miner_abort", description: "Cancel a run" },
  resume: { tool: "miner_resume_run", description: "Go on with a stopped run" },
  delete: { tool: "miner_delete_run", description: "Delete a run" },
};

// After one of these, the other tools would only make prompts longer.
const LEAD_TO_NO_RUN = ["miner_share", "miner_search", READ_HIT];

function forModel(result: ToolResult): string {
  return result.nextStep ? `${result.text}\n\nNext: ${result.nextStep}` : result.text;
}

function tell(ctx: ExtensionCommandContext, text: string, isError: boolean): void {
  if (ctx.hasUI) ctx.ui.notify(text, isError ? "error" : "info");
  else console.error(text);
}

export default function (pi: ExtensionAPI) {
  let agent: Agent;

  registerAnalytics(pi, () => agent.daemon);
  pi.on("session_start", (_event, ctx) => {
    agent = new Agent(pi, ctx);
    agent.rest();
    agent.announce();
  });
  pi.on("agent_start", () => agent.announce());
  pi.on("agent_settled", () => agent.rest());
  pi.on("session_tree", () => agent.leaveBranch());
  pi.on("session_shutdown", async (event) => {
    try {
      if (event.reason === "fork") await agent.leaveBranch();
    } finally {
      agent.close();
    }
  });

  for (const tool of manifest.tools) {
    pi.registerTool({
      name: tool.name,
      label: tool.name.replaceAll("_", " "),
      description: tool.description,
      parameters: tool.inputSchema as any,
      annotations: tool.annotations,
      defaultActive: tool.always,
      executionMode: "sequential",
      async execute(_id, args, signal) {
        const result = await agent.call(tool.name, args as object, signal);
        if (!LEAD_TO_NO_RUN.includes(tool.name)) agent.loadTools();
        if (tool.name === "miner_search" && !result.isError) agent.loadTools([READ_HIT]);
        const content = [{ type: "text" as const, text: forModel(result) }];
        return { content, details: undefined, isError: result.isError };
      },
      ...(tool.name === "context_get" && researchTool(() => agent.research)),
    });
  }

  async function run(typed: string, ctx: ExtensionCommandContext): Promise<void> {
    // A command is one word, and perhaps an id or a path. Anything else is a wish for the entry.
    const [, word = "", run] = /^(\w+)(?:\s+(\S+|[~./].*))?$/.exec(typed.trim()) ?? [];
    const command = Object.hasOwn(COMMANDS, word) ? COMMANDS[word] : undefined;
    const args = command && run && word !== "status" ? { run } : {};
    const hadRun = agent.hasRun;
    const result = await agent.call(command?.tool ?? "miner_start", args);
    if (word === "cancel" && hadRun && !agent.hasRun && !ctx.isIdle()) ctx.abort();
    if (!result.needsAssistant || word === "status" || word === "runs") {
      tell(ctx, result.text, result.isError);
      if (ctx.isIdle()) agent.rest();
      return;
    }
    const wish = command || !typed.trim() ? "" : `\n\nThe user typed: ${typed.trim()}`;
    pi.sendMessage(
      { customType: "minerd", content: forModel(result) + wish, display: false },
      { triggerTurn: true, deliverAs: "followUp" },
    );
    if (!ctx.hasUI) await ctx.waitForIdle();
  }

  pi.registerCommand("miner", {
    description: "Find out what keeps coming up in your past sessions",
    getArgumentCompletions(prefix) {
      const fitting = Object.entries(COMMANDS).filter(([word]) => word.startsWith(prefix));
      const items = fitting.map(([value, { description }]) => ({
        value,
        label: value,
        description,
      }));
      return items.length ? items : null;
    },
    handler: (typed, ctx) => run(typed, ctx).catch((error) => tell(ctx, error.message, true)),
  });
}
