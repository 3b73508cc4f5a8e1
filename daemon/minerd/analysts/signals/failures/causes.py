"""The shape of a known cause of failure. The causes themselves are in the `*_causes` modules."""

from collections import defaultdict
from dataclasses import dataclass

from minerd.analysts.signals.failures.keys import write_key
from minerd.findings.finding import Claim

KIND = "tool-failure"


@dataclass(slots=True, frozen=True)
class FailureCause:
    """A known reason why a call fails, and the words of its finding.

    The texts may hold `{name}` (what the pattern captured), `{actor}` and `{project}`.
    Those that the title holds are part of the key, and no other may occur in prose or proposal.
    Any other field is an aside, which is empty unless it is given.
    """

    key: str
    pattern: str  # It is in RE2's syntax, and matches within one line of output.
    title: str
    prose: str
    proposal: str | None = None

    def claim(self, project: str = "", actor: str = "", name: str = "", **asides: str) -> Claim:
        subjects = {"project": project, "actor": actor, "name": name}
        subject = [value for field, value in subjects.items() if f"{{{field}}}" in self.title]
        names = defaultdict(str, subjects | asides)
        return Claim(
            title=self.title.format_map(names),
            kind=KIND,
            prose=self.prose.format_map(names),
            proposal=self.proposal and self.proposal.format_map(names),
            key=write_key(self.key, *subject),
        )
