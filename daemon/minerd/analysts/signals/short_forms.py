"""Nobody types a long rule twice. People give its verb and that verb's object, or name its tool."""

import re
from collections.abc import Iterator

from minerd.analysts.signals.demands import Demand, share, subject_of
from minerd.analysts.signals.human.phrases import Phrase
from minerd.analysts.signals.human.terms import Terms, telling, weight

_PREPOSITION = "to|in|into|on|for|at|with|from|against|through|via|up"
_HEAD = re.compile(
    rf"\S+ (?:(?:{_PREPOSITION}) )?.+?"
    rf"(?= (?:{_PREPOSITION}|that|which|and|or|as|by|before|after|when|until|unless) | \(|$)",
    re.IGNORECASE,
)
# A name is set as code, or is spelt as no plain word is.
_MEANS = re.compile(
    r"\b(?i:use|using|with|through|via|run|in) (?:the )?"
    r"(`[^`]+`|[^\W_]+[-_][\w-]+|\w*[a-z][A-Z]\w+|[A-Z][a-z]+(?: [A-Z][a-z]+)+)"
)
# "Add a comment" has less, and so does not stand for "add comments in French".
_LEAST_SHARED = 2
_OF_THE_HEAD, _WITHIN_THE_RULE = 0.5, 0.75


def short_forms(demand: Demand) -> Iterator[Demand]:
    """What is to be done only if something happens is otherwise a task like any other."""
    if not demand.order or demand.is_conditional:
        return
    yield demand._replace(form="head", terms=demand.terms & _head_of(demand.order))
    for name in _MEANS.findall(demand.order):
        yield demand._replace(form="means", terms=demand.terms & subject_of(name))


def is_said(short: Demand, said: Phrase) -> bool:
    if said.act != "request":
        return False
    if short.form == "means":
        head = _head_of(said.text)
        return said.verb == "use" and short.terms <= head and telling(head) <= short.around
    shared = said.terms & short.terms
    return (
        said.verb == short.verb
        and said.verb in shared
        and weight(shared) >= _LEAST_SHARED
        and share(shared, short.terms) >= _OF_THE_HEAD
        and share(said.terms & short.around, said.terms) >= _WITHIN_THE_RULE
    )


def _head_of(order: str) -> Terms:
    found = _HEAD.match(order)
    return subject_of(found[0] if found else "")
