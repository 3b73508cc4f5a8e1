"""Tallies a live report as if it were a stretch of the session's file."""

from minerd.catalog.projects.place import Place
from minerd.harnesses.entry import Entry, Header, Kind, TokenUsage, ToolCall
from minerd.harnesses.fields import count, dollars
from minerd.harnesses.moments import Moments, script_moment
from minerd.harnesses.table import HARNESSES
from minerd.harnesses.tree import Tree
from minerd.stats.cycle import FAULTY, UNTOLD, merge_event
from minerd.stats.sink import Batch, pack
from minerd.stats.tally import Tally
from minerd_protocol.stats import IngestParams, LiveStep

# A report does not name its harness.
(_REPORTER,) = (harness.name for harness in HARNESSES if harness.sends_live_reports)
_KINDS: dict[str, Kind] = {
    "prompt": "human",
    "response": "assistant",
    "result": "result",
    "retry": "bookkeeping",
    "usage": "bookkeeping",
}


def batch_of(report: IngestParams) -> Batch:
    """It blocks."""
    # The session's header is older than any of its steps, so a file remains the cycle's origin.
    header = Header(_REPORTER, report.session_id, report.cwd, report.steps[0].time)
    tally, tree, moments = Tally(report.session_file or "", header), Tree(), Moments()
    failed = False
    for index, step in enumerate(report.steps):
        entry = _entry(step)
        entry.index = index
        if entry.script_call:
            entry.moment = script_moment(step.time, entry.script_call.id)
        elif step.kind not in ("prompt", "retry"):
            entry.moment = moments.of(step.time, index)
        tree.add(entry, None, None, step.sent, retries=failed and step.kind == "retry")
        failed = step.kind == "response" and step.outcome == "error"
        tally.add(entry)
        if step.kind == "response":
            hidden = [status for status in step.statuses if status >= 400]
            last_is_shown = step.outcome == "error" and hidden and step.statuses[-1] >= 400
            status = hidden.pop() if last_is_shown else 0
            requests = tally.cycles[entry.cycle].facts.requests
            fuller = requests[entry.moment]._replace(
                status=status, hidden_statuses=" ".join(map(str, hidden))
            )
            merge_event(requests, entry.moment, fuller)
    if report.outcome and (last := tally.cycles.get(entry.cycle)):
        ended = last.facts.last_time
        tally.add(Entry("bookkeeping", settles=report.outcome, time=ended, cycle=entry.cycle))
    for tallied in tally.cycles.values():  # A report does not say which calls are commands.
        tools = tallied.facts.tools
        tools |= {
            k: use._replace(failure=UNTOLD) for k, use in tools.items() if use.failure == FAULTY
        }
    batch = Batch()
    if report.session_file:  # Steps before the first prompt belong to a cycle that only it names.
        tally.cycles.pop(0, None)
        for tallied in tally.cycles.values():
            tallied.facts.awaits_file = True
    batch.add(Place.of(header), pack(tally.cycles.values()))
    return batch


def _entry(step: LiveStep) -> Entry:
    entry = Entry(
        _KINDS[step.kind],
        outcome=step.outcome,
        model=step.model,
        error=step.error,
        calls=[ToolCall(call.id, call.name, "other", {}, skill=call.skill) for call in step.calls],
        call_id=step.call_id,
        tool=step.tool,
        skill=step.skill,
        duration=None if step.duration_ms is None else count(step.duration_ms),
        thinking_level=step.thinking_level,
        time=step.time,
    )
    if step.kind == "result" and entry.calls:
        entry.script_call, entry.calls = entry.calls[0], ()
    if step.kind == "response" and step.outcome == "ok" and not step.calls:
        entry.settles = "completed"
    if used := step.usage:
        tokens = used.input, used.output, used.cache_read, used.cache_write
        input, output, read, written = map(count, tokens)
        entry.usage = TokenUsage(input, output, read, written, dollars(used.cost))
    return entry
