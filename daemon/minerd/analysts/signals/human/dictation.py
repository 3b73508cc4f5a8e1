"""Finds the rules that the human dictates. Such words are meant to last, so once is enough.

A rule keeps all of its sentence but the words that dictate it. A wrong rule is worse than none.
"""

import re
from collections.abc import Iterator, Sequence

from minerd.analysts.signals.human.clauses import ALWAYS_OR_NEVER, Clause, clauses_of
from minerd.analysts.signals.human.scope import FOR_NOW, is_scope
from minerd.analysts.signals.human.wording import AFTER, plain

# A specification is full of "never", and means it of the program that it describes.
_MOST_SENTENCES = 6
_FILE = r"(?:(?:the|your|our|my) )?(?:\w+ )?[@`]*(?:(?:agents?|claude)[. ]?md|memory|rules file)`?"
_RECORD = r"(?:add|put|write|note|mention|record|document|save|say|state)"
_A_RULE = r"(?:(?:this|that|it|these|the following|an?)(?: rules?| note| line)? )?(?:down )?"
_SAYING = r"(?: ?[:,-](?: |$)| (?:saying |so |to say |(?:and|but) make sure )?that | saying | to )"
# After a comma, more files or the next step may follow.
_MORE_TO_DO = r", (?:[@`]*[\w./-]+\.\w{2,4}\b|(?:and|or|then)\b)"
_IN_JAPANESE = r"(?:agents|claude)\.md`? ?にも?"
_RECORD_IN_JAPANESE = "(?:追記|追加|書|記載|明記)"
# Each of these opens a statement, whose rule is the group.
_RULE_FOLLOWS = re.compile(
    rf"(?:{_RECORD} {_A_RULE}(?:to|in|into) {_FILE}(?!{_MORE_TO_DO})"
    rf"|update {_FILE}(?!, (?!always|never))){_SAYING}(.*)"
    rf"|(?:in|to) {_FILE},? (?:please )?(?:{_RECORD} {_A_RULE}(?:that|to) |{_RECORD}: "
    r"|(?:mention|note|say|state) )(.*)"
    rf"|{_RECORD} (?:an? (?:rule|note) )?(?:that |[\"“])(.+?)[\"”]? (?:to|in) {_FILE}"
    r"|(?:remember|(?:new |general )?rule|覚えておいて|ルール) ?[:：] ?(.+)"
    rf"|{_IN_JAPANESE}{_RECORD_IN_JAPANESE}[\u3041-\u309f]*[:：] ?(.*)"
    rf"|{_IN_JAPANESE}、?「?(.+?)」?(?:と|って|ことを){_RECORD_IN_JAPANESE}",
    re.IGNORECASE,
)
_RULE_PRECEDES = re.compile(
    rf"(?:^|[,;] | and )(?:(?:and|please|also|can you|could you) )*{_RECORD} (?:this|that|it) "
    rf"(?:down )?(?:to|in|into) {_FILE}"
    rf"|[、。]?(?:これ|それ)?(?:を|は|も|と|って)? ?{_IN_JAPANESE}{_RECORD_IN_JAPANESE}",
    re.IGNORECASE,
)
_FROM_NOW_ON = re.compile(
    r"(?:^|,? )(?:from (?:now|here) on|going forward|as a (?:general )?rule|ab (?:jetzt|sofort)"
    rf"|a partir de (?:ahora|agora)|désormais|впредь)(?={AFTER})"
    r"|^(?:in (?:the )?future|next time),"
    r"|(?:今後は|今後、|これからは|以後|次からは?)、?|以后|今后|앞으로",
    re.IGNORECASE,
)
# After such words, Japanese also gives a rule in a verb's plain form.
_PLAIN_FORM = re.compile(r"[くぐつぶむる]。?$")
_EACH_TIME = re.compile(
    r"(?:always,? when|whenever|every time|each time|any time) you\b|.*する(?:とき|時|際)は"
)
_FOR_EVER = re.compile(
    r"no .*, ever$|(?:bitte immer|niemals|siempre|nunca|sempre|всегда|никогда) "
    r"|.*(?:(?<!非)常に|必ず|毎回|絶対に|二度と|禁止(?:です|で)?$|永远|始终|每次都|항상)"
)
_ABOUT_THIS_TASK = re.compile(
    r"\b(?:now|here|do (?:this|that|it)|(?:this|that) in mind)\b|://|なんで|なぜ|例えば"
)
# Most prompts have none of these, and are spared the rest.
_MIGHT_DICTATE = re.compile(
    r"[^ -~]|alw|ever|rule|remember|agent|claude|memory|future|time|from|forward|immer|niemals"
    r"|siempre|nunca|sempre|jetzt|sofort|partir"
)
_ASKS_POLITELY = re.compile(r"(?:\w+ )?(?:can|could|would|will) you\b", re.IGNORECASE)
_STATEMENT_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?]) (?!not )|(?<=[。！？])")
_LIST_MARK = re.compile(r"^(?:[-*•]|\d\d?[.)]) ")


def dictated_rules(sentences: Sequence[str]) -> Iterator[tuple[int, Clause]]:
    """Each with the position of its sentence among those of one prompt."""
    if not _MIGHT_DICTATE.search(plain(" ".join(sentences))):
        return
    statements = [
        (at, each.strip())
        for at, sentence in enumerate(sentences)
        for each in _STATEMENT_END.split(_LIST_MARK.sub("", sentence))
        if each.strip()
    ]
    is_quoting = len(sentences) > _MOST_SENTENCES
    for number, (at, statement) in enumerate(statements):
        following = statements[number + 1 :]
        told = _told_to_record(statement)
        if told == "":
            yield from ((line, _as_rule(each)) for line, each in following[:_MOST_SENTENCES])
            return
        rule = told or _pointed_at(statement, following[0][1] if following else "")
        if rule is None and _is_meant_to_last(statement):
            rule = _from_now_on(statement) or (None if is_quoting else _for_ever(statement))
        if rule:
            yield at, _as_rule(rule)
        # What follows a colon is text to be used, such as the words of an e-mail.
        is_quoting |= statement.endswith((":", "："))


def _told_to_record(statement: str) -> str | None:
    """It is empty if the rules stand on the following lines."""
    found = _RULE_FOLLOWS.match(statement) or _RULE_FOLLOWS.match(_from_first_clause(statement))
    return "".join(filter(None, found.groups())).strip() if found else None


def _pointed_at(statement: str, following: str) -> str | None:
    """The order that "add that to AGENTS.md" points back to."""
    if found := _RULE_PRECEDES.search(statement):
        return _if_order(statement[: found.start()])
    return _if_order(statement) if _RULE_PRECEDES.match(following) else None


def _is_meant_to_last(statement: str) -> bool:
    is_question = statement.endswith(("?", "？")) and not _ASKS_POLITELY.match(statement)
    return not is_question and not FOR_NOW.search(statement)


def _from_now_on(statement: str) -> str | None:
    whole = _from_first_clause(statement)
    if not (found := _FROM_NOW_ON.search(whole)):
        return None
    before, after = whole[: found.start()], whole[found.end() :]
    # Commas on both sides go with the words, as in "do not, from now on, merge".
    rest = (
        before + (after.removeprefix(",") if found[0][0] == "," or not before else after)
    ).strip()
    return _if_order(rest) or (rest if _PLAIN_FORM.search(rest) else None)


def _for_ever(statement: str) -> str | None:
    order = next((clause for clause in clauses_of(statement) if clause.asks), None)
    if order is None:
        return None
    if _EACH_TIME.match(plain(whole := _from_first_clause(statement))):
        return whole
    # After another order, "and always show the hint" is a part of that task.
    words = plain(order.text)
    return _if_order(statement) if ALWAYS_OR_NEVER.match(words) or _FOR_EVER.match(words) else None


def _if_order(statement: str) -> str | None:
    """From its first order on, or from what limits that. After other words it is no clear rule."""
    clauses = clauses_of(statement)
    at = next((at for at, clause in enumerate(clauses) if clause.asks), None)
    if at is None or _ABOUT_THIS_TASK.search(plain(clauses[at].text)):
        return None
    before = [each for each in clauses[:at] if " " in each.text or is_scope(each)]
    start = statement.index([*before, clauses[at]][0].text)
    return statement[start:] if all(map(is_scope, before)) else None


def _from_first_clause(statement: str) -> str:
    clauses = clauses_of(statement)
    return statement[statement.index(clauses[0].text) :] if clauses else statement


def _as_rule(text: str) -> Clause:
    text = text.strip(' "“”')
    order = next((clause for clause in clauses_of(text) if clause.asks), None)
    return Clause(text, True, order is not None and order.forbids)
