"""Fills in the fields that the first release's ledgers lack, from the text of their snippets.

The wording here is what that release wrote. It stays as it is, whatever becomes of `phrases.py`.
"""

import re
from collections.abc import Mapping

from minerd.cut.passage import GAP
from minerd.cut.stored import LabelRow, TaskLedger
from minerd.cut.text import spans_between

_WAITING = " ⏎ # waiting for the command that was started earlier"
_SILENT_PROVIDER = "[the provider failed without a message]"
_LEFT_OUT = re.compile(r"\[… [^\]\n]{1,20} left out\]")
_MARK_IN_OUTPUT = re.compile(rf"{_LEFT_OUT.pattern}|\n?^\[result: [^\]\n]*\]$", re.MULTILINE)
# The excerpt of an edit, or at full detail all of its lines, stood beside its output.
_BESIDE_AN_EDIT = re.compile(r"^(?:[-+](?: .*)?|\[(?:result:|…) .*\])$\n?", re.MULTILINE)
_IMAGES = re.compile(r"\[([\d,]+) images? left out\]")


def fill_in(ledger: TaskLedger, texts: Mapping[str, str]) -> None:
    """`texts` has the text under each label. A ledger that lacks nothing is left as it is."""
    if "revision" in ledger:
        return
    for session in ledger["sessions"]:
        for row in session["labels"]:
            _fill_in_row(row, texts[row["label"]])


def _fill_in_row(row: LabelRow, text: str) -> None:
    rest, _, last_line = text.rpartition("\n")
    if images := _IMAGES.fullmatch(last_line):
        row["images"], text = int(images[1].replace(",", "")), rest
    if row["kind"] == "call":
        # The later part of a split entry has no line that names its call.
        head = "" if row.get("continued") else text.partition("\n")[0]
        start = len(head) + 1 if head else 0
        edited = row.get("action") in ("edit", "write") and row.get("outcome") == "ok"
        marks = _BESIDE_AN_EDIT if edited else _MARK_IN_OUTPUT
        row["spans"] = spans_between(marks, text, start, len(text))
        if head:
            _fill_in_call(row, head)
    elif row["kind"] == "provider-error" and text == _SILENT_PROVIDER:
        row["spans"] = []
    elif row["kind"] in ("message", "provider-error") and (images or _LEFT_OUT.search(text)):
        row["spans"] = spans_between(_LEFT_OUT, text, 0, len(text))


def _fill_in_call(row: LabelRow, head: str) -> None:
    asked = _LEFT_OUT.sub(GAP, head.removesuffix(_WAITING)).replace(" ⏎ ", "\n")
    if row.get("action") == "shell":
        row["command"], row["waits"] = asked[len("$ ") :], head.endswith(_WAITING)
    elif row.get("action") == "other" and row.get("outcome") == "error":
        row["arguments"] = asked.removeprefix(f"{row.get('tool')} ")
