"""The shape of a known cause of failure. The causes themselves are in the `*_causes` modules."""

from dataclasses import dataclass

from minerd.findings.finding import Claim
from minerd.findings.kinds import SELF_CORRECTED

KIND = "tool-failure"


@dataclass(slots=True, frozen=True)
class FailureCause:
    """A known reason why a call fails.

    The texts may hold the fields that `subjects` lists: `{project}`, `{actor}` (the command or
    tool), `{program}` (its first word) and `{name}` (what the pattern captured).
    """

    key: str
    pattern: str  # It is in RE2's syntax, and matches within one line of output.
    title: str = ""  # Without one, the cause is never a finding of its own.
    subjects: tuple[str, ...] = ()  # These follow `key` in a finding's key.
    # With no fix to show, it is told only once it has occurred in this many sessions, if at all.
    sessions: int | None = None
    condition: str = "`{actor}` fails"  # A rule that applies only then says "If …".
    slip: Claim | None = None  # The background that it counts towards.

    def claim(self, fields: dict[str, str]) -> Claim:
        key = ":".join((self.key, *(fields[name] for name in self.subjects if fields[name])))
        return Claim(self.title.format_map(fields), KIND, key=key)


def slip(key: str, title: str) -> Claim:
    """The title is a plural noun, since those of all slips are joined into one line."""
    return Claim(title, SELF_CORRECTED, key=key)
