/** `/analytics`: a menu of the statistics. Nothing of it reaches the model or the session. */

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { type Daemon, keepingAlive } from "./daemon.ts";
import { reportLive } from "./live.ts";
import manifest from "./tools.json" with { type: "json" };

const VIEWS = Object.fromEntries(
  [...manifest.views, "privacy"].map((name) => [name, name[0].toUpperCase() + name.slice(1)]),
);
const RANGES: Record<string, string> = {
  today: "Today",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
  all: "All time",
};
const MENU = { ...VIEWS, range: "Change the range", clear: "Clear" };
const WORDS = [...Object.keys(VIEWS), ...Object.keys(RANGES), "clear"];
const CLEAR_WARNING =
  "Those of session files that are gone, and what Pi reported live, cannot be rebuilt.";

async function pick(ctx: ExtensionCommandContext, title: string, labels: Record<string, string>) {
  const label = await ctx.ui.select(title, Object.values(labels));
  return Object.keys(labels).find((key) => labels[key] === label);
}

async function perform(ctx: ExtensionCommandContext, daemon: Daemon, view: string, range: string) {
  const width = Math.max(20, Math.min(200, (process.stdout.columns || 100) - 2));
  let request: [string, object] = ["stats.query", { view, range, width }];
  if (view === "privacy") request = ["stats.privacy", { width }];
  if (view === "clear") {
    if (!(await ctx.ui.confirm("Delete all usage statistics?", CLEAR_WARNING))) return;
    request = ["stats.clear", { confirmed: true }];
  }
  ctx.ui.setStatus("minerd-analytics", "analytics: reading history");
  try {
    ctx.ui.notify((await keepingAlive(daemon.call(...request))).text, "info");
  } finally {
    ctx.ui.setStatus("minerd-analytics", undefined);
  }
}

export function registerAnalytics(pi: ExtensionAPI, daemon: () => Daemon): void {
  reportLive(pi, daemon);

  async function run(typed: string, ctx: ExtensionCommandContext): Promise<void> {
    const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
    const unknown = words.find((word) => !WORDS.includes(word));
    if (unknown) throw new Error(`/analytics has no "${unknown}". Try: ${WORDS.join(", ")}.`);
    const period = words.find((word) => word in RANGES);
    if (period && words.includes("clear")) throw new Error("Clear takes no range: it deletes all.");
    let range = period ?? "7d";
    let view = words.find((word) => word in MENU);
    if (view) return perform(ctx, daemon(), view, range);
    for (let choice; (choice = await pick(ctx, `Analytics: ${RANGES[range]}`, MENU)); ) {
      if (choice === "range") range = (await pick(ctx, "Range", RANGES)) ?? range;
      else if (choice !== "clear") view = choice;
      const next = choice === "range" ? view : choice;
      if (next) await perform(ctx, daemon(), next, range);
    }
  }

  pi.registerCommand("analytics", {
    description: "See how your models, tools, skills and providers behave",
    getArgumentCompletions(prefix) {
      const done = prefix.slice(0, prefix.lastIndexOf(" ") + 1);
      const fitting = WORDS.filter((word) => word.startsWith(prefix.slice(done.length)));
      return fitting.length ? fitting.map((word) => ({ value: done + word, label: word })) : null;
    },
    async handler(typed, ctx) {
      if (!ctx.hasUI) return console.error("/analytics needs a UI. Run `miner stats` instead.");
      await run(typed, ctx).catch((error) => ctx.ui.notify(error.message, "error"));
    },
  });
}
