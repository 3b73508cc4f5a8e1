"""Prepares a run's prompts to be compared: without resends, templates and typos."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from minerd.analysts.signals.human.phrases import Phrase, Prompt
from minerd.analysts.signals.human.terms import Terms, weight

# The same words, sent again this soon in a new session, are one request that was started over.
_RESENT_MILLISECONDS = 3_600_000
_RESENT_WEIGHT = 6
# Nobody types so many sentences twice, word for word.
_SENTENCES_OF_A_TEMPLATE = 4
# A shorter word is one letter away from too many others.
_SHORTEST_MISTYPED, _LONGEST_MISTYPED = 5, 24


def sifted(prompts: Iterable[Prompt]) -> list[Prompt]:
    typed = list(_without_templates(list(_without_resends(prompts))))
    meant = _typos(Counter(term for prompt in typed for term in prompt.terms))
    return [_respelt(each, meant) if meant.keys() & each.terms else each for each in typed]


def _without_resends(prompts: Iterable[Prompt]) -> Iterator[Prompt]:
    last_sent: dict[Terms, int] = {}
    for prompt in sorted(prompts, key=lambda prompt: prompt.time):
        last, last_sent[prompt.terms] = last_sent.get(prompt.terms), prompt.time
        is_soon = last is not None and prompt.time - last <= _RESENT_MILLISECONDS
        if not is_soon or weight(prompt.terms) < _RESENT_WEIGHT:
            yield prompt


def _without_templates(prompts: Sequence[Prompt]) -> Iterator[Prompt]:
    times = Counter(each for prompt in prompts for each in {p.sentence for p in prompt.phrases})
    for prompt in prompts:
        copied = {phrase.sentence for phrase in prompt.phrases if times[phrase.sentence] > 1}
        if len(copied) < _SENTENCES_OF_A_TEMPLATE:
            yield prompt
        else:
            own = [phrase for phrase in prompt.phrases if phrase.sentence not in copied]
            yield prompt._replace(phrases=own, steps=[])


def _typos(uses: Counter[str]) -> dict[str, str]:
    """A term that is used once stands for a commoner one that is a slip of the finger away."""
    words = [t for t in uses if _SHORTEST_MISTYPED <= len(t) <= _LONGEST_MISTYPED and t.isascii()]
    common = sorted((word for word in words if uses[word] > 1), key=lambda word: (uses[word], word))
    near = {slip: word for word in common for slip in _slips(word)}
    known = set(common)
    meant = {}
    for word in (word for word in words if uses[word] == 1):
        if right := near.get(word) or next((each for each in _slips(word) if each in known), None):
            meant[word] = right
    return meant


def _slips(word: str) -> Iterator[str]:
    """A letter is left out, or two are swapped. To replace one would often make another word."""
    for at in range(1, len(word)):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]


def _respelt(prompt: Prompt, meant: Mapping[str, str]) -> Prompt:
    def right(terms: Terms) -> Terms:
        return frozenset(meant.get(term, term) for term in terms)

    def each(phrases: Iterable[Phrase]) -> list[Phrase]:
        return [
            p._replace(terms=right(p.terms), verb=meant.get(p.verb or "", p.verb)) for p in phrases
        ]

    return prompt._replace(
        phrases=each(prompt.phrases), steps=each(prompt.steps), terms=right(prompt.terms)
    )
