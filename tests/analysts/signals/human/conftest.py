from itertools import count

import pytest

from minerd.analysts.signals import table
from minerd.analysts.signals.human import repetitions
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.phrases import INTERRUPTED
from minerd.findings.checks import Snippet, check_drafts
from minerd.findings.finding import Evidence, Finding
from minerd.tasks.rounds import merged_finding


class Chat:
    """The passages of one session. Each method appends one and returns self."""

    def __init__(self, number, project):
        source, self.day = f"S{number}", number * 86_400_000
        self.session = SessionRef(source, source, project, "pi")
        self.passages = []
        self.cycle = 0
        self.follows = "start"

    def add(self, text, speaker, kind, then, **fields):
        n = len(self.passages) + 1
        place = n, n, self.cycle, self.day + n
        self.passages.append(
            Passage(text, self.session, speaker, kind, *place, label=f"E{n}", **fields)
        )
        self.follows = then
        return self

    def human(self, text, **fields):
        self.cycle += 1
        return self.add(text, "human", "message", "work", follows=self.follows, **fields)

    def agent(self, text="Done."):
        return self.add(text, "assistant", "message", "answer")

    def edit(self, path="src/cart.ts"):
        return self.add(f"edit {path}", "tool", "call", "work", action="edit", target=path)

    def run(self, command, outcome="ok"):
        facts = {"action": "shell", "command": command, "outcome": outcome, "spans": []}
        return self.add(f"$ {command}", "tool", "call", "work", **facts)

    def abort(self):
        return self.add(INTERRUPTED, "human", "interruption", "interruption")

    def error(self):
        return self.add("Connection error.", "harness", "provider-error", "error")

    def drafts(self, kind):
        return [draft for draft in table.detect(self.passages) if draft.kind == kind]

    def findings(self, kind):
        passages = {passage.label: passage for passage in self.passages}
        source, project = self.session.source, self.session.project
        for n, draft in enumerate(self.drafts(kind)):
            finding = Finding(draft.title, kind, key=draft.key, id=f"{source}/F{n}")
            for cited in draft.citations:
                at = passages[cited.label]
                assert cited.quote in " ".join(at.text.split())
                place = (at.time, source, source, at.line, at.cycle, project, source, at.label)
                finding.evidence.append(Evidence(cited.quote, cited.context, at.speaker, *place))
            yield finding


@pytest.fixture
def chat():
    """Starts a session that has a file and a day of its own."""
    sources = count()
    return lambda project="/shop": Chat(next(sources), project)


@pytest.fixture
def reply(chat):
    """A session in which the human says `text` after the agent has edited and answered."""

    def build(text, project="/shop"):
        return chat(project).human("Begin").edit().agent().human(text)

    return build


@pytest.fixture
def merged():
    """Merges the sessions' findings of one kind, and checks that each is accounted for once."""

    def merge(kind, *chats):
        findings = [finding for each in chats for finding in each.findings(kind)]
        synthesis = table.merge(findings)
        ids = [id for group in synthesis.merges for id in group.merges]
        ids += [id for id, _ in synthesis.dropped]
        assert sorted(ids) == sorted(finding.id for finding in findings)
        return synthesis

    return merge


@pytest.fixture
def habits(chat):
    """The findings for these sessions. A text stands for a session that it opens."""

    def find(*sessions):
        chats = [chat().human(each) if isinstance(each, str) else each for each in sessions]
        tasks = {f"T{n:04}": each.passages for n, each in enumerate(chats, 1)}
        prompts = [prompt for id, own in tasks.items() for prompt in table.read(id, own).prompts]
        inputs = {
            finding.id: finding
            for id, drafts in sorted(repetitions.drafts_by_task(prompts).items())
            for finding in check_drafts(drafts, Snippet(id, tasks[id]), [])
        }
        merges = table.merge(list(inputs.values())).merges
        return [merged_finding(merge, "R1/S0001/F1", inputs) for merge in merges]

    return find
