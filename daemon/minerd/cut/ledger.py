"""Turns passages into a task's `ledger.json`, and a ledger with its snippet back into passages."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import cast

import orjson

from minerd.base.run_format import stamped, upgraded
from minerd.cut import old_ledgers
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.snippet import texts_by_label
from minerd.cut.stored import LEDGER, LEDGER_REVISION, LabelRow, SessionLabels, TaskLedger


def write_ledger(passages: Sequence[Passage]) -> bytes:
    sessions: list[SessionLabels] = []
    current = None
    for passage in passages:
        if passage.session is not current:
            current = passage.session
            sessions.append(
                {
                    "source": current.source,
                    "sessionId": current.session_id,
                    "project": current.project,
                    "projectName": current.project_name,
                    "folder": current.folder,
                    "inside": current.inside,
                    "harness": current.harness,
                    "labels": [],
                }
            )
        sessions[-1]["labels"].append(_row(passage))
    ledger: TaskLedger = {"revision": LEDGER_REVISION, "sessions": sessions}
    return orjson.dumps(stamped(ledger), option=orjson.OPT_APPEND_NEWLINE)


def read_ledger(ledger: bytes) -> TaskLedger:
    stored: TaskLedger = upgraded("task-ledger", orjson.loads(ledger), Path(LEDGER))
    return stored


class PassagesByLabel(Mapping[str, Passage]):
    """A task's passages. Each is made when it is asked for, since a check needs only a few."""

    def __init__(self, snippet: bytes, ledger: bytes) -> None:
        self._texts = texts_by_label(snippet.decode())
        stored = read_ledger(ledger)
        old_ledgers.fill_in(stored, self._texts)
        self._rows: dict[str, tuple[LabelRow, SessionRef]] = {}
        for listed in stored["sessions"]:
            session = _session(listed)
            self._rows |= {row["label"]: (row, session) for row in listed["labels"]}

    def __getitem__(self, label: str) -> Passage:
        row, session = self._rows[label]
        return _passage(row, session, self._texts[label])

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def read_passages(snippet: bytes, ledger: bytes) -> list[Passage]:
    return list(PassagesByLabel(snippet, ledger).values())


def _session(listed: SessionLabels) -> SessionRef:
    return SessionRef(
        source=listed["source"],
        session_id=listed["sessionId"],
        project=listed["project"],
        harness=listed["harness"],
        project_name=listed.get("projectName", ""),
        folder=listed.get("folder", ""),
        inside=listed.get("inside", ""),
    )


def _row(passage: Passage) -> LabelRow:
    row: LabelRow = {
        "label": passage.label,
        "speaker": passage.speaker,
        "kind": passage.kind,
        "entry": passage.entry,
        "line": passage.line,
        "cycle": passage.cycle,
        "time": passage.time,
        "abandoned": passage.abandoned,
        "model": passage.model,
        "tool": passage.tool,
        "action": passage.action,
        "target": passage.target,
        "outcome": passage.outcome,
        "exitCode": passage.exit_code,
        "callEntry": passage.call_entry,
        "revises": passage.revises,
        "follows": passage.follows,
        "before": passage.before,
        "continued": passage.continued,
        "command": passage.command,
        "arguments": passage.arguments,
        "waits": passage.waits,
        "images": passage.images or None,
        "spans": passage.spans,
        "partial": passage.partial,
        "pasted": passage.pasted,
    }
    stated = {key: value for key, value in row.items() if value is not None and value is not False}
    return cast(LabelRow, stated)


def _passage(row: LabelRow, session: SessionRef, text: str) -> Passage:
    passage = Passage(
        text=text,
        session=session,
        label=row["label"],
        speaker=row["speaker"],
        kind=row["kind"],
        entry=row["entry"],
        line=row["line"],
        cycle=row["cycle"],
        time=row["time"],
    )
    # As keywords, so many fields would take half as long again.
    passage.abandoned = row.get("abandoned", False)
    passage.model = row.get("model")
    passage.tool = row.get("tool")
    passage.action = row.get("action")
    passage.target = row.get("target")
    passage.outcome = row.get("outcome")
    passage.exit_code = row.get("exitCode")
    passage.call_entry = row.get("callEntry")
    passage.revises = row.get("revises", False)
    passage.follows = row.get("follows")
    passage.before = row.get("before")
    passage.continued = row.get("continued", False)
    passage.command = row.get("command")
    passage.arguments = row.get("arguments")
    passage.waits = row.get("waits", False)
    passage.images = row.get("images") or 0
    passage.spans = row.get("spans")
    passage.partial = row.get("partial", False)
    passage.pasted = row.get("pasted")
    return passage
