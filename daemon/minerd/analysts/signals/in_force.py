"""Finds the line of an instruction file that already says what a finding proposes."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from minerd.analysts.signals.human.terms import ENOUGH, Terms, telling, terms_of, weight
from minerd.analysts.signals.human.wording import plain
from minerd.findings.instruction_files import Rules

# The rule must have this share of the proposal, and that must be this share of the rule's sentence.
_OF_THE_PROPOSAL, _OF_THE_RULE = 0.75, 0.35
SENTENCE_END = re.compile(r"(?<=[.!?;]) |(?<=。)| [—–] ")
_FORBIDS = re.compile(r"\b(?:dont|not|never|avoid|no)\b|ない|禁止|不要")
# These name a subject or show an example, and order nothing.
_NO_RULE = re.compile(r"#|```|\||<!--")


class _Sentence(NamedTuple):
    label: str
    terms: Terms
    forbids: bool


class RulesInForce:
    def __init__(self, rules: Rules) -> None:
        self._having: defaultdict[str, list[_Sentence]] = defaultdict(list)
        for label, rule in rules.lines.items():
            for words in () if _NO_RULE.match(rule.text) else SENTENCE_END.split(rule.text):
                sentence = _Sentence(label, terms_of(words), forbids(words))
                for term in telling(sentence.terms):
                    self._having[term].append(sentence)

    def label_of(self, proposal: str) -> str | None:
        terms, objects = terms_of(proposal), forbids(proposal)
        likeness: Counter[str] = Counter()
        for sentence in (each for term in sorted(terms) for each in self._having.get(term, ())):
            shared, whole = weight(terms & sentence.terms), weight(sentence.terms)
            least = max(_OF_THE_PROPOSAL * weight(terms), _OF_THE_RULE * whole)
            is_clear = shared >= ENOUGH or terms == sentence.terms
            if is_clear and shared >= least and sentence.forbids == objects:
                likeness[sentence.label] = max(
                    likeness[sentence.label], round(100 * shared / whole)
                )
        return likeness.most_common(1)[0][0] if likeness else None


def forbids(words: str) -> bool:
    return _FORBIDS.search(plain(words)) is not None
