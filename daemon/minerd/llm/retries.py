"""When a failed call is made again, and after how long a pause."""

import random
from dataclasses import dataclass

from minerd.llm.failures import CallFailure

_TRIES = 3
_LONGEST_PAUSE_FACTOR = 32


@dataclass
class Retries:
    """Counts the failures of one question."""

    backoff_seconds: float
    # Rate limits that are waited out without using up a try. With none, each uses one up.
    patient_waits: int = 0
    tries: int = 0
    waits: int = 0

    def allow(self, failure: CallFailure) -> bool:
        """Notes the failure, and says whether to ask again."""
        if failure.next_step == "wait" and self.patient_waits:
            self.waits += 1
            return self.waits <= self.patient_waits
        self.tries += 1
        return failure.next_step in ("again", "wait") and self.tries < _TRIES

    def pause(self) -> float:
        """Seconds. They vary, so that calls which failed together do not return together."""
        factor: int = min(2 ** (self.waits + self.tries - 1), _LONGEST_PAUSE_FACTOR)
        return self.backoff_seconds * factor * random.uniform(1, 1.5)
