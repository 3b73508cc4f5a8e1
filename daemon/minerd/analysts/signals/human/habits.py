"""Finds what the human says in one session after another, and leaves out what only looks so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from minerd.analysts.signals.grouping import grouped
from minerd.analysts.signals.human.phrases import Phrase, Prompt
from minerd.analysts.signals.human.terms import ENOUGH, Terms, links_in, telling, weight

# A longer clause describes one piece of work, and will not be said again.
_MOST_TERMS = 12
# A term is at the core of a group if this share of its sessions use it.
_CORE_SHARE = 0.6
# To want different things done to one thing makes that a topic.
_OTHER_VERB = 0.75
# A habit needs two sessions that come this close to its core, and so much support and strength.
_ECHO = 0.5
_LEAST_SUPPORT = 0.8
_LEAST_STRENGTH = 0.25
# What is said within one sitting is mostly about one piece of work.
_SITTING_MILLISECONDS, _ONE_SITTING = 6 * 3_600_000, 0.5
# A remark must come this close to the core to be cited.
_CLOSE = 0.3
# Two habits are one if this share of the smaller core is in the other.
_SAME_CORE = 2 / 3
# So they are if this share of the lesser's prompts show both, and few sessions show it alone.
_TOGETHER, _SESSIONS_ALONE = 0.4, 3
# A habit of at most so many sessions is a step of one that has its words in this share of its own.
_SESSIONS_OF_A_STEP, _STEP_SHARE = 5, 0.25
# The same words, sent again this soon in a new session, are one request that was started over.
_RESENT_MILLISECONDS = 3_600_000
_RESENT_WEIGHT = 6


class Saying(NamedTuple):
    prompt: Prompt
    phrase: Phrase

    @property
    def place(self) -> tuple[str, str]:
        return self.prompt.task, self.prompt.label


@dataclass(slots=True)
class Habit:
    core: Terms
    sayings: list[Saying]

    @property
    def places(self) -> set[tuple[str, str]]:
        return {saying.place for saying in self.sayings}

    @property
    def sessions(self) -> int:
        return _sessions(self.sayings)

    @property
    def objects(self) -> bool:
        return self.sayings[0].phrase.objects

    @property
    def is_dictated(self) -> bool:
        return any(phrase.dictated for _, phrase in self.sayings)

    def closeness(self, phrase: Phrase) -> float:
        """It is 1 for a phrase that has all of the core, and nothing else."""
        shared = weight(self.core & phrase.terms)
        return shared * shared / weight(self.core) / weight(phrase.terms)

    @property
    def verbs(self) -> set[str | None]:
        """Those that say what is wanted. An order as plain as "do it" agrees with any."""
        used = Counter(phrase.verb for _, phrase in self.sayings if phrase.verb)
        plain = sum(phrase.is_order and not phrase.verb for _, phrase in self.sayings)
        commonest = [verb for verb, times in used.most_common(1) if times + plain > 1]
        return {None, *commonest, *self.core}

    @property
    def support(self) -> float:
        """The number of sessions, each counted by how close and how insistent its wording is."""
        best: defaultdict[str, float] = defaultdict(float)
        verbs = self.verbs
        for prompt, phrase in self.sayings:
            counted = self.closeness(phrase) * phrase.force
            if phrase.verb not in verbs and not links_in(self.core):
                counted *= _OTHER_VERB
            best[prompt.session] = max(best[prompt.session], counted)
        return sum(best.values())

    @property
    def share_of_prompt(self) -> float:
        shares = (weight(phrase.terms) / weight(prompt.terms) for prompt, phrase in self.sayings)
        return min(1, fmean(shares))

    @property
    def is_topic(self) -> bool:
        return 2 * sum(phrase.act == "remark" for _, phrase in self.sayings) > len(self.sayings)

    @property
    def is_echoed(self) -> bool:
        """Loose wordings add to a habit. But two sessions must want the same, or ask the same."""
        verbs = self.verbs
        close = [
            each
            for each in self.sayings
            if each.phrase.act != "remark"
            and self.closeness(each.phrase) >= _ECHO
            and (each.phrase.verb in verbs or links_in(self.core))
        ]
        by_act = grouped(close, lambda each: each.phrase.act == "question")
        return any(_sessions(same) > 1 for same in by_act.values())

    @property
    def strength(self) -> float:
        """Loose wordings, and clauses of long prompts, meet by chance. More of them are needed."""
        support, times = self.support, [prompt.time for prompt, _ in self.sayings]
        lasting = _ONE_SITTING if max(times) - min(times) < _SITTING_MILLISECONDS else 1
        return support * (support / self.sessions) * self.share_of_prompt * lasting


def find_habits(prompts: Iterable[Prompt]) -> list[Habit]:
    """A dictated rule is a habit even if it was said once."""
    prompts = list(_without_resends(prompts))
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
    habits = _one_for_each_thing([each for each in habits if each.support >= _LEAST_SUPPORT])
    habits = [_without_strays(each) for each in habits if each.strength >= _LEAST_STRENGTH]
    uses = Counter(term for prompt in prompts for term in prompt.terms)
    habits = [each for each in habits if each.is_echoed or _has_own_word(each, uses)]
    habits = [each for each in habits if not each.is_topic]
    taken = {id(saying) for habit in habits for saying in habit.sayings}
    rules = (each for each in sayings if each.phrase.dictated and id(each) not in taken)
    by_words = grouped(rules, lambda each: (each.phrase.terms, each.phrase.objects))
    return habits + [Habit(terms, same) for (terms, _), same in by_words.items()]


def _without_resends(prompts: Iterable[Prompt]) -> Iterator[Prompt]:
    last_sent: dict[Terms, int] = {}
    for prompt in sorted(prompts, key=lambda prompt: prompt.time):
        last, last_sent[prompt.terms] = last_sent.get(prompt.terms), prompt.time
        is_soon = last is not None and prompt.time - last <= _RESENT_MILLISECONDS
        if not is_soon or weight(prompt.terms) < _RESENT_WEIGHT:
            yield prompt


def _sessions(sayings: Iterable[Saying]) -> int:
    return len({prompt.session for prompt, _ in sayings})


def _spread(sayings: Iterable[Saying]) -> Counter[str]:
    """In how many sessions each term stands."""
    used = {(term, prompt.session) for prompt, phrase in sayings for term in phrase.terms}
    return Counter(term for term, _ in used)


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
    while (sessions := _sessions(sayings)) > 1:
        least = max(2, _CORE_SHARE * sessions)
        core = frozenset(term for term, count in _spread(sayings).items() if count >= least)
        shows = [each.phrase.tells_enough(each.phrase.terms & core) for each in sayings]
        if not any(shows):
            return
        habit = Habit(core, [each for each, shown in zip(sayings, shows, strict=True) if shown])
        if habit.sessions > 1:
            yield habit
        sayings = [each for each, shown in zip(sayings, shows, strict=True) if not shown]


def _take_in_longer_wordings(habits: Sequence[Habit], sayings: Sequence[Saying]) -> None:
    """An order that has all of a habit's core shows it, however much else it says."""
    taken = {id(saying) for habit in habits for saying in habit.sayings}
    having: defaultdict[str, list[Saying]] = defaultdict(list)
    for saying in sayings:
        if saying.phrase.is_order and id(saying) not in taken:
            for term in saying.phrase.terms:
                having[term].append(saying)
    for habit in habits:
        for saying in min((having[term] for term in sorted(habit.core)), key=len):
            fits = habit.core <= saying.phrase.terms and saying.phrase.objects == habit.objects
            if fits and id(saying) not in taken:
                taken.add(id(saying))
                habit.sayings.append(saying)


def _one_for_each_thing(habits: Sequence[Habit]) -> list[Habit]:
    """Joins a request's variants, and the steps that come with it, to the first of them."""
    kept: list[Habit] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    by_place: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for habit in habits:
        places = habit.places
        both = Counter(at for place in places for at in by_place[place])
        near = {at for term in telling(habit.core) for at in by_term[term]}
        same = [at for at in near if _is_variant(habit, kept[at])]
        for at, count in both.items():
            apart = (each for each in habit.sayings if at not in by_place[each.place])
            if count >= max(2, _TOGETHER * len(places)) and _sessions(apart) < _SESSIONS_ALONE:
                same.append(at)
        same += (at for at in near | both.keys() if _is_step(habit, kept[at]))
        at = min(same, default=len(kept))
        if same:
            kept[at].sayings += habit.sayings
        else:
            kept.append(habit)
            for term in telling(habit.core):
                by_term[term].append(at)
        for place in places:
            by_place[place].add(at)
    return kept


def _is_step(habit: Habit, other: Habit) -> bool:
    """What a much commoner habit is often asked for with is a part of it."""
    sessions = other.sessions
    if (
        habit.sessions > _SESSIONS_OF_A_STEP
        or 2 * habit.sessions > sessions
        or habit.objects != other.objects
    ):
        return False
    beside = {prompt.session for prompt, _ in other.sayings if telling(habit.core) <= prompt.terms}
    return len(beside) >= max(2, _STEP_SHARE * sessions)


def _is_variant(habit: Habit, other: Habit) -> bool:
    least = max(ENOUGH, _SAME_CORE * min(weight(habit.core), weight(other.core)))
    return habit.objects == other.objects and weight(habit.core & other.core) >= least


def _has_own_word(habit: Habit, uses: Counter[str]) -> bool:
    """A word that the human uses for nothing else makes up for loose wording."""
    prompts = {saying.place: saying.prompt for saying in habit.sayings}.values()
    orders = (saying for saying in habit.sayings if saying.phrase.is_order)
    return _sessions(orders) > 1 and any(
        sum(term in prompt.terms for prompt in prompts) == uses[term]
        for term in telling(habit.core)
    )


def _without_strays(habit: Habit) -> Habit:
    def belongs(phrase: Phrase) -> bool:
        return phrase.act != "remark" or habit.closeness(phrase) >= _CLOSE

    return Habit(habit.core, [each for each in habit.sayings if belongs(each.phrase)])
