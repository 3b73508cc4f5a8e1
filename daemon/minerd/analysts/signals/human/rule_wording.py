"""Picks the one of a habit's wordings that can stand as a rule, if there is any."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from minerd.analysts.signals.human.habit import Habit
from minerd.analysts.signals.human.phrases import Phrase
from minerd.analysts.signals.human.phrasing import as_sentence, generaliser, speller
from minerd.analysts.signals.human.scope import CONDITION, FOR_NOW
from minerd.analysts.signals.human.terms import Terms, telling, terms_of
from minerd.analysts.signals.human.vocabulary import VERBS

# An order that mostly has its prompt to itself is a task, asked for when it is due. One that
# comes beside other requests, in enough sessions, says how to work.
_BESIDE_OTHERS, _SESSIONS_BESIDE_OTHERS = 0.7, 3
# A wording that is further from the core has words that were meant for one task only.
_LEAST_CLOSENESS = 0.6
_WORDS_OF_A_FRAGMENT = 3
# With these, a wording leans on its conversation and cannot stand alone.
_POINTS_BACK = re.compile(
    r"\b(?:this|that|these|those|it|them|here|there|now)\b|<\w+>|[こそあ][のれこ]", re.IGNORECASE
)
_SAYS_HOW = re.compile(
    r"(?:use|prefer|follow|refer|stick|keep|only|ensure|make sure|(?:answer|reply|write) in) "
    r"|.*(?:使っ|使用|ように|で(?:答え|書い|返|説明))",
    re.IGNORECASE,
)
# It is about a whole class of things, as in "write short messages".
_IN_GENERAL = re.compile(r"(?!.*(?:\b(?:the|an?)\b|[\"“])).*(?:[a-rt-z]s|first)\b", re.IGNORECASE)
_LEFT_UNDONE = re.compile(
    r"\b(?:forg[oe]t(?:ten|ting)? to|you did ?n['’o]?t(?: even)?) "
    r"(?!fix|need|have|answer)((\w+) .+)",
    re.IGNORECASE,
)
_MOMENT = re.compile(r"\b(?:before|after|when|whenever|as you go)\b|[前後][にで]|たら", re.I)


def rule_of(habit: Habit) -> str | None:
    """Of dictated wordings, the latest holds."""
    dictated = [each for each in habit.sayings if each.phrase.dictated]
    if not dictated:
        return _best_order(habit)
    rule = max(dictated, key=lambda each: each.prompt.time).phrase.text
    is_fragment = len(rule.split()) <= _WORDS_OF_A_FRAGMENT and not _has_verb(rule)
    return (_best_order(habit) if is_fragment else None) or as_sentence(rule)


def _best_order(habit: Habit) -> str | None:
    phrases = [phrase for _, phrase in habit.sayings]
    is_corrected = 2 * sum(phrase.corrects for phrase in phrases) > len(phrases)
    if sum(phrase.is_order for phrase in phrases) < 2 and not is_corrected:
        return None
    is_aside = habit.share_of_prompt < _BESIDE_OTHERS and habit.sessions >= _SESSIONS_BESIDE_OTHERS
    general = generaliser([phrase.text for phrase in phrases])
    spelling = speller(phrase.sentence for phrase in phrases)
    verbs, fit = habit.verbs, []
    for order in _with_usual_scope(phrases):
        words = general(order.scoped or order.text)
        when = _is_limited(order) or _MOMENT.search(words) is not None
        says_how = _SAYS_HOW.match(words) or (is_aside and _IN_GENERAL.match(words))
        is_rule = when or order.objects or says_how or is_corrected
        leans = _POINTS_BACK.search(words) or FOR_NOW.search(words)
        what = order._replace(terms=terms_of(CONDITION.split(order.text, 1)[0]) or order.terms)
        closeness = max(habit.closeness(what), habit.closeness(order))
        if is_rule and not leans and order.verb in verbs and closeness >= _LEAST_CLOSENESS:
            merit = when, _has_verb(order.text), spelling(words) > 1, closeness, -len(words)
            fit.append((merit, words))
    return as_sentence(max(fit)[1]) if fit else None


def _with_usual_scope(phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """The orders among them. A limit that is given once is mostly about the task at hand, and yet
    cannot be cut off. One that is usually given must not be missing."""
    limits = Counter(term for phrase in phrases for term in _terms_of_scope(phrase))
    is_usually_limited = 2 * sum(map(_is_limited, phrases)) > len(phrases)
    for order in dict.fromkeys(filter(None, map(_as_order, phrases))):
        if not _is_limited(order):
            if not is_usually_limited:
                yield order
        elif _MOMENT.search(order.scoped) or any(limits[t] > 1 for t in _terms_of_scope(order)):
            yield order


def _is_limited(phrase: Phrase) -> bool:
    return phrase.scoped not in ("", phrase.text)


def _terms_of_scope(phrase: Phrase) -> Terms:
    return telling(terms_of(phrase.scoped) - phrase.terms)


def _has_verb(words: str) -> bool:
    first = words.partition(" ")[0].lower()
    return first in VERBS or first in ("always", "never")


def _as_order(phrase: Phrase) -> Phrase | None:
    """There is one, word for word, in "you forgot to sign the tag", but not in other complaints."""
    undone = _LEFT_UNDONE.search(phrase.text) if phrase.act == "omission" else None
    if undone and undone[2].lower() in VERBS and (terms := terms_of(undone[1])):
        return phrase._replace(text=undone[1], terms=terms, act="request")
    return phrase if phrase.is_order else None
