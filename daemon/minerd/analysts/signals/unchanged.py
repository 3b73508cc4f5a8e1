"""What the signals need not do again for a task that an earlier run had too. All of it blocks.

A task's prompts depend only on its snippet and ledger. Its analysis also depends on the habits that
cite it, which are found anew in every run.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import orjson

from minerd.base.run_cache import Note, code_digest, find_notes, key_of, write_notes
from minerd.cut.finished import CutTask, read_checked
from minerd.cut.stored import LEDGER, SNIPPET
from minerd.tasks.outputs import RECORD, Output
from minerd.tasks.stored import StoredAccepted
from minerd_protocol.errors import RunDamaged

_PROMPTS, _ANALYSES = "prompts", "analyses"


class SignalsCache:
    """Its dictionaries are by task. What a run adds to them is noted for the next one."""

    def __init__(self, run: Path, tasks: Sequence[CutTask], earlier: Sequence[Path]) -> None:
        code = code_digest()
        self._run, self._earlier = run, earlier
        self._keys = {t.id: key_of(code, t.digests[SNIPPET], t.digests[LEDGER]) for t in tasks}
        self._analysis_keys: dict[str, str] = {}
        self.prompts = {id: note.json for id, note in self._find(_PROMPTS, self._keys).items()}
        self.records: dict[str, str] = {}  # The digest of each `accepted.json`.

    def earlier_analyses(self, habits: Mapping[str, bytes]) -> dict[str, Note]:
        self._analysis_keys = {
            id: key_of(key, habits.get(id, b"").decode()) for id, key in self._keys.items()
        }
        return self._find(_ANALYSES, self._analysis_keys)

    def write(self) -> None:
        write_notes(self._run, _PROMPTS, {key: self.prompts[id] for id, key in self._keys.items()})
        analyses = {
            key: orjson.dumps([id, self.records[id]])
            for id, key in self._analysis_keys.items()
            if id in self.records
        }
        write_notes(self._run, _ANALYSES, analyses)

    def _find(self, name: str, keys: Mapping[str, str]) -> dict[str, Note]:
        found = find_notes(self._earlier, name, keys.values())
        return {id: found[key] for id, key in keys.items() if key in found}


def earlier_analysis(note: Note, task: CutTask) -> tuple[bytes, StoredAccepted] | None:
    """Its text, and its record as this task would have it. None if the run is not whole."""
    earlier_id, digest = orjson.loads(note.json)
    output = Output(note.run, earlier_id)
    try:
        record: StoredAccepted = orjson.loads(read_checked(output.folder / RECORD, digest))
        text = read_checked(output.published, record["output"])
    except (RunDamaged, OSError):
        return None
    record["inputs"] = task.digests
    for finding in record["findings"]:
        finding["id"] = task.id + finding["id"].removeprefix(earlier_id)
        for item in finding["evidence"]:
            item["task"] = task.id
    return text, record
