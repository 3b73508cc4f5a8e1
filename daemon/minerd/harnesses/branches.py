"""Finds what a conversation left behind when it went back to an earlier point."""

from dataclasses import dataclass, field


class BranchedEarlier(Exception):
    """An appended entry does not continue where the last read ended. Read from the start."""


@dataclass(slots=True)
class Branches:
    """Steps are numbered in the order of the file, and each follows the one before unless it jumps.

    A step is an entry for `Tree`, and a run of entries for `Flow`.
    """

    resumed: bool = False  # The steps of the earlier read are forgotten.
    _jumps: list[tuple[int, int]] = field(default_factory=list)

    def look_back(self) -> None:
        """Call it before looking for an earlier step. Raises BranchedEarlier."""
        if self.resumed:
            raise BranchedEarlier

    def jump(self, step: int, parent: int) -> None:
        self._jumps.append((step, parent))

    def abandoned(self, last: int) -> list[tuple[int, int]]:
        """The first and last step of each stretch that is off the path to `last`."""
        stretches = []
        on_path = last
        for step, parent in reversed(self._jumps):
            if step <= on_path:
                stretches.append((parent + 1, step - 1))
                on_path = parent
        return stretches[::-1]
