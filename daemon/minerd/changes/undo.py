"""Works out the edits that take a change back, and keep whatever was done since. It blocks."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from minerd.changes import files
from minerd.changes.files import Edit
from minerd.changes.record import Record
from minerd.changes.rule_lines import HEADING, Lines
from minerd_protocol.errors import ChangeRefused, StaleChange


def undoing(record: Record, others: Iterable[Record]) -> list[Edit]:
    made = {edit.path for each in [record, *others] for edit in each.edits if edit.before is None}
    edits = []
    for edit in reversed(record.edits):
        now = files.read(edit.path, is_link=edit.is_link)
        if now == edit.before:
            continue
        if now == edit.after:
            restored = edit.before
        elif now is None or edit.is_link or record.form == "skill":
            raise _changed(edit.path, "is gone" if now is None else "was edited since")
        else:
            restored = _without(edit, Lines(now))
        # An empty file that minerd made would still turn another one off.
        if restored == b"" != edit.before and edit.path in made and record.action == "add":
            restored = None
        edits.append(Edit(edit.path, now, restored, edit.is_link))
    return edits


def still_standing(record: Record) -> Iterator[Path]:
    """The files that still have its words."""
    for edit in record.edits if record.is_applied else ():
        with suppress(OSError, ChangeRefused):
            if not edit.is_link and (now := files.read(edit.path)) is not None:
                _, _, added = _difference(edit)
                if record.form == "skill" or (added and Lines(now).find(added)):
                    yield edit.path


def _difference(edit: Edit) -> tuple[int, list[str], list[str]]:
    """Where the rule is, the lines that were removed, and its own line without its heading."""
    before, after = Lines(edit.before or b"").texts, Lines(edit.after or b"").texts
    start = files.shared_length(before, after)
    same = files.shared_length(before[start:][::-1], after[start:][::-1])
    added = [text for text in after[start : len(after) - same] if text not in ("", HEADING)]
    return start, before[start : len(before) - same], added


def _without(edit: Edit, now: Lines) -> bytes:
    start, removed, added = _difference(edit)
    if not added:
        return now.spliced(_gap(edit, start, now), removed)
    if len(found := now.find(added)) != 1:
        how = "has that rule twice" if found else "no longer has that rule as it was written"
        raise _changed(edit.path, how)
    return _without_empty_section(Lines(now.spliced(found[0], removed)))


def _gap(edit: Edit, start: int, now: Lines) -> range:
    """Where a removed rule stood: after the line before it, or else before the one after it."""
    texts = Lines(edit.after or b"").texts
    for lines, end in ((texts[max(start - 1, 0) : start], 1), (texts[start : start + 1], 0)):
        if any(map(str.strip, lines)) and len(found := now.find(lines)) == 1:
            return range(found[0].start + end, found[0].start + end)
    raise _changed(edit.path, "has changed around the place where that rule stood")


def _without_empty_section(lines: Lines) -> bytes:
    for span in lines.find(["", HEADING, ""]):
        following = next(filter(str.strip, lines.texts[span.stop :]), "#")
        if following.startswith("#"):
            return lines.spliced(span, [])
    return lines.spliced(range(0), [])


def _changed(path: Path, how: str) -> StaleChange:
    hint = "Change it by hand. `miner undo --json` has the diff of every change."
    return StaleChange(f"{path} {how}, so nothing was undone.", hint)
