"""Reduces a session's prompts to phrases: what each clause does, and what it is about."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from minerd.analysts.signals.grouping import grouped
from minerd.analysts.signals.human.clauses import Clause, clauses_of
from minerd.analysts.signals.human.dictation import dictated_rules
from minerd.analysts.signals.human.scope import CONDITION, in_scope
from minerd.analysts.signals.human.sense import differ_in_sense
from minerd.analysts.signals.human.terms import (
    ENOUGH,
    LINK,
    REMEMBERED,
    Terms,
    links_in,
    terms_of,
    verb_of,
    weight,
)
from minerd.analysts.signals.human.turns import PromptTurn
from minerd.analysts.signals.human.weighing import Correction
from minerd.analysts.signals.human.wording import plain

Act = Literal[
    "request",
    "prohibition",
    "link",  # The prompt is little more than an address.
    "omission",  # It complains that a thing was not done.
    "misdeed",  # It complains that a thing was done.
    "complaint",
    "question",
    "remark",
]
# People remark on a topic again and again without wanting anything again. Other acts count as 1.
_FORCE: dict[Act, float] = {"question": 0.6, "complaint": 0.6, "remark": 0.3}

_SCRIPTED = re.compile(r"\b(?:reply|respond|answer) (?:with )?(?:exactly|only)\b|\$\{|\{\{", re.I)
_QUESTION = re.compile(
    r"(?:what|whats|which|how|is|are|do|does|did|has|have|any|should|would)\b|.*か[なね]?$"
)
_OMISSION = re.compile(
    r"\b(?:you|u) (?:\w+ )?(?:forgot|missed|skipped|didnt|did not|havent|have not|never)\b"
    r"|\b(?:didnt|havent|forget) (?:you|to) |^forgot\b|^(?:did|have) you "
    r"|忘れ|漏れ|[てで]い?(?:ない|ません)|忘了|没有"
)
_MISDEED = re.compile(
    r"\bwhy (?:did|do|are|have|would) (?:you|u)\b|\b(?:you|u) (?:\w+ )?(?:\w+ed|keep \w+ing)\b"
    r"|\bi (?:didnt|did not|never) (?:ask|tell)\b|\b(?:not to|dont|do not|never)\b|勝手に"
)


class Phrase(NamedTuple):
    """A clause that may be said again."""

    text: str
    terms: Terms
    act: Act
    sentence: str
    verb: str | None = None  # The term that says what an order wants done.
    corrects: bool = False  # Its sentence says that the agent erred.
    scoped: str = ""  # An order's text, with the clauses that say when and where it holds.
    dictated: bool = False  # It is a whole rule, meant to hold from then on.

    @property
    def objects(self) -> bool:
        """Such a phrase never joins one that wants the same thing done."""
        return self.act in ("prohibition", "misdeed")

    @property
    def is_order(self) -> bool:
        return self.act in ("request", "prohibition")

    @property
    def force(self) -> float:
        return _FORCE.get(self.act, 1)

    def agrees_with(self, other: "Phrase") -> bool:
        """Whether both want it the same way, if they are about the same thing."""
        is_reversed = differ_in_sense(self.scoped or self.text, other.scoped or other.text)
        return self.objects == other.objects and (self is other or not is_reversed)

    def tells_enough(self, terms: Terms) -> bool:
        """`terms` are some of its own. "You forgot the changelog" needs no verb to be clear."""
        if self.dictated and terms == self.terms:
            return bool(terms)
        return weight(terms) >= (1 if self.act in ("omission", "prohibition") else ENOUGH)


class Prompt(NamedTuple):
    task: str
    label: str
    session: str
    project: str
    time: int
    phrases: list[Phrase]
    steps: list[Phrase]  # These are its orders one by one, however bare.
    terms: Terms


def prompts_in(
    task: str, turns: Sequence[PromptTurn], corrections: Sequence[Correction | None]
) -> Iterator[Prompt]:
    for (previous, turn), correction in zip(pairwise(turns), corrections[1:], strict=True):
        prompt = turn.prompt
        if prompt is None or turn.is_slash_command or any(map(_SCRIPTED.search, turn.sentences)):
            continue
        unanswered = prompt.follows in ("error", "interruption", "rewind") or not previous.work
        if unanswered and turn.resends(previous):
            continue
        phrases: list[Phrase] = []
        steps: list[Phrase] = []
        alone = len(turn.sentences) == 1 and not prompt.pasted
        rules = grouped(dictated_rules(turn.sentences), lambda rule: rule[0])
        for at, sentence in enumerate(turn.sentences):
            corrects = correction is not None and sentence in correction.sentence
            if at in rules:
                given = (_phrase(rule, sentence, corrects, alone) for _, rule in rules[at])
                phrases += (each._replace(scoped=each.text, dictated=True) for each in given)
                continue
            own = _phrases(sentence, corrects, alone)
            phrases += _with_bare_orders_joined(own)
            steps += (phrase for phrase in own if phrase.is_order and phrase.terms)
        if phrases := [phrase for phrase in phrases if phrase.tells_enough(phrase.terms)]:
            terms = terms_of(" ".join(turn.sentences))
            place = task, prompt.label, prompt.session.source, prompt.session.project
            yield Prompt(*place, prompt.time, phrases, steps, terms)


@lru_cache(maxsize=REMEMBERED)
def _phrases(sentence: str, corrects: bool, alone: bool) -> Sequence[Phrase]:
    clauses = clauses_of(sentence, is_whole_prompt=alone)
    phrases = (_phrase(clause, sentence, corrects, alone) for clause in clauses)
    return [
        phrase._replace(scoped=in_scope(sentence, clauses, at)) if phrase.is_order else phrase
        for at, phrase in enumerate(phrases)
    ]


def _phrase(clause: Clause, sentence: str, corrects: bool, alone: bool) -> Phrase:
    act: Act
    words = plain(clause.text)
    if clause.asks:
        act = "prohibition" if clause.forbids else "request"
    elif CONDITION.match(words):
        act = "remark"
    elif corrects and _OMISSION.search(words):
        act = "omission"
    elif corrects:
        act = "misdeed" if _MISDEED.search(words) else "complaint"
    elif alone and LINK in words:
        act = "link"
    else:
        act = "question" if _QUESTION.match(words) or sentence[-1] in "?？" else "remark"
    terms = terms_of(clause.text)
    # A link is the point of "explain LINK". Beside a fuller request it only says where.
    if weight(terms - links_in(terms)) > ENOUGH:
        terms -= links_in(terms)
    verb = verb_of(clause.text) if act == "request" else None
    return Phrase(clause.text, terms, act, sentence, verb, corrects)


def _with_bare_orders_joined(phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """A bare "lint" says too little, but "lint and deploy" is a chore."""

    def is_bare(phrase: Phrase) -> bool:
        return phrase.act == "request" and 0 < weight(phrase.terms) <= 1

    for bare, run in groupby(phrases, is_bare):
        if not bare:
            yield from run
            continue
        first, *rest = run
        if rest:
            start = first.sentence.index(first.text)
            end = first.sentence.rindex(rest[-1].text) + len(rest[-1].text)
            terms = first.terms.union(*(each.terms for each in rest))
            yield first._replace(text=first.sentence[start:end], terms=terms, scoped="")
