/** How research looks in Pi: a row with the query, a widget while it lasts, then its outcome. */

import { getMarkdownTheme, type Theme, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  Container,
  Markdown,
  stripTerminalSequences,
  Text,
  truncateToWidth,
  visibleWidth,
} from "@earendil-works/pi-tui";

export type Summary = { model: string; seconds: number; toolCalls: number; warnings: string[] };
export type Live = {
  query: string;
  began: number;
  toolCalls: number;
  recent: string[];
  state?: string;
};

const WIDGET_LINES = 8;
const MOST_DETAIL = 3;
// More than a terminal is wide, so that a long query costs nothing to draw.
const LINE_CHARACTERS = 1000;
// As in `minerd_protocol/display.py`.
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, (found) => {
    const code = found.codePointAt(0)!.toString(16).padStart(2, "0");
    return `\\${code.length > 2 ? "u" : "x"}${code}`;
  });
}

function oneLine(text: string): string {
  return printable(text.trim().slice(0, LINE_CHARACTERS).replace(/\s+/g, " "));
}

function effort(seconds: number, toolCalls: number): string {
  const whole = Math.round(seconds);
  const time = whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${time}, ${toolCalls} tool call${toolCalls === 1 ? "" : "s"}`;
}

/** Without the reset that comes with the ellipsis, which would end the row's background. */
function cut(text: string, width: number): string {
  return stripTerminalSequences(truncateToWidth(text, Math.max(0, width), "…"));
}

/** Pi requires every line to fit, even where the fixed words alone are too wide. */
function bounded(lines: (width: number) => string[]): Component {
  return {
    render: (width) => lines(width).map((line) => truncateToWidth(line, width, "")),
    invalidate() {},
  };
}

/** A heading for each research and, indented, as much of its activity as there is room for. */
export function activityLines(all: Live[]): string[] {
  const shown = all.slice(0, WIDGET_LINES / 2);
  const detail = Math.min(MOST_DETAIL, Math.floor(WIDGET_LINES / shown.length) - 1);
  const lines = shown.flatMap(({ query, began, toolCalls, recent, state }) => [
    `Researching (${effort((Date.now() - began) / 1000, toolCalls)}): ${oneLine(query)}`,
    ...[...recent, ...(state ? [state] : [])].slice(-detail).map((line) => `  ${line}`),
  ]);
  return all.length > shown.length ? [...lines, `and ${all.length - shown.length} more`] : lines;
}

export function widget(all: Live[], theme: Theme): Component {
  const lines = activityLines(all);
  return bounded((width) =>
    lines.map((line) => theme.fg(line.startsWith(" ") ? "dim" : "accent", cut(` ${line}`, width))),
  );
}

export const rows: Pick<ToolDefinition<any, any>, "renderCall" | "renderResult"> = {
  renderCall(args, theme, { expanded }) {
    // While the call streams in, its arguments can be anything.
    const query = String((args as { query?: unknown } | undefined)?.query ?? "");
    const title = theme.fg("toolTitle", theme.bold("context_get"));
    if (expanded) return new Text(`${title} ${theme.fg("accent", printable(query))}`, 0, 0);
    const [line, indent] = [oneLine(query), visibleWidth(title) + 1];
    return bounded((width) => [`${title} ${theme.fg("accent", cut(line, width - indent))}`]);
  },

  renderResult({ content, details }, { expanded }, theme, { isError, keyHint }) {
    const text = printable(content.map((part) => ("text" in part ? part.text : "")).join("\n"));
    if (isError || !details) return new Text(theme.fg("error", text.trim()), 0, 0);
    const { model, seconds, toolCalls, warnings } = details as Summary;
    const outcome = `Answered in ${effort(seconds, toolCalls)}`;
    if (!expanded) {
      const hint = ` (${keyHint("app.tools.expand", "to expand")})`;
      return bounded((width) => [
        theme.fg("muted", cut(outcome, width - visibleWidth(hint))) + hint,
        ...warnings.map((warning) => theme.fg("warning", cut(oneLine(warning), width))),
      ]);
    }
    const whole = new Container();
    whole.addChild(new Text(theme.fg("muted", `${outcome}, by ${oneLine(model)}`), 0, 0));
    whole.addChild(new Markdown(text, 0, 1, getMarkdownTheme()));
    return whole;
  },
};
