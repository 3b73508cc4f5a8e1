"""A habit is something that the human says in several sessions, with measures of how surely."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from minerd.analysts.signals.grouping import grouped
from minerd.analysts.signals.human.phrases import Phrase, Prompt
from minerd.analysts.signals.human.terms import Terms, links_in, weight

# To want different things done to one thing makes that a topic.
_OTHER_VERB = 0.75
# So close to the core must a wording come to be the same thing said again.
_ECHO = 0.5
_MANY_SESSIONS, _LOOSE = 5, 1 / 3
# What is said within one sitting is mostly about one piece of work.
_SITTING_MILLISECONDS, _ONE_SITTING = 6 * 3_600_000, 0.5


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
        return sessions_of(self.sayings)

    @property
    def objects(self) -> bool:
        return self.sayings[0].phrase.objects

    @property
    def is_dictated(self) -> bool:
        return any(phrase.dictated for _, phrase in self.sayings)

    def admits(self, phrase: Phrase) -> bool:
        return phrase.agrees_with(self.sayings[0].phrase)

    def closeness(self, phrase: Phrase) -> float:
        """It is 1 for a phrase that has all of the core, and nothing else."""
        shared = weight(self.core & phrase.terms)
        return shared * shared / weight(self.core) / weight(phrase.terms)

    @property
    def verbs(self) -> set[str | None]:
        """Those that say what is wanted. An order as plain as "do it" agrees with any."""
        used = Counter(phrase.verb for _, phrase in self.sayings if phrase.verb)
        plain = sum(phrase.is_order and not phrase.verb for _, phrase in self.sayings)
        most = max(used.values(), default=0)
        commonest = [verb for verb, times in used.items() if times == most and times + plain > 1]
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
        """It is mostly remarked on, or comes up in many sessions and in other words each time."""
        remarks = sum(phrase.act == "remark" for _, phrase in self.sayings)
        is_loose = self.sessions >= _MANY_SESSIONS and self.support < _LOOSE * self.sessions
        return is_loose or 2 * remarks >= len(self.sayings)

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
        return any(sessions_of(same) > 1 for same in by_act.values())

    @property
    def strength(self) -> float:
        """Loose wordings, and clauses of long prompts, meet by chance. More of them are needed."""
        support, times = self.support, [prompt.time for prompt, _ in self.sayings]
        lasting = _ONE_SITTING if max(times) - min(times) < _SITTING_MILLISECONDS else 1
        return support * (support / self.sessions) * self.share_of_prompt * lasting


def sessions_of(sayings: Iterable[Saying]) -> int:
    return len({prompt.session for prompt, _ in sayings})
