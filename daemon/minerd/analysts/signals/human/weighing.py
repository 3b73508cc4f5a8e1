"""Decides whether a prompt says that the agent erred, from its words and what surrounds them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from minerd.analysts.signals.human.cues import ADMISSIONS, APOLOGY, CUES, Cue
from minerd.analysts.signals.human.terms import terms_of
from minerd.analysts.signals.human.turns import PromptTurn
from minerd.analysts.signals.human.wording import plain

# This is below the weight of plain wording, since the rules miss far more than they invent.
_ENOUGH = 2.5
_PLAIN_CUE = 3.0
# People also abort, and begin with "wait", to add a thought. The moment needs words to back it.
_LEAST_WORDS = 1.5
_CLEAR_CUE = 2.0
_AFTER = {"interruption": 1.0, "rewind": 1.0, "work": 0.5}
_AFTER_EDITS = 0.5
_AFTER_CORRECTION = 0.5
# A short prompt reacts to what was just done. A new task takes more words.
_TERSE = 0.5
_TERSE_CHARACTERS = 80
# A specification is full of "never" and "instead", so in a long prompt the light cues count less.
_LONG_PROMPT_SENTENCES = 6
_REPLY_OPENING = 160
_TELLING_TERMS = 3
_LEAD_IN_REACH = 4000
# Words in quotation marks are mentioned, not said: an error message, a label to be shown.
_MENTION = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`')


@dataclass(slots=True, frozen=True)
class Correction:
    """The sentence of a prompt that best shows what the agent got wrong."""

    sentence: str


def find_corrections(turns: Sequence[PromptTurn]) -> list[Correction | None]:
    """For each turn, the correction that its prompt makes. The first turn has no prompt."""
    found: list[Correction | None] = [None]
    for previous, turn in pairwise(turns):
        found.append(_correction(previous, turn, after_correction=found[-1] is not None))
    return found


def _correction(
    previous: PromptTurn, turn: PromptTurn, *, after_correction: bool
) -> Correction | None:
    if turn.prompt is None or turn.prompt.follows == "start" or turn.is_slash_command:
        return None
    if not turn.sentences or turn.only_carries_on:
        return None
    if turn.prompt.follows in ("error", "interruption") and turn.resends(previous):
        return None
    cues = [_cues(sentence, previous) for sentence in turn.sentences]
    weight = _weight_of_words(cues)
    reply = plain(turn.said[0].content[:_REPLY_OPENING]) if turn.said else ""
    admission = max(ADMISSIONS.matching(reply), default=0)
    # Agents say "you're right" to any idea. Only an apology speaks for words that show no cue.
    if weight <= 0 and admission < APOLOGY:
        return None
    if weight < _LEAST_WORDS and not admission:
        return None
    if weight + admission + _weight_of_moment(previous, turn, after_correction) < _ENOUGH:
        return None
    return Correction(_with_subject(turn, min(range(len(cues)), key=lambda at: _rank(cues[at]))))


def _cues(sentence: str, previous: PromptTurn) -> set[Cue]:
    cues = set(CUES.matching(plain(_MENTION.sub("x", sentence))))
    if cues and "?" in previous.last_words[-_REPLY_OPENING:]:
        # "No" may simply answer the agent's question.
        others = {cue for cue in cues if cue.name not in ("refusal", "opening no")}
        return cues if others == cues else others | {Cue("answer", 1)}
    return cues


def _weight_of_words(cues: list[set[Cue]]) -> float:
    """The strongest sentence counts in full; what the others add, by half."""
    strongest = max(cues, key=_total)
    others = {cue for found in cues if _total(found) > 0 for cue in found} - strongest
    if len(cues) > _LONG_PROMPT_SENTENCES:
        return sum(cue.weight / (1 if abs(cue.weight) >= _PLAIN_CUE else 2) for cue in strongest)
    return _total(strongest) + _total(others) / 2


def _total(cues: set[Cue]) -> float:
    return sum(cue.weight for cue in cues)


def _rank(cues: set[Cue]) -> tuple[float, bool]:
    """Light cues pile up in afterthoughts, so among them the earliest sentence wins."""
    total = _total(cues)
    return -total if any(cue.weight >= _CLEAR_CUE for cue in cues) else 0, total <= 0


def _weight_of_moment(previous: PromptTurn, turn: PromptTurn, after_correction: bool) -> float:
    assert turn.prompt is not None
    return (
        _AFTER.get(turn.prompt.follows or "", 0)
        + (_AFTER_EDITS if previous.edits else 0)
        + (_TERSE if turn.length <= _TERSE_CHARACTERS else 0)
        + (_AFTER_CORRECTION if after_correction else 0)
    )


def _with_subject(turn: PromptTurn, index: int) -> str:
    """An outburst or a lead-in says nothing by itself, so what follows is quoted with it."""
    sentence, *rest = turn.sentences[index : index + 2]
    if (
        turn.prompt
        and rest
        and (sentence.endswith(":") or len(terms_of(sentence)) < _TELLING_TERMS)
    ):
        # Both together are one quote, so they must stand side by side in the snippet.
        text = " ".join(turn.prompt.text[:_LEAD_IN_REACH].split())
        for joint in (" ", " - ", " * ", " 1. "):
            if (both := sentence + joint + rest[0]) in text:
                return both
    return sentence
