"""Takes a rule apart into what it demands, as a prompt is taken apart into phrases."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from minerd.analysts.signals.human.clauses import Clause, clauses_of
from minerd.analysts.signals.human.proposals import KEY_PREFIX
from minerd.analysts.signals.human.scope import CONDITION
from minerd.analysts.signals.human.terms import Terms, sides, telling, terms_of, verb_of, weight
from minerd.analysts.signals.human.wording import plain

SENTENCE_END = re.compile(r"(?<=[.!?;]) |(?<=。)| [—–] ")
_FORBIDS = re.compile(r"\b(?:dont|not|never|avoid|no)\b|ない|禁止|不要")
_LONGEST_RULE = 2000
_MOST_QUOTES = 200
_FORBIDDING_LEAD_IN = re.compile(
    r"\W*(?:(?:you|what|things) )?(?:(?:must|should|to) )?"
    r"(?:dont|donts|do not|not|never|avoid|forbidden|prohibited|禁止)(?: to do| do this|事項)?\W*"
)
_SHOUT = re.compile(
    r"\A(?:\[[ xX]\] )?\W*(?:important|critical|note|rule|warning)\W*[:!]\W* ", re.I
)
# "Commits must be signed" orders as much as "sign commits" does.
_BINDS = re.compile(r"\b(?:must|should|shall|always|never|needs? to|required|ha(?:s|ve) to)\b|^no ")
SAYS_HOW = terms_of("use prefer follow keep stick")
# People leave out when a rule holds as they repeat it. What says how it is done is its point:
# "add a comment" does not repeat "add comments in French".
_WHEN = re.compile(
    r" (?:for|with|on|to) (?:every|each|all|any|new) | without (?:being|waiting) | so that | \("
    rf"|{CONDITION.pattern}",
    re.IGNORECASE,
)
_WHERE = re.compile(rf" (?:for|in|on|to|across|throughout) |{_WHEN.pattern}", re.IGNORECASE)
_IF = re.compile(r"\bif\b", re.IGNORECASE)
# People call CHANGELOG.md the changelog, and every rule holds "in this repo".
_IDLE = re.compile(r"(?<=\w)\.(?:md|txt|rst)\b| in this (?:repo\w*|project|codebase)\b", re.I)


class Wording(NamedTuple):
    """All that tells how one rule may be said."""

    text: str
    lead_in: str = ""
    # These two are those of the finding that it was applied from.
    key: str | None = None
    quotes: Sequence[str] = ()


class Demand(NamedTuple):
    terms: Terms
    around: Terms  # Those of its whole sentence.
    objects: bool
    # A fact only states something. A core and a quote are how the human has said the rule before.
    # A head and a means are an order's short forms.
    form: Literal["order", "fact", "core", "quote", "head", "means"]
    verb: str | None = None
    order: str = ""  # The words of a request, with its timing and its numbers.
    is_main: bool = False  # Its rule asks for it first, and with no "if".
    is_conditional: bool = False


def forbids(words: str) -> bool:
    return _FORBIDS.search(plain(words)) is not None


def subject_of(text: str) -> Terms:
    return terms_of(_IDLE.sub("", text))


def share(part: Terms, whole: Terms) -> float:
    return weight(part) / weight(whole)


def demands_of(rule: Wording) -> Iterator[Demand]:
    is_forbidden = _FORBIDDING_LEAD_IN.fullmatch(plain(rule.lead_in)) is not None
    text = _SHOUT.sub("", rule.text[:_LONGEST_RULE].replace("**", ""))
    for number, sentence in enumerate(SENTENCE_END.split(text)):
        around = frozenset().union(*sides(subject_of(sentence)))
        orders = [clause for clause in clauses_of(sentence) if clause.asks]
        for order in orders:
            meant = order._replace(forbids=order.forbids or is_forbidden)
            yield from _of_order(meant, sentence, around, is_main=not number and order is orders[0])
        if not orders:
            binds = is_forbidden or _BINDS.search(plain(sentence))
            objects = is_forbidden or forbids(sentence)
            yield Demand(around, around, objects, "order" if binds else "fact")
    if core := core_of(rule.key):
        yield core
    yield from _of_quotes(rule.quotes[:_MOST_QUOTES], subject_of(text))


def core_of(key: str | None) -> Demand | None:
    """The terms by which the signals knew a habit."""
    if not (key and key.startswith(KEY_PREFIX)):
        return None
    words = key.removeprefix(KEY_PREFIX)
    # A number at the end only tells two keys apart.
    terms = _IDLE.sub("", words.removeprefix("not ")).split()
    core, _ = sides(frozenset(term for term in terms if not term.isdigit()))
    return Demand(core, core, words.startswith("not "), "core")


def _of_order(order: Clause, sentence: str, around: Terms, *, is_main: bool) -> Iterator[Demand]:
    wanted, refused = sides(subject_of(order.text))
    if order.forbids:
        # To leave out where a thing is forbidden makes another rule of it: "never push [to main]".
        for words in order.text, CONDITION.split(order.text)[0]:
            yield Demand(wanted & subject_of(words), around, True, "order")
        return
    yield Demand(refused, around, True, "order")
    whole = Demand(wanted, around, False, "order", verb_of(order.text), order.text)
    has_if = _IF.search(sentence) is not None
    whole = whole._replace(is_main=is_main and not has_if, is_conditional=has_if)
    yield whole
    scope = _WHERE if whole.verb in SAYS_HOW else _WHEN
    yield whole._replace(terms=wanted & subject_of(scope.split(order.text)[0]))


def _of_quotes(quotes: Sequence[str], rule: Terms) -> Iterator[Demand]:
    """A quote also holds words about the task of its day. Those recur neither in the rule nor in
    another quote."""
    clauses = [
        (clause, subject_of(clause.text)) for quote in quotes for clause in clauses_of(quote)
    ]
    times = Counter(terms for _, terms in clauses)
    for clause, terms in clauses:
        if telling(terms & rule) or (telling(terms) and 2 * times[terms] > max(2, len(quotes))):
            wanted, _ = sides(terms)
            yield Demand(wanted, wanted, forbids(clause.text), "quote")
