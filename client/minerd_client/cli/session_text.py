"""Sessions as lines for a terminal."""

import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain

from minerd_client.cli.output import table
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import Heading, format_size, harness_name, no_match, plural

_NARROWEST_TEXT, _WIDEST_PAGE = 40, 120
_LONGEST_PROJECT = 24
_SPEAKER_WIDTH = 11
_SUBAGENTS_SHOWN = 10


def listing(found: dicts.SessionList, offset: int) -> Iterator[str]:
    listed, total = found["sessions"], found["total"]
    if listed:
        yield from _table(listed)
        yield ""
        shown = f"{offset + 1:,} to {offset + len(listed):,} of " * (len(listed) < total)
        more = f" --offset {found['nextOffset']} lists the next." * bool(found["nextOffset"])
        yield f"{shown}{plural(total, 'session')}.{more} `miner session ID` shows one."
    elif total:
        yield f"--offset {offset} is past the last of {plural(total, 'session')}."
    elif not found["unattended"]:
        yield from no_match(found["coverage"])
    if left_out := found["unattended"]:
        yield f"--unattended adds {plural(left_out, 'session')} of subagents and scripts."
    if unsupported := found["coverage"]["unsupported"]["sessions"]:
        yield f"Not listed: {plural(unsupported, 'session')} in a format that minerd cannot read."
    for other in found["coverage"]["mayBelong"]:
        option = shlex.join(["--project", other["path"]])
        yield f"{option} has {plural(other['sessions'], 'session')} that may belong here."


def _table(listed: list[dicts.ListedSession]) -> Iterator[str]:
    """A column that would say the same of every session is left out, for the prompts' sake."""
    columns = {
        "ID": [each["reference"] for each in listed],
        "Last prompt": [_when(each["lastPromptAt"]) for each in listed],
        "Project": [_clipped(each["projectName"], _LONGEST_PROJECT) for each in listed],
        "Harness": [harness_name(each["harness"]) for each in listed],
        ">Prompts": [f"{each['prompts']:,}" for each in listed],
    }
    for title in "Project", "Harness":
        if len(set(columns[title])) == 1:
            del columns[title]
    # A session that only its path tells apart has that on a line of its own.
    paths = [name if "/" in name else "" for name in columns["ID"]]
    columns["ID"] = ["↓" if path else name for name, path in zip(columns["ID"], paths, strict=True)]
    heading, *rows = table(list(columns), zip(*columns.values(), strict=True))
    room = max(_NARROWEST_TEXT, _columns() - len(heading) - 2)
    yield Heading(f"{heading}  First prompt")
    for row, each, path in zip(rows, listed, paths, strict=True):
        yield f"{row}  {_clipped(each['firstPrompt'], room)}".rstrip()
        yield from [f"  {_one_line(path)}"] * bool(path)


def pages(
    first: dicts.SessionPage, rest: Iterable[dicts.SessionPage], detail: str
) -> Iterator[str]:
    """`rest` is read as the lines are printed, so a session of any size takes little memory."""
    facts, last = first["session"], first
    yield from _opening(facts)
    transcript = _Transcript(first["lines"])
    for last in chain([first], rest):
        for passage in last["passages"]:
            yield from transcript.lines(passage)
    yield ""
    if first["around"] and not any(each["marked"] for each in first["passages"]):
        yield f"Line {first['around']} holds nothing that was said or done."
    elif not first["passages"]:
        yield "Nothing was said or done here."
    if damaged := first["damagedLines"]:
        yield f"Lines that could not be read: {', '.join(map(str, damaged))}"
    again = _command(facts) + f" --detail {detail}" * (detail != "standard")
    if first["earlier"]:
        yield f"Earlier:    {again} --before {first['earlier']}"
    if last["later"]:
        yield f"Later:      {again} --from {last['later']}"
    yield from _family(first)
    resume = first["resume"]
    if resume["command"]:
        yield Heading(f"Resume:     {resume['command']}")
    if resume["note"]:
        yield f"{'' if resume['command'] else 'Resume:':<12}{resume['note']}"


def _opening(facts: dicts.SessionFacts) -> Iterator[str]:
    where = f" in {facts['projectName']}" if facts["projectName"] else ""
    title = f"{harness_name(facts['harness'])} session {facts['sessionId']}{where}"
    yield Heading(_one_line(title))
    size = f"{plural(facts['prompts'], 'prompt')} of yours, {format_size(facts['bytes'])}"
    yield f"Begun {_when(facts['startedAt'])}; {size}"
    yield _one_line(facts["source"])


def _family(page: dicts.SessionPage) -> Iterator[str]:
    if parent := page["parent"]:
        yield f"Started by: {_command(parent)}"
    for count, each in enumerate(page["subagents"][:_SUBAGENTS_SHOWN]):
        yield f"{'' if count else 'Subagents:':<12}{_command(each)}  # {_when(each['startedAt'])}"
    if more := page["subagents"][_SUBAGENTS_SHOWN:]:
        yield f"{'':<12}and {len(more):,} more, listed by --json"


def _command(facts: dicts.SessionFacts) -> str:
    return _one_line(shlex.join(["miner", "session", facts["reference"]]))


class _Transcript:
    """History's text is always indented, so none of it can pass for a speaker or a command."""

    def __init__(self, last_line: int) -> None:
        self._digits = len(str(last_line))
        self._margin = " " * (self._digits + _SPEAKER_WIDTH + 3)
        self._width = max(_NARROWEST_TEXT, min(_columns(), _WIDEST_PAGE) - len(self._margin))
        self._is_first, self._abandoned = True, False

    def lines(self, passage: dicts.SessionPassage) -> Iterator[str]:
        goes_on = passage["continued"] and not self._is_first
        if not goes_on and (self._is_first or passage["speaker"] == "human"):
            yield from ("", _when(passage["timestamp"]))
        if passage["abandoned"] != self._abandoned:
            yield "(a branch that was left)" if passage["abandoned"] else "(end of that branch)"
        self._is_first, self._abandoned = False, passage["abandoned"]
        speaker = "thinking" if passage["kind"] == "thinking" else passage["speaker"]
        label = f"{run_text.speaker(speaker)}{' ✗' * passage['failed']}"
        start = f"{'>' if passage['marked'] else ' '} {passage['line']:>{self._digits}} {label}"
        bold = passage["marked"] or passage["speaker"] == "human"
        for count, text in enumerate(self._wrapped(passage["text"].removesuffix("\n"))):
            margin = self._margin if count or goes_on else start.ljust(len(self._margin))
            line = f"{margin}{text}".rstrip()
            yield Heading(line) if bold and line else line

    def _wrapped(self, text: str) -> Iterator[str]:
        """A pipe gets whole lines, for `grep`."""
        from rich.cells import cell_len, chop_cells

        for line in text.expandtabs(4).split("\n"):
            if not _to_terminal() or cell_len(line) <= self._width:
                yield line
                continue
            for part in textwrap.wrap(line, self._width, break_on_hyphens=False):
                yield from [part] if part.isascii() else chop_cells(part, self._width)


def _to_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def _columns() -> int:
    return shutil.get_terminal_size((160, 24)).columns


def _clipped(text: str, cells: int) -> str:
    from rich.cells import cell_len, chop_cells

    return text if cell_len(text) <= cells else f"{chop_cells(text, cells - 1)[0].rstrip()}…"


def _one_line(text: str) -> str:
    return text.replace("\n", "\\n")


def _when(moment: str | None) -> str:
    if not moment:
        return "(no date)"
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M")
