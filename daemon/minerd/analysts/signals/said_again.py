"""Finds the rules and skills that a prompt says again. It would rather miss one than guess.

A phrase and one of a rule's demands must share most of their terms, and want the same thing done
or left undone. No count depends on the rest of the history, so none changes as that grows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from minerd.analysts.signals.demands import (
    SAYS_HOW,
    Demand,
    Wording,
    demands_of,
    forbids,
    share,
    subject_of,
)
from minerd.analysts.signals.human.clauses import clauses_of
from minerd.analysts.signals.human.phrases import Phrase, Prompt
from minerd.analysts.signals.human.sense import differ_in_sense
from minerd.analysts.signals.human.terms import (
    ENOUGH,
    Terms,
    sides,
    telling,
    verb_of,
    weight,
)
from minerd.analysts.signals.human.vocabulary import VERBS
from minerd.analysts.signals.human.wording import plain
from minerd.analysts.signals.short_forms import is_said, short_forms

# These are shares of the terms of a demand, a phrase or a sentence.
_NEARLY_ALL, _MOST, _HALF, _A_PART = 0.75, 0.6, 0.5, 1 / 3
# So many shared terms are no chance, whatever else the two say.
_UNMISTAKABLE = 3
# A term that stands in more rules than this is the project's topic, and points to none of them.
_MOST_RULES_OF_A_SUBJECT = 2
_ONLY = re.compile(r"\bonly\b", re.IGNORECASE)
_REMINDER = re.compile(
    r"(?:.*?\b(?:told you|tell you|i said|asked you|\w+\.md says|rules? (?:is|says?))"
    r"(?: (?:already|before|twice|again))*[:,]?(?: that)?(?P<not> not)?(?: to)? "
    r"|(?:did|have) you (?:(?:also|even|actually|remember to) )*|you should have "
    r"|we (?=(?:use|always|only|never|do not|don['’]?t use) ))(?P<order>.+)",
    re.IGNORECASE,
)


class SaidAgain:
    def __init__(self, rules: Sequence[Wording]) -> None:
        self._having: defaultdict[str, list[tuple[int, Demand]]] = defaultdict(list)
        self._spread = Counter(
            term for text in {r.text for r in rules} for term in subject_of(text)
        )
        for at, rule in enumerate(rules):
            demands = list(demands_of(rule))
            demands += [short for demand in demands for short in short_forms(demand)]
            for demand in dict.fromkeys(demands):
                for term in telling(demand.terms):
                    self._having[term].append((at, demand))

    def likeness(self, phrase: Phrase, *, opens_session: bool = False) -> dict[int, float]:
        """The rules that the phrase says again, by position. The likeness is at most 1."""
        found: dict[int, float] = {}
        for said in _readings(phrase):
            for at, demand in {each for term in said.terms for each in self._having.get(term, ())}:
                if not self._is_same(demand, said) or (opens_session and _is_task(demand, said)):
                    continue
                if phrase.objects or not differ_in_sense(demand.order, said.scoped or said.text):
                    likeness = share(said.terms & demand.around, said.terms | demand.around)
                    found[at] = max(likeness, found.get(at, 0))
        return found

    def _is_same(self, demand: Demand, said: Phrase) -> bool:
        shared = said.terms & demand.terms
        of_demand = share(shared, demand.terms)
        of_phrase = share(said.terms & demand.around, said.terms)
        if demand.form == "core":
            is_meant = said.is_order or (said.act != "remark" and of_phrase >= _HALF)
            return of_demand == 1 and is_meant and said.objects == demand.objects
        if demand.form in ("head", "means"):
            return is_said(demand, said) and not _is_held_back(demand, said)
        if demand.form != "order" or said.act == "complaint":
            # Nothing but the words tells what is wanted, so they must be all but the same.
            is_enough = said.tells_enough(shared) if demand.form == "quote" else weight(shared) >= 2
            return (
                (said.corrects or said.is_order)
                and is_enough
                and min(of_demand, of_phrase) >= _NEARLY_ALL
                and (said.act == "prohibition" or forbids(said.text)) == demand.objects
            )
        if said.act in ("question", "remark", "link") or said.objects != demand.objects:
            return False
        if _is_held_back(demand, said):
            return False
        if weight(shared) >= _UNMISTAKABLE and min(of_demand, of_phrase) >= _HALF:
            return not _substitutes(demand, said) or min(of_demand, of_phrase) > _NEARLY_ALL
        if said.act == "request":
            return weight(shared) >= ENOUGH and _asks_the_same(demand, said)
        if not telling(said.terms) <= demand.around:
            return weight(shared) >= ENOUGH and of_demand == 1 and of_phrase >= _HALF
        # "You forgot the changelog" names only its subject, and so that must be of few rules.
        subjects = {t for t in telling(shared) if self._spread[t] <= _MOST_RULES_OF_A_SUBJECT}
        if of_demand >= _MOST:
            return bool(subjects) or weight(shared) >= ENOUGH
        return of_demand >= _A_PART and bool(subjects & _things_in(said.text))


def _is_held_back(demand: Demand, said: Phrase) -> bool:
    """To say "deploy the site only when asked" is to hold back the very thing that it names."""
    is_limited = demand.verb not in SAYS_HOW and _ONLY.search(demand.order)
    return bool(is_limited) and not _ONLY.search(said.sentence)


def _is_task(demand: Demand, said: Phrase) -> bool:
    """Nothing is left undone when a session opens. A request then counts only if it says how."""
    says_how = demand.verb in SAYS_HOW or demand.form == "means"
    is_plain = said.act == "request" and not said.dictated and not says_how
    whole = subject_of(said.sentence)
    is_rule = demand.around <= whole or weight(demand.around & whole) >= _UNMISTAKABLE
    return is_plain and not is_rule


def _asks_the_same(demand: Demand, said: Phrase) -> bool:
    """A request that is a small part of a rule is a task like any other."""
    within = said.terms & demand.around
    is_pressing = said.corrects or said.dictated or demand.verb in SAYS_HOW
    has_its_verb = (
        not (said.verb and demand.verb)
        or said.verb in demand.terms
        or demand.verb in said.terms
        or {said.verb, demand.verb} <= SAYS_HOW
    )
    return (
        has_its_verb
        and share(said.terms & demand.terms, demand.terms) >= _NEARLY_ALL
        and share(within, said.terms) >= (_HALF if is_pressing else _MOST)
        and (is_pressing or demand.is_main or share(within, demand.around) >= _A_PART)
        and not _substitutes(demand, said)
    )


def _substitutes(demand: Demand, said: Phrase) -> bool:
    """Each names something that the other does not, as do "use npm" and "use pnpm"."""
    return bool(telling(demand.terms - said.terms) and telling(said.terms - demand.around))


def _things_in(text: str) -> Terms:
    """A bare "don't push" is about the moment, whatever a rule says of pushing."""
    words = re.findall(r"[\w.-]*\w", plain(text))
    return subject_of(
        " ".join(w for w in words if w not in VERBS and not w.endswith(("ed", "ing")))
    )


def _readings(phrase: Phrase) -> Iterator[Phrase]:
    """A reminder is read as the order in it, and a choice as a request and a prohibition."""
    if found := _REMINDER.match(phrase.text):
        words = found["order"]
        objects = bool(found["not"]) or any(each.forbids for each in clauses_of(words)[:1])
        phrase = phrase._replace(
            text=words,
            act="prohibition" if objects else "request",
            verb=None if objects else verb_of(words),
            corrects=True,
        )
    wanted, refused = sides(subject_of(phrase.text))
    if not refused or phrase.act != "request":
        yield phrase._replace(terms=wanted)
        return
    yield phrase._replace(terms=wanted, corrects=True)
    yield phrase._replace(terms=refused, act="prohibition", verb=None)
    # "Tabs, not spaces" has no verb, and says as much as "you forgot the tabs".
    yield phrase._replace(terms=wanted, act="omission", verb=None)


def steps_said(steps: Sequence[Terms], prompt: Prompt) -> list[Phrase]:
    """To ask for a skill is to use it. It is said again only if its steps are spelt out."""
    said = {
        phrase: at
        for at, step in enumerate(steps)
        for phrase in prompt.steps
        if phrase.act == "request"
        and telling(shared := step & phrase.terms)
        and min(share(shared, step), share(shared, phrase.terms)) >= _MOST
    }
    return list(said) if len(set(said.values())) >= max(2, _A_PART * len(steps)) else []
