"""Numbers for entries that depend on their time alone, and on their order within a millisecond."""

from dataclasses import dataclass, field

from minerd.harnesses.keys import key_of

_PER_MILLISECOND = 100_000


def script_moment(time: int, call_id: str) -> int:
    """That of a call made by a script. It leaves the order of the other entries alone."""
    return key_of(time, call_id)


@dataclass(slots=True)
class Moments:
    """Gives out `Entry.moment`."""

    time: int = 0
    order: dict[int, int] = field(default_factory=dict)

    def of(self, time: int, fingerprint: int) -> int:
        """An entry that is written twice gets the same number."""
        if time != self.time:
            self.time, self.order = time, {fingerprint: 0}
            return time * _PER_MILLISECOND
        return time * _PER_MILLISECOND + self.order.setdefault(fingerprint, len(self.order))

    def copy(self) -> "Moments":
        return Moments(self.time, dict(self.order))
