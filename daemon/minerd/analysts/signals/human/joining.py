"""Makes one habit of those that are variants or steps of one request."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from minerd.analysts.signals.human.habit import Habit, sessions_of
from minerd.analysts.signals.human.phrases import Phrase
from minerd.analysts.signals.human.terms import ENOUGH, telling, weight

# Two habits are one if this share of the smaller core is in the other.
_SAME_CORE = 2 / 3
# So they are if this share of the lesser's prompts show both, and few sessions show it alone.
_TOGETHER, _SESSIONS_ALONE = 0.4, 3
# A habit of at most so many sessions is a step of one that has its words in this share of its own.
_SESSIONS_OF_A_STEP, _STEP_SHARE = 5, 0.25
# A habit is compared only with so many of the strongest that share a term with it.
_RIVALS = 20


def one_for_each_thing(habits: Sequence[Habit]) -> list[Habit]:
    """Joins a request's variants, and the steps that come with it, to the first of them."""
    kept: list[Habit] = []
    steps: list[list[Habit]] = []
    beside: list[_Beside] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    by_place: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for habit in habits:
        places = habit.places
        both = Counter(at for place in places for at in by_place[place])
        near = {at for term in telling(habit.core) for at in by_term[term][:_RIVALS]}
        same = [at for at in near if _is_variant(habit, kept[at])]
        for at, count in both.items():
            apart = (each for each in habit.sayings if at not in by_place[each.place])
            if count >= max(2, _TOGETHER * len(places)) and sessions_of(apart) < _SESSIONS_ALONE:
                same.append(at)
        same += (at for at in near | both.keys() if _is_step(habit, kept[at], beside[at]))
        at = min(same, default=len(kept))
        if same:
            kept[at].sayings += habit.sayings
            if not _is_variant(habit, kept[at]):
                steps[at].append(habit)
        else:
            kept.append(Habit(habit.core, list(habit.sayings)))
            steps.append([habit])
            beside.append(_Beside(habit))
            for term in telling(habit.core):
                by_term[term].append(at)
        for place in places:
            by_place[place].add(at)
    return [each for both in zip(kept, steps, strict=True) for each in _complaints_apart(*both)]


def _complaints_apart(whole: Habit, steps: Sequence[Habit]) -> list[Habit]:
    """To complain that the tests were not run is not to ask for the chore that runs them."""
    complaints = (Habit(s.core, [e for e in s.sayings if _complains(e.phrase)]) for s in steps)
    apart = [each for each in complaints if each.sessions > 1]
    taken = {id(saying) for habit in apart for saying in habit.sayings}
    rest = Habit(whole.core, [saying for saying in whole.sayings if id(saying) not in taken])
    return [rest, *apart] if len(steps) > 1 and rest.sessions > 1 else [whole]


def _complains(phrase: Phrase) -> bool:
    return phrase.corrects and not phrase.is_order


class _Beside:
    """In which of a habit's sessions each term stands in its prompts."""

    def __init__(self, habit: Habit) -> None:
        self.sessions = habit.sessions
        self.having: defaultdict[str, set[str]] = defaultdict(set)
        for prompt, _ in habit.sayings:
            for term in prompt.terms:
                self.having[term].add(prompt.session)


def _is_step(habit: Habit, other: Habit, beside: _Beside) -> bool:
    """What a much commoner habit is often asked for with is a part of it."""
    having = sorted((beside.having.get(term, set()) for term in telling(habit.core)), key=len)
    if not having or len(set.intersection(*having)) < max(2, _STEP_SHARE * beside.sessions):
        return False
    is_lesser = habit.sessions <= min(_SESSIONS_OF_A_STEP, beside.sessions / 2)
    return is_lesser and other.admits(habit.sayings[0].phrase)


def _is_variant(habit: Habit, other: Habit) -> bool:
    least = max(ENOUGH, _SAME_CORE * min(weight(habit.core), weight(other.core)))
    return weight(habit.core & other.core) >= least and other.admits(habit.sayings[0].phrase)
