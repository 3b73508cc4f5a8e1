import pytest

from minerd.analysts.signals.table import SIGNALS, detect
from minerd.cut.passage import Passage, SessionRef
from minerd.findings.finding import Evidence, Finding


class Session:
    """Builds the passages of one session, and checks what is promised of every draft."""

    def __init__(self, name="one", project="/work/shop"):
        self.ref = SessionRef(f"/history/{name}.jsonl", name, project, "pi")
        self.passages = []
        self.cycle = 1

    def add(self, text, speaker="tool", kind="call", **fields):
        n = len(self.passages) + 1
        fields.setdefault("call_entry", n)
        self.passages.append(
            Passage(text, self.ref, speaker, kind, n, n, self.cycle, n, label=f"E{n}", **fields)
        )
        return self

    def run(self, command, output="", code=1, **fields):
        fields.setdefault("outcome", "ok" if code == 0 else "error")
        fields |= {"tool": "bash", "action": "shell", "command": command, "exit_code": code}
        return self._call(f"$ {command}", output, **fields)

    def file(self, action, path, error=None, **fields):
        fields |= {"tool": action, "action": action, "target": path}
        outcome = "error" if error else "ok"
        return self._call(f"{action} {path} (+2 lines)", error or "", outcome=outcome, **fields)

    def _call(self, line, output, **fields):
        text = f"{line}\n{output}".strip()
        return self.add(text, spans=[(len(line) + 1, len(text))], **fields)

    def next_cycle(self):
        self.cycle += 1
        return self

    def drafts(self, kind):
        drafts = detect(self.passages)
        for draft in drafts:
            assert draft.kind in {signal.kind for signal in SIGNALS}
            assert draft.citations
            assert "\n" not in f"{draft.title}{draft.key}{draft.prose}{draft.proposal}"
            for citation in draft.citations:
                text = self.passages[int(citation.label[1:]) - 1].text
                lines = [" ".join(line.split()) for line in text.split("\n")]
                assert citation.quote
                assert any(citation.quote in line for line in lines)
                assert len(citation.quote) >= 12 or citation.quote in lines
        return [draft for draft in drafts if draft.kind == kind]

    def findings(self, kind):
        return [
            Finding(
                *(draft.title, draft.kind, draft.prose, draft.proposal, draft.key),
                id=f"{self.ref.session_id}/F{number}",
                evidence=[self._evidence(citation) for citation in draft.citations],
            )
            for number, draft in enumerate(self.drafts(kind), 1)
        ]

    def _evidence(self, citation):
        passage, ref = self.passages[int(citation.label[1:]) - 1], self.ref
        return Evidence(
            *(citation.quote, False, passage.speaker, passage.time, ref.session_id, ref.source),
            *(passage.line, passage.cycle, ref.project, "T0001", citation.label),
        )


@pytest.fixture
def new_session():
    return Session


@pytest.fixture
def session():
    return Session()
