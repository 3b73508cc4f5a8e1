/** Session entries as the steps of `stats.ingest`: what happened, and none of what was said. */

import { homedir } from "node:os";
import { resolve } from "node:path";

export type Step = { kind: "prompt" | "response" | "result" | "retry" | "usage"; [field: string]: any };
/** What was seen as it happened. */
export type Observed = {
  /** By the response's own timestamp. */
  statuses: Map<number, number[]>;
  /** By tool call. */
  durations: Map<string, number>;
  /** Skills' names by their files. Empty where the session's own file will tell. */
  skills: Map<string, string>;
  cwd: string;
  /** The one in use, where there is no file to tell who wrote a summary. */
  model?: string;
};

const ERROR_CHARACTERS = 2000;
const ABORTED = /(^|\n)(Command|Operation) aborted\s*$/;
const SKILL_ADDRESS = /^skill:\/\/([^/]+?)(?:\/|\/SKILL\.md)?(?::(?:raw|[\d,+-]+)){0,2}$/;

export function stepsOf(entry: any, observed: Observed): Step[] {
  const step = stepOf(entry, observed);
  if (!step) return [];
  const calls: any[] = entry.message?.nestedCalls?.calls ?? [];
  // A failure that ended the script belongs to one call only.
  const endedIt = ({ error }: any) =>
    error && entry.message.content.some((block: any) => block.text?.includes(error));
  if (step.outcome === "error" && calls.some(endedIt)) step.outcome = "ok";
  const madeByScript: Step[] = calls.map((call) => ({
    kind: "result",
    time: step.time,
    calls: [callOf(call, observed)],
    outcome: call.status === "ok" || call.status === "error" ? call.status : "aborted",
    durationMs: call.durationMs,
  }));
  return [...madeByScript, step];
}

function stepOf(entry: any, observed: Observed): Step | undefined {
  const message = entry.type === "message" ? entry.message : entry;
  const time = Date.parse(entry.timestamp);
  const { input, output, cacheRead, cacheWrite, cost } = message.usage ?? {};
  const usage = message.usage && { input, output, cacheRead, cacheWrite, cost: cost?.total };
  const model = message.model && [message.provider, message.model].filter(Boolean).join("/");
  if (message.role === "user") {
    const text = typeof message.content === "string" ? message.content : message.content[0]?.text;
    const skill = /^<skill name="([^"]+)" location="/.exec(text ?? "")?.[1];
    return { kind: "prompt", time, sent: message.timestamp, skill };
  }
  if (message.role === "assistant") {
    const calls = message.content.filter((block: any) => block.type === "toolCall");
    const { stopReason } = message;
    return {
      kind: "response",
      time,
      model,
      usage,
      outcome: stopReason === "error" || stopReason === "aborted" ? stopReason : "ok",
      error: stopReason === "error" ? message.errorMessage?.slice(0, ERROR_CHARACTERS) : undefined,
      statuses: observed.statuses.get(message.timestamp),
      thinkingLevel: message.thinkingLevel,
      durationMs: message.durationMs,
      calls: calls.map((call: any) => callOf(call, observed)),
    };
  }
  if (message.role === "toolResult") {
    const aborted = ABORTED.test(message.content.at(-1)?.text?.slice(-40) ?? "");
    return {
      kind: "result",
      time,
      usage,
      callId: message.toolCallId,
      tool: message.toolName,
      outcome: message.isError ? (aborted ? "aborted" : "error") : "ok",
      durationMs: message.durationMs ?? observed.durations.get(message.toolCallId),
    };
  }
  if (entry.type === "context_edit") return { kind: "retry", time };
  const spends = ["usage", "compaction", "branch_summary"].includes(entry.type);
  if (!spends || !usage) return undefined;
  return { kind: "usage", time, model: model ?? observed.model, usage };
}

function callOf(call: any, observed: Observed) {
  return { id: call.id, name: call.name, skill: skillOf(call, observed) };
}

function skillOf(call: any, { skills, cwd }: Observed): string | undefined {
  const path = call.name === "read" ? call.arguments?.path : undefined;
  if (typeof path !== "string") return undefined;
  if (path.startsWith("skill://")) return SKILL_ADDRESS.exec(path)?.[1];
  return skills.get(resolve(cwd, path.replace(/^@/, "").replace(/^~(?=\/)/, homedir())));
}
