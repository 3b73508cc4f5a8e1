"""What a finding is about, in terms. It is followed by these once its sessions are gone."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from minerd.analysts.signals.demands import core_of, forbids
from minerd.analysts.signals.human.clauses import clauses_of
from minerd.analysts.signals.human.sentences import own_sentences
from minerd.analysts.signals.human.terms import ENOUGH, terms_of, weight
from minerd.cut.finished import Cut
from minerd.findings.finding import Evidence

# No term is spelt so.
_FORBIDDING = "(forbids)"
_MOST_QUOTES = 50


def gist_of(evidence: Iterable[Evidence]) -> set[str]:
    """The terms that most of the human's own quotes have."""
    typed = [e.quote for e in evidence if e.speaker == "human" and not (e.context or e.pasted)]
    quotes = typed[-_MOST_QUOTES:]
    counts = Counter(term for quote in quotes for term in wording_of(quote))
    return {term for term, count in counts.items() if 2 * count > len(quotes)}


def wording_of(text: str) -> set[str]:
    return {*terms_of(text), *[_FORBIDDING] * forbids(text)}


def likeness(first: Collection[str], second: Collection[str]) -> float:
    """From 0 to 1. "Do it" and "don't do it" have none."""
    shared, either = {*first} & {*second}, {*first, *second}
    if _FORBIDDING in either - shared or not shared - {_FORBIDDING}:
        return 0
    return len(shared - {_FORBIDDING}) / len(either - {_FORBIDDING})


def gists_of(gist: Collection[str], key: str | None) -> list[Collection[str]]:
    """A habit's quotes may share more terms than it took to be counted as that habit."""
    core = core_of(key)
    if core and weight(core.terms) >= ENOUGH:
        return [gist, {*core.terms, *[_FORBIDDING] * core.objects}]
    return [gist]


def sentences_in(cut: Cut) -> Iterator[tuple[int, set[str]]]:
    """The time and the wording of each sentence that the human wrote, and of each of its clauses,
    since a "not" in one says nothing of the others. It blocks."""
    for task in cut.tasks:
        for passage in task.passages():
            for each in own_sentences(passage.content) if passage.speaker == "human" else ():
                for words in {each, *(clause.text for clause in clauses_of(each))}:
                    yield passage.time, wording_of(words)


def says(wording: set[str], gist: Collection[str]) -> bool:
    """Whether it has nearly all of the gist, whatever else it has."""
    return likeness(wording & {*gist, _FORBIDDING}, gist) >= 0.75
