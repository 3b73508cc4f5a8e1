"""What a signal is given."""

from collections.abc import Sequence
from functools import cached_property

from minerd.analysts.signals.failures.diagnosis import DiagnosedCall, diagnose
from minerd.analysts.signals.failures.shown_calls import calls_in
from minerd.analysts.signals.human.turns import PromptTurn, split_turns
from minerd.analysts.signals.human.weighing import Correction, find_corrections
from minerd.cut.passage import Passage


class SessionPart:
    """The passages that one task holds of one session. What signals share is worked out once."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages

    @cached_property
    def turns(self) -> list[PromptTurn]:
        return split_turns(self.passages)

    @cached_property
    def corrections(self) -> list[Correction | None]:
        """For each of `turns`, the correction that its prompt makes."""
        return find_corrections(self.turns)

    @cached_property
    def calls(self) -> list[DiagnosedCall]:
        """Each call, with why it failed."""
        return [(call, diagnose(call)) for call in calls_in(self.passages)]
