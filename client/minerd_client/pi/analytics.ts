/** `/analytics`: a menu of the statistics. Nothing of it reaches the model or the session. */

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { type Daemon, keepingAlive } from "./daemon.ts";
import { reportLive } from "./live.ts";
import manifest from "./tools.json" with { type: "json" };

const titled = (name: string) => [name, name[0].toUpperCase() + name.slice(1)];
const VIEWS: Record<string, string> = Object.fromEntries([...manifest.views, "privacy"].map(titled));
const RANGES: Record<string, string> = {
  today: "Today",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
  "90d": "Last 90 days",
  all: "All time",
};
const DIMENSIONS: Record<string, string> = Object.fromEntries(manifest.dimensions.map(titled));
const MENU = { ...VIEWS, range: "Change the range", clear: "Clear" };
const WORDS = [...Object.keys(VIEWS), ...Object.keys(RANGES), "by", ...manifest.dimensions, "clear"];
const CLEAR_WARNING =
  "Those of session files that are gone, and what Pi reported live, cannot be rebuilt.";

async function pick(ctx: ExtensionCommandContext, title: string, labels: Record<string, string>) {
  const label = await ctx.ui.select(title, Object.values(labels));
  return Object.keys(labels).find((key) => labels[key] === label);
}

interface Question {
  view?: string;
  by: string[];
  range?: string;
}

/** Such as `daily by model this month`. What is no view and no dimension is the range. */
function understand(typed: string): Question {
  const question: Question = { by: [] };
  const span: string[] = [];
  let splitting = false;
  for (const word of typed.toLowerCase().split(/[\s,]+/).filter(Boolean)) {
    const isDimension = manifest.dimensions.includes(word);
    // Without `by`, a period is part of the range, as in `last week`.
    const inRange = ["day", "week", "month"].includes(word) && span.length > 0 && !splitting;
    if (word === "by") splitting = true;
    else if (isDimension && !inRange) question.by.push(word);
    else if (Object.keys(VIEWS).includes(word) || word === "clear") question.view ??= word;
    else if (word !== "and") {
      splitting = false;
      span.push(word);
    }
  }
  return { ...question, range: span.join(" ") || undefined };
}

async function pickDimensions(ctx: ExtensionCommandContext): Promise<string[]> {
  const first = await pick(ctx, "Break down by", DIMENSIONS);
  if (!first) return [];
  const { [first]: label, ...others } = DIMENSIONS;
  const second = await pick(ctx, `${label}, and then by`, { ...others, none: "Nothing else" });
  return second ? [first, second].filter((each) => each !== "none") : [];
}

async function perform(ctx: ExtensionCommandContext, daemon: Daemon, question: Question) {
  const { view } = question;
  const width = Math.max(20, Math.min(200, (process.stdout.columns || 100) - 2));
  let request: [string, object] = ["stats.query", { ...question, width }];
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
    const asked = understand(typed);
    if (asked.view === "clear" && (asked.range || asked.by.length)) {
      throw new Error("Clear takes no range: it deletes all.");
    }
    if (asked.view || asked.by.length) return perform(ctx, daemon(), asked);
    if (asked.range && !Object.keys(RANGES).includes(asked.range)) {
      // Only the daemon can tell a range from a mistyped view.
      return perform(ctx, daemon(), asked).catch((error) => {
        if (error.kind !== "invalid-params") throw error;
        throw new Error(`/analytics has no "${asked.range}". Try: ${WORDS.join(", ")}.`);
      });
    }
    let range = asked.range ?? "7d";
    let shown: Question | undefined;
    for (let choice; (choice = await pick(ctx, `Analytics: ${RANGES[range]}`, MENU)); ) {
      const by = choice === "breakdown" ? await pickDimensions(ctx) : [];
      if (choice === "breakdown" && !by.length) continue;
      if (choice === "range") range = (await pick(ctx, "Range", RANGES)) ?? range;
      else if (choice !== "clear") shown = { view: choice, by };
      const next = choice === "clear" ? { view: choice, by } : shown;
      if (next) await perform(ctx, daemon(), { ...next, range });
    }
  }

  pi.registerCommand("analytics", {
    description: "See what your agents cost, where it went, and how models and tools behave",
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
