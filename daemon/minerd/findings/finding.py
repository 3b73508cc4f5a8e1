"""Findings: as an analyst writes them, and as they are once checked against the cut."""

from dataclasses import dataclass, field

from minerd.cut.passage import Speaker
from minerd.findings.instruction_files import Rule
from minerd.findings.kinds import count_occurrences

# The labels of the entries that simple rules flag in a snippet, by kind of finding.
Pointers = dict[str, list[str]]


@dataclass(slots=True)
class Citation:
    label: str
    quote: str
    context: bool = False
    line: int = 0  # Where it stands in the analyst's output.
    kind: str = ""  # Without one, it has the kind that its draft states.


@dataclass(slots=True)
class Skill:
    """What a chore proposes. The proposal beside it says when to use it."""

    name: str
    steps: list[str]


@dataclass(slots=True)
class Claim:
    """What a draft, a merge and a finding all say."""

    title: str
    kind: str
    prose: str = ""
    proposal: str | None = None  # In a merge, "" declines the proposals of its inputs.
    key: str | None = None  # Names the subject, so that code can bring like findings together.
    skill: Skill | None = field(default=None, kw_only=True)
    # It is one line of a `Seen once` list, which a synthesis need not mention.
    listed: bool = field(default=False, kw_only=True)


@dataclass(slots=True)
class Draft(Claim):
    """A finding of one task, not yet checked."""

    citations: list[Citation] = field(default_factory=list)
    line: int = 0


@dataclass(slots=True)
class Merge(Claim):
    """A finding of a synthesis, not yet checked. Its evidence is that of the findings it merges."""

    merges: list[str] = field(default_factory=list)
    line: int = 0
    status: str | None = None
    rule: str | None = None  # The label of the instruction that the status speaks of.
    lead: str | None = None  # A quote's reference, or the id of an input whose first quote leads.


@dataclass(slots=True)
class Synthesis:
    answer: str = ""
    merges: list[Merge] = field(default_factory=list)
    dropped: list[tuple[str, str]] = field(default_factory=list)  # Finding id and reason.


@dataclass(slots=True, unsafe_hash=True)
class Evidence:
    """A verified quote. All but the quote and the context flag comes from the cut."""

    quote: str
    context: bool
    speaker: Speaker
    time: int
    session_id: str
    source: str
    line: int
    cycle: int
    project: str
    task: str
    label: str
    before: str | None = None  # What the agent did or said last before it.
    pasted: bool = False  # The human pasted the words, and may not have written them.
    # These two do not tell quotes apart, so a merge keeps the first of two that differ only here.
    kind: str = field(default="", compare=False)  # It stays the same through every merge.
    lead: bool = field(default=False, compare=False)  # The last round chose it to be shown first.

    @property
    def reference(self) -> str:
        return f"{self.task}/{self.label}"


@dataclass(slots=True)
class Finding(Claim):
    id: str = ""
    evidence: list[Evidence] = field(default_factory=list)
    status: str | None = None
    rule: Rule | None = None
    # Proposals of its inputs that a merge neither took nor replaced.
    other_proposals: list[str] = field(default_factory=list)

    @property
    def counted(self) -> list[Evidence]:
        return [item for item in self.evidence if not item.context]

    @property
    def sessions(self) -> int:
        return len({item.source for item in self.counted})

    @property
    def occurrences(self) -> int:
        return self.occurrences_since(0)

    @property
    def kinds(self) -> dict[str, int]:
        return count_occurrences(((e.source, e.cycle), e.kind or self.kind) for e in self.counted)

    @property
    def projects(self) -> list[str]:
        return sorted({item.project for item in self.counted})

    def occurrences_since(self, time: int) -> int:
        return len({(item.source, item.cycle) for item in self.counted if item.time >= time})
