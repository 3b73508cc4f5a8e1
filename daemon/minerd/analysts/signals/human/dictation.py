"""Finds the rules that the human dictates. Such words are meant to last, so once is enough."""

import re
from collections.abc import Sequence

from minerd.analysts.signals.human.clauses import Clause, clauses_of
from minerd.analysts.signals.human.vocabulary import VERBS
from minerd.analysts.signals.human.wording import AFTER, BEFORE, plain

# A specification is full of "never", and means it of the program that it describes.
_MOST_SENTENCES = 6
_FILE = r"(?:(?:the|your|our|my) )?(?:\w+ )?[@`]*(?:(?:agents?|claude)[. ]?md|memory|rules file)`?"
_RECORD = r"(?:add|put|write|note|mention|record|document|save|say|state)"
_A_RULE = r"(?:(?:this|that|it|an? (?:\w+ )?(?:rule|note|line|instruction)) )?(?:down )?"
_SAYING = r"(?: ?[:,-] | (?:saying |so |to say |(?:and|but) make sure )?that | saying | to )"
_FILE_IN_JAPANESE = r"(?:agents|claude)\.md`? ?にも?"
_RECORD_IN_JAPANESE = "(?:追記|追加|書|記載|明記)"
# A search for the next two is slow, and each needs one of these.
_NAMES_A_FILE = re.compile("md|memory|rules file")
_RULE_FOLLOWS = re.compile(
    rf"\b(?:{_RECORD} {_A_RULE}(?:to|in|into)|update) {_FILE}{_SAYING}(.+)"
    rf"|\b(?:in|to) {_FILE},? (?:please )?(?:{_RECORD} {_A_RULE}(?:that|to) |{_RECORD}: "
    r"|(?:mention|note|say|state) )(.+)"
    rf"|\b{_RECORD} (?:an? (?:rule|note) )?(?:that |[\"“])(.+?)[\"”]? (?:to|in) {_FILE}"
    rf"|{_FILE_IN_JAPANESE}、?「?(.+?)」?(?:と|って|ことを){_RECORD_IN_JAPANESE}",
    re.IGNORECASE,
)
_RULE_PRECEDES = re.compile(
    rf"(?:[,;.] |\b)(?:(?:and|please|also|can you|could you) )*{_RECORD} (?:this|that|it) "
    rf"(?:down )?(?:to|in|into) {_FILE}"
    rf"|[、。]?(?:これ|それ)?(?:を|は|も|と|って)? ?{_FILE_IN_JAPANESE}{_RECORD_IN_JAPANESE}",
    re.IGNORECASE,
)
_FROM_NOW_ON = re.compile(
    rf"{BEFORE}(?:from (?:now|here) on|going forward|^in (?:the )?future|^next time"
    rf"|ab (?:jetzt|sofort)|a partir de (?:ahora|agora)|désormais|впредь){AFTER}"
    r"|今後は|今後、|これからは|以後|次からは?|以后|今后|앞으로",
    re.IGNORECASE,
)
_ALWAYS = re.compile(
    r"(?:always|never|dont ever|do not ever) (?P<verb>[\w-]+)"
    r"|(?:bitte immer|niemals|siempre|nunca|sempre|всегда|никогда) "
    r"|.*(?:(?<!非)常に|必ず|毎回|絶対に|永远|始终|每次都|항상)"
)
_NO_ORDER = re.compile(
    r"\w+(?:[^s]s|ed|ing|ly)|mind|an?|the|in|on|at|too|so|again|even|been|seen|saw|had|got|did|done"
    r"|was|were|made|said|told|thought|knew|ran|went|came|took|found|heard|meant|sent|true|false"
)
_ABOUT_THIS_TASK = re.compile(r"\b(?:now|here|do (?:this|that|it))\b|://|なんで|なぜ|例えば")


def dictated_rule(sentences: Sequence[str], at: int, clauses: Sequence[Clause]) -> Clause | None:
    """The rule in one of a prompt's sentences, whose clauses are given."""
    sentence = sentences[at]
    if found := _search(_RULE_FOLLOWS, sentence):
        return _as_rule(next(filter(None, found.groups())))
    if found := _search(_RULE_PRECEDES, sentence):
        return _as_rule(sentence[: found.start()], needs_order=True)
    pointed_at = at + 1 < len(sentences) and _search(_RULE_PRECEDES, sentences[at + 1])
    if pointed_at and not _as_rule(sentences[at + 1][: pointed_at.start()], needs_order=True):
        return _as_rule(sentence, needs_order=True)
    if found := _FROM_NOW_ON.search(sentence):
        after = sentence[found.end() :].lstrip(" ,:、")
        return _as_rule(
            after if after.strip(".!。") else sentence[: found.start()], needs_order=True
        )
    if len(sentences) <= _MOST_SENTENCES and sentence[-1] not in "?？":
        for clause in clauses:
            if clause.asks and _is_for_always(plain(clause.text)):
                # "When you release, always tag" needs its condition.
                has_condition = clauses[0].is_condition
                start = sentence.index((clauses[0] if has_condition else clause).text)
                return clause._replace(text=sentence[start:])
    return None


def _search(about_a_file: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    return _NAMES_A_FILE.search(sentence.lower()) and about_a_file.search(sentence)


def _is_for_always(words: str) -> bool:
    """In "never gets past the login" the same word describes, and orders nothing."""
    found = _ALWAYS.match(words)
    return bool(
        found
        and (not found["verb"] or found["verb"] in VERBS or not _NO_ORDER.fullmatch(found["verb"]))
        and not _ABOUT_THIS_TASK.search(words)
    )


def _as_rule(text: str, *, needs_order: bool = False) -> Clause | None:
    """It begins with its first order, or else with a condition before that."""
    clauses = clauses_of(text.strip(' "“”'))
    order = next((clause for clause in clauses if clause.asks), None)
    if not clauses or (needs_order and order is None):
        return None
    first = order if order and needs_order and not clauses[0].is_condition else clauses[0]
    rule = text[text.index(first.text) :].strip(' "“”')
    return Clause(rule, True, order is not None and order.forbids)
