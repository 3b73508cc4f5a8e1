"""Finds what the human says in one session after another, and leaves out what only looks so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, compress

from minerd.analysts.signals.grouping import grouped
from minerd.analysts.signals.human.habit import Habit, Saying, sessions_of
from minerd.analysts.signals.human.joining import one_for_each_thing
from minerd.analysts.signals.human.phrases import Phrase, Prompt
from minerd.analysts.signals.human.sifting import sifted
from minerd.analysts.signals.human.terms import ENOUGH, Terms, links_in, telling, weight
from minerd.analysts.signals.human.wording import plain

# A longer clause describes one piece of work, and will not be said again.
_MOST_TERMS = 12
# A term is at the core of a group if this share of its sessions use it.
_CORE_SHARE = 0.6
_MOST_IN_A_GROUP = 8
_SESSIONS_OF_A_PAIR = 3
# With less, a group is not worth joining to another, and then not worth telling.
_LEAST_SUPPORT = 0.8
_LEAST_STRENGTH = 0.25
# A remark must come this close to the core to be cited.
_CLOSE = 0.3


def find_habits(prompts: Iterable[Prompt]) -> list[Habit]:
    """A dictated rule is a habit even if it was said once."""
    prompts = sifted(prompts)
    sayings = [Saying(each, phrase) for each in prompts for phrase in each.phrases]
    recurring = frozenset(term for term, sessions in _spread(sayings).items() if sessions > 1)
    hopeful = [
        saying
        for saying in sayings
        if len(terms := saying.phrase.terms) <= _MOST_TERMS
        and saying.phrase.tells_enough(terms & recurring)
    ]
    habits = [
        habit
        for group in _alike(hopeful)
        for same_sense in grouped(group, lambda saying: saying.phrase.objects).values()
        for habit in _around_cores(same_sense)
    ]
    habits.sort(key=lambda habit: -habit.support)
    _take_in_longer_wordings(habits, hopeful)
    habits = one_for_each_thing([each for each in habits if each.support >= _LEAST_SUPPORT])
    habits = [each for each in habits if each.strength >= _LEAST_STRENGTH and not each.is_topic]
    habits = list(map(_without_strays, habits))
    uses = Counter(term for prompt in prompts for term in prompt.terms)
    habits = [each for each in habits if each.is_echoed or _has_own_word(each, uses)]
    taken = {id(saying) for habit in habits for saying in habit.sayings}
    rules = (each for each in sayings if each.phrase.dictated and id(each) not in taken)
    by_words = grouped(rules, lambda each: plain(each.phrase.text).rstrip(".!"))
    return habits + [Habit(same[0].phrase.terms, same) for same in by_words.values()]


def _spread(sayings: Iterable[Saying]) -> Counter[str]:
    """In how many sessions each term stands."""
    spread: Counter[str] = Counter()
    for own in grouped(sayings, lambda saying: saying.prompt.session).values():
        spread.update({term for _, phrase in own for term in phrase.terms})
    return spread


def _alike(sayings: Sequence[Saying]) -> list[list[Saying]]:
    # Whatever little is said about one kind of page, the same is wanted: read it and see to it.
    by_wording = grouped(sayings, lambda each: links_in(each.phrase.terms) or each.phrase.terms)
    groups = list(by_wording.values())
    if len(groups) < 2:
        return groups
    from minerd.analysts.signals.human.likeness import alike  # SciPy takes a while to load.

    return [[each for at in group for each in groups[at]] for group in alike(list(by_wording))]


def _around_cores(sayings: list[Saying]) -> Iterator[Habit]:
    """One shared word is a topic. "Add tests" and "remove tests" are alike, but not the same."""
    for _ in range(_MOST_IN_A_GROUP):
        core = _core(sayings)
        if not any(_shows(each.phrase, core) for each in sayings):
            core = _core(_with_commonest_pair(sayings))
        shows = [_shows(each.phrase, core) for each in sayings]
        if orders := [each for each in compress(sayings, shows) if each.phrase.is_order]:
            latest = max(orders, key=lambda saying: saying.prompt.time).phrase
            agree = (each.phrase.agrees_with(latest) for each in sayings)
            shows = [shown and agrees for shown, agrees in zip(shows, agree, strict=True)]
        if not any(shows):
            return
        habit = Habit(core, [each for each, shown in zip(sayings, shows, strict=True) if shown])
        if habit.sessions > 1:
            yield habit
        sayings = [each for each, shown in zip(sayings, shows, strict=True) if not shown]


def _core(sayings: Sequence[Saying]) -> Terms:
    least = max(2, _CORE_SHARE * sessions_of(sayings))
    return frozenset(term for term, sessions in _spread(sayings).items() if sessions >= least)


def _with_commonest_pair(sayings: Sequence[Saying]) -> list[Saying]:
    """A group that has gathered around one word may still hold a request."""
    having: defaultdict[tuple[str, str], list[Saying]] = defaultdict(list)
    for saying in (each for each in sayings if each.phrase.is_order):
        for pair in combinations(sorted(saying.phrase.terms), 2):
            if weight(pair) >= ENOUGH:
                having[pair].append(saying)
    commonest = max(having.values(), key=sessions_of, default=[])
    return commonest if sessions_of(commonest) >= _SESSIONS_OF_A_PAIR else []


def _shows(phrase: Phrase, core: Terms) -> bool:
    """One shared word is enough only if it is the gist: "don't push" is not "don't force push"."""
    shared = phrase.terms & core
    if weight(shared) >= ENOUGH or not phrase.tells_enough(shared):
        return weight(shared) >= ENOUGH
    wholes = [core] if phrase.act == "omission" else [core, phrase.terms]
    return all(weight(shared) >= _CORE_SHARE * weight(whole) for whole in wholes)


def _take_in_longer_wordings(habits: Sequence[Habit], sayings: Sequence[Saying]) -> None:
    """An order that has all of a habit's core shows it, however much else it says."""
    taken = {id(saying) for habit in habits for saying in habit.sayings}
    having: defaultdict[str, list[Saying]] = defaultdict(list)
    for saying in sayings:
        if saying.phrase.is_order and id(saying) not in taken:
            for term in saying.phrase.terms:
                having[term].append(saying)
    for habit in (each for each in habits if weight(each.core) >= ENOUGH):
        for saying in min((having[term] for term in sorted(habit.core)), key=len):
            fits = habit.core <= saying.phrase.terms and habit.admits(saying.phrase)
            if fits and id(saying) not in taken:
                taken.add(id(saying))
                habit.sayings.append(saying)


def _has_own_word(habit: Habit, uses: Counter[str]) -> bool:
    """A word that the human uses for nothing else makes up for loose wording."""
    prompts = {saying.place: saying.prompt for saying in habit.sayings}.values()
    orders = (saying for saying in habit.sayings if saying.phrase.is_order)
    return sessions_of(orders) > 1 and any(
        sum(term in prompt.terms for prompt in prompts) == uses[term]
        for term in telling(habit.core)
    )


def _without_strays(habit: Habit) -> Habit:
    def belongs(phrase: Phrase) -> bool:
        return phrase.act != "remark" or habit.closeness(phrase) >= _CLOSE

    return Habit(habit.core, [each for each in habit.sayings if belongs(each.phrase)])
