"""Checks cost, waste and the scorecard on a real history: `costs.py DIR [DIR...]`.

Each DIR holds Claude Code's sessions or Codex's or both, compressed or not. The cost is compared
with ccusage's, if that is on PATH. The rest is worked out again from the raw records, by
docs/cost.md and with none of minerd's code. This reading knows nothing of rewinds or scripts.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from genai_prices import Usage, calc_price
from measure import MINER, daemon

from minerd.harnesses.compressed import zstd

REJECTED = "The user doesn't want to"
NOT_TYPED = ("<task-notification", "<local-command", "<bash-", "<turn_aborted", "<subagent_")


@dataclass
class Call:
    model: str
    time: datetime
    new: int
    read: int
    write: int
    hour: int
    out: int
    after: set  # What came since the call before, other than results.
    results: list = field(default_factory=list)  # Each is a kind of tool, a text and a verdict.

    @property
    def context(self):
        return self.new + self.read + self.write

    def cost(self, **changed):
        n = vars(self) | changed
        usage = Usage(
            input_tokens=n["new"] + n["read"] + n["write"],
            cache_read_tokens=n["read"],
            cache_write_tokens=n["write"],
            cache_write_1h_tokens=n["hour"],
            output_tokens=n["out"],
        )
        try:
            return float(
                calc_price(usage, self.model, genai_request_timestamp=self.time).total_price
            )
        except LookupError:
            return 0

    def price(self, fresh=0, read=0, out=0):
        """Of so many of its tokens."""
        sent = self.cost(read=0, out=0) / max(1, self.new + self.write)
        rest = self.cost(new=0, write=0, hour=0, read=1, out=0), self.cost(out=1) - self.cost(out=0)
        return fresh * sent + read * rest[0] + out * rest[1]


def text_of(content):
    if isinstance(content, list):
        return "\n".join(block.get("text", "") for block in content)
    return content or ""


def claude_events(records):
    """Yields calls, and the words prompt, stop and compaction."""
    calls, uses, after = {}, {}, set()
    for record in records:
        message = record.get("message") or {}
        content = message.get("content")
        if record["type"] == "assistant" and message["model"] != "<synthetic>":
            used, time = message["usage"], datetime.fromisoformat(record["timestamp"])
            if message["id"] not in calls:
                hour = (used.get("cache_creation") or {}).get("ephemeral_1h_input_tokens", 0)
                cache = used["cache_read_input_tokens"], used["cache_creation_input_tokens"], hour
                calls[message["id"]] = Call(
                    message["model"], time, used["input_tokens"], *cache, 0, after
                )
                after = set()
                yield calls[message["id"]]
            call = calls[message["id"]]
            call.out = max(call.out, used["output_tokens"])
            uses |= {b["id"]: (call, b) for b in content if b["type"] == "tool_use"}
        elif record["type"] == "user":
            blocks = content if isinstance(content, list) else []
            for block in (results := [b for b in blocks if b.get("tool_use_id") in uses]):
                (call, use), text = uses.pop(block["tool_use_id"]), text_of(block.get("content"))
                verdict = "ok" if not block.get("is_error") else "error"
                if block.get("is_error") and re.search(
                    "Sibling tool|Cancelled: par|^.Request int", text
                ):
                    verdict = "cut short"
                verdict = "rejected" if text.startswith(REJECTED) else verdict
                kind = kind_of(use["name"], use["input"].get("command", ""))
                call.results.append((kind, text.partition("<system-reminder>")[0], verdict))
            if results:
                continue
            after.add("text")
            if record.get("isCompactSummary"):
                after.add("compaction")
                yield "compaction"
            elif (text := text_of(content)).startswith("[Request interrupted"):
                yield "stop"
            elif not record.get("isMeta") and not text.startswith(NOT_TYPED):
                yield "prompt"


def codex_events(records):
    model, total, results, commands, after, is_new = "", None, [], {}, set(), False
    source = records[0]["payload"].get("source")
    for record in records:
        item, time = record["payload"], datetime.fromisoformat(record["timestamp"])
        kind = item.get("type", record["type"])
        model = item.get("model", model) if kind == "turn_context" else model
        if kind == "task_started":
            is_new = not isinstance(source, dict)
        elif kind == "message" and item["role"] != "assistant":
            after.add("text")
        elif kind == "user_message" and is_new:
            is_new = False
            yield "prompt"
        elif kind == "turn_aborted":
            yield "stop"
        elif kind == "compacted":
            after |= {"compaction", "text"}
            yield "compaction"
        elif kind in ("function_call", "custom_tool_call"):
            command = re.search(
                r'cmd"?: ?"(.{0,9})', item.get("arguments") or item.get("input", "")
            )
            commands[item["call_id"]] = (
                results,
                kind_of("Bash" if command else "", command and command[1]),
            )
        elif kind.endswith("call_output") and item["call_id"] in commands:
            (own, tool), text = commands.pop(item["call_id"]), text_of(item["output"])
            head, _, body = text.partition("Output:\n")
            failed = re.search(r"(exited with code|Exit code:) [1-9-]|verification failed", head)
            own.append((tool, body, "error" if failed else "ok"))
        elif kind == "token_count" and item["info"] and item["info"]["total_token_usage"] != total:
            total, used = item["info"]["total_token_usage"], item["info"]["last_token_usage"]
            read, out = used["cached_input_tokens"], used["output_tokens"]
            yield Call(model, time, used["input_tokens"] - read, read, 0, 0, out, after, results)
            results, after = [], set()


def kind_of(tool, command):
    if tool == "Read" or re.match(r"(cat|nl|head|tail|sed -n) ", command or ""):
        return "read"
    return "command" if tool == "Bash" else "other"


def add_waste(calls, found):
    def add(kind, count, tokens, cost):
        found[kind].update(count=count, tokens=tokens, estimatedCost=cost)

    carried, seen, lifetime = Counter(), set(), 300
    for last, call in zip([None, *calls], calls, strict=False):
        if (over := call.context - 150_000) > 0:
            share = min(1, 150_000 / max(1, call.new + call.write))
            less = {name: int(getattr(call, name) * share) for name in ("new", "write", "hour")}
            short = call.cost(read=max(0, call.read - over), **less)
            add("longContexts", 1, over, call.cost() - short)
        if call.results and all(v == "error" and k != "command" for k, _, v in call.results):
            add("failedCalls", 1, call.read + call.out, call.price(0, call.read, call.out))
        if "compaction" in call.after:
            add("compactions", 1, call.new + call.write, call.price(call.new + call.write))
            carried, seen, last = Counter(), set(), None
        if last:
            shared, pause = min(last.context, call.context), (call.time - last.time).total_seconds()
            was_cached = last.model == call.model and last.read + last.write
            if was_cached and pause > lifetime and (lost := shared - call.read) > shared / 2:
                add("lostCaches", 1, lost, call.price(lost, -lost))
            if (drop := last.context - call.context) > 0:
                kept = max(0, 1 - drop / max(1, carried.total()))
                carried, seen = Counter({kind: n * kept for kind, n in carried.items()}), set()
            for kind, tokens in carried.items():
                add(kind, 0, tokens, call.price(max(0, tokens - call.read), min(tokens, call.read)))
            growth = 0 if call.after else call.context - last.context - last.out
            new = [("hugeResults", growth - 10_000)]
            for kind, text, verdict in last.results:
                if kind == "read" and verdict == "ok" and len(text) >= 500:
                    share = growth * len(text) // sum(len(each[1]) for each in last.results)
                    new += [("repeatedReads", min(share, len(text) // 2))] * (text in seen)
                    seen.add(text)
            for kind, tokens in new:
                if tokens > 0:
                    add(kind, 1, tokens, call.price(tokens))
                    carried[kind] += tokens
        lifetime = (3600 if call.hour else 300) if call.write else lifetime


def prompts_in(events):
    groups = []
    for event in events:
        groups += [[]] * (event == "prompt")
        if groups:
            groups[-1].append(event)
    for group in groups:
        if calls := [each for each in group if isinstance(each, Call)]:
            verdicts = Counter(verdict for call in calls for _, _, verdict in call.results)
            stops = sum(each == "stop" for each in group)
            yield {
                "interruptions": 100 * (stops > 0 and not verdicts["rejected"]),
                "rejectedCalls": 100 * verdicts["rejected"],
                "toolErrors": 100 * verdicts["error"],
                "meanCost": sum(call.cost() for call in calls),
            }


def records_in(path):
    for line in path.read_bytes().splitlines():
        try:
            yield json.loads(line)
        except ValueError:
            continue


def ccusage(program, home):
    folders = dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"), str(home))
    command = ["ccusage", program, "monthly", "--offline", "--json"]
    said = subprocess.check_output(command, env=folders | {"PATH": os.environ["PATH"]})
    totals = json.loads(said)["totals"]
    return totals.get("totalCost", totals.get("costUSD"))


def by_harness(source):
    found = defaultdict(dict)
    for file in sorted(source.rglob("*.jsonl*")):
        data = zstd().open(file).read() if file.suffix == ".zst" else file.read_bytes()
        found["codex" if b"session_meta" in data[:200] else "claude"][file] = data
    return found


def check(source, program, files, home):
    is_codex = program == "codex"
    (folder := home / ("sessions" if is_codex else "projects/p")).mkdir(parents=True)
    waste, prompts = defaultdict(Counter), []
    for file, data in files.items():
        (copy := folder / file.name.removesuffix(".zst")).write_bytes(data)
        events = list((codex_events if is_codex else claude_events)(list(records_in(copy))))
        add_waste([each for each in events if isinstance(each, Call) and each.context], waste)
        prompts += prompts_in(events)
    with daemon(folder) as running:
        asked = ([MINER, "stats", v, "--range", "all", "--json"] for v in ("waste", "scorecard"))
        ours, scored = (
            json.loads(subprocess.check_output(c, env=running.environment)) for c in asked
        )
    print(f"\n{source}, {program}: minerd, and beside it the other")
    if shutil.which("ccusage"):
        theirs = ccusage(program, home)
        print(f"  {'cost':<28}{ours['estimatedCost']:14,.2f}{theirs:14,.2f}")
    for row in ours["waste"]:
        for name in ("count", "tokens", "estimatedCost"):
            label = f"{row['kind']} {name}"
            print(f"  {label:<28}{row[name] or 0:14,.2f}{waste[row['kind']][name]:14,.2f}")
    (row,) = scored["scorecard"]["harnesses"]
    print(f"  {'prompts':<28}{row['prompts']:14,}{len(prompts):14,}")
    for name in prompts[0]:
        value = row[name]["value"] if isinstance(row[name], dict) else row[name] or 0
        print(f"  {name:<28}{value:14,.2f}{statistics.fmean(p[name] for p in prompts):14,.2f}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        for program, files in by_harness(Path(argument)).items():
            with tempfile.TemporaryDirectory(prefix="minerd-costs-") as scratch:
                check(argument, program, files, Path(scratch))
