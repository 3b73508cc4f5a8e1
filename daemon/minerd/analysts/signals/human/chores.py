"""Tells whether a habit is a request of several steps, and finds its fullest wording."""

import re
from collections import Counter
from collections.abc import Sequence

from minerd.analysts.signals.human.habit import Habit
from minerd.analysts.signals.human.phrases import Phrase, Prompt
from minerd.analysts.signals.human.scope import CONDITION
from minerd.analysts.signals.human.terms import Terms, telling, terms_of, weight

# A step belongs to a chore if this share of its sessions have it.
_STEP_SHARE = 0.25
# A habit is a chore if this share of its sessions have several such steps.
_CHORE_SHARE = 0.35
_TWO_PARTS = re.compile(r" (?:and|\+|&) |[と&＆]")


def steps_of(habit: Habit) -> list[Phrase]:
    """They leave out what was asked only that once. There are none if it is no chore."""
    prompts = {saying.place: saying.prompt for saying in habit.sayings}.values()
    used = {(term, each.session) for each in prompts for step in each.steps for term in step.terms}
    least = max(2, _STEP_SHARE * habit.sessions)
    usual = frozenset(term for term, count in Counter(t for t, _ in used).items() if count >= least)
    own_verbs = {None, *habit.core}
    several = [
        (steps, prompt.session)
        for prompt in prompts
        if _are_several(steps := _usual_steps(prompt, usual))
        and any(telling(step.terms & habit.core) and step.verb in own_verbs for step in steps)
    ]
    sessions = len({session for _, session in several})
    # What is to be done at a given moment is a rule, however many its steps.
    timed = sum(bool(CONDITION.search(phrase.text)) for _, phrase in habit.sayings)
    if (
        habit.objects
        or 2 * timed > len(habit.sayings)
        or sessions < max(2, _CHORE_SHARE * habit.sessions)
    ):
        return []

    def fullness(steps: Sequence[Phrase]) -> tuple[float, float, int]:
        terms = frozenset().union(*(step.terms for step in steps))
        return weight(terms & usual), -weight(terms - usual), -sum(len(s.text) for s in steps)

    return max((steps for steps, _ in several), key=fullness)


def _usual_steps(prompt: Prompt, usual: Terms) -> list[Phrase]:
    steps = (step for step in prompt.steps if weight(step.terms & usual) >= 1)
    fitting = (
        step for step in steps if weight(step.terms & usual) >= 2 * weight(step.terms - usual)
    )
    return list({step.terms: step for step in fitting}.values())


def _are_several(steps: Sequence[Phrase]) -> bool:
    """One clause can hold two things to do, as in "see to the alerts and the stale pages"."""
    parts = (part for step in steps for part in _TWO_PARTS.split(step.text))
    return sum(weight(terms_of(part)) >= 1 for part in parts) > 1
