"""The shape of a known cause of failure. The causes themselves are in the `*_causes` modules."""

from collections import defaultdict
from dataclasses import dataclass

from minerd.findings.finding import Claim


@dataclass(slots=True, frozen=True)
class Cause:
    """The texts may hold `{name}` (what the pattern captured), `{actor}` and `{project}`.

    Those that the title holds are part of the key, and no other may occur in prose or proposal.
    Any other field is an aside, which is empty unless it is given.
    """

    key: str
    pattern: str  # In RE2's syntax, within one line of output.
    title: str
    prose: str
    proposal: str | None = None

    def claim(self, project: str = "", actor: str = "", name: str = "", **asides: str) -> Claim:
        subjects = {"project": project, "actor": actor, "name": name}
        subject = [value for field, value in subjects.items() if f"{{{field}}}" in self.title]
        names = defaultdict(str, subjects | asides)
        return Claim(
            title=self.title.format_map(names),
            kind="tool-failure",
            prose=self.prose.format_map(names),
            proposal=self.proposal and self.proposal.format_map(names),
            key=":".join([self.key, *subject]),
        )
