"""When and where an order holds. Without these words, it would say more than the human did."""

import re
from collections.abc import Sequence

from minerd.analysts.signals.human.clauses import Clause

_WHEN = "if|unless|when|whenever|before|after|once|until|except|every time|each time|as you go"
_WHEN_IN_JAPANESE = "たら|なら|れば|とき|時[はに]|際[はに]|場合|[前後][にで]|てから"
CONDITION = re.compile(rf"\b(?:{_WHEN})\b|{_WHEN_IN_JAPANESE}", re.IGNORECASE)
_SCOPE = re.compile(
    rf"(?:only )?(?:{_WHEN}|on|in|for|during|inside|outside|within|at)\b"
    rf"|.*(?:{_WHEN_IN_JAPANESE}|は|だけ)$",
    re.IGNORECASE,
)
_SCOPE_AFTER = re.compile(rf"(?:,? (?:but )?(?:only )?(?:{_WHEN})\b|,? but only)[^,;.?!]*", re.I)
_FULL_STOP = re.compile(r"[.!?] |[。！？]")
# With these, an order is meant for the present only.
FOR_NOW = re.compile(
    r"\b(?:yet|for now|right now|today|tonight|this time|just this once"
    r"|(?:for|in|on) this (?:task|one|session|pr|branch|ticket|change))\b"
    r"|今回|今は|今日|まだ|一旦|いったん|とりあえず|ひとまず",
    re.IGNORECASE,
)


def is_scope(clause: Clause) -> bool:
    return _SCOPE.match(clause.text) is not None


def in_scope(sentence: str, clauses: Sequence[Clause], at: int) -> str:
    """One of a sentence's clauses, with those around it that limit it."""
    starts: list[int] = []
    end = 0
    for clause in clauses[: at + 1]:
        starts.append(sentence.index(clause.text, end))
        end = starts[-1] + len(clause.text)
    # A condition reaches across other orders, as in "if it fails, stop and tell me".
    before = (n for n in range(at) if not _FULL_STOP.search(sentence, starts[n], starts[at]))
    first = next((n for n in before if is_scope(clauses[n])), at)
    after = _SCOPE_AFTER.match(sentence, end)
    return sentence[starts[first] : after.end() if after else end]
