"""The signal for what the human says again and again, and for dictated rules.

It alone must see a whole run's prompts before it can cite one of them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.analysts.signals.human.habit import Habit, Saying
from minerd.analysts.signals.human.habits import find_habits
from minerd.analysts.signals.human.phrases import Prompt
from minerd.analysts.signals.human.proposals import KEY_PREFIX, claims_of
from minerd.analysts.signals.human.terms import terms_of
from minerd.findings import kinds
from minerd.findings.finding import Citation, Draft, Evidence, Finding, Merge


def drafts_by_task(prompts: Iterable[Prompt]) -> dict[str, list[Draft]]:
    drafts: dict[str, list[Draft]] = {}
    habits = find_habits(prompts)
    for habit, claim in zip(habits, claims_of(habits), strict=True):
        for task, sayings in grouped(_one_for_each_prompt(habit), lambda s: s.prompt.task).items():
            citations = sorted(map(_citation, sayings), key=lambda cited: int(cited.label[1:]))
            draft = Draft(
                claim.title, claim.kind, claim.prose, claim.proposal, claim.key, citations
            )
            drafts.setdefault(task, []).append(replace(draft, skill=claim.skill))
    return drafts


def _one_for_each_prompt(habit: Habit) -> Iterator[Saying]:
    for sayings in grouped(habit.sayings, lambda saying: saying.place).values():
        yield max(sayings, key=lambda each: (each.phrase.corrects, habit.closeness(each.phrase)))


def _citation(saying: Saying) -> Citation:
    prompt, phrase = saying
    kind = kinds.STANDING_ORDER if phrase.dictated else kinds.REQUEST
    return Citation(
        prompt.label, phrase.sentence, kind=kinds.CORRECTION if phrase.corrects else kind
    )


def is_habit(finding: Finding) -> bool:
    return finding.key is not None and finding.key.startswith(KEY_PREFIX)


def group(findings: Sequence[Finding]) -> Iterator[Merge]:
    """A habit is one finding, whatever the kinds of its quotes."""
    for members in grouped(findings, lambda finding: finding.key).values():
        merge = merged_as(members[0], members)
        quoted = [item.kind for member in members for item in member.counted]
        if merge.kind != kinds.CHORE:
            stated = merge.kind if merge.kind == kinds.STANDING_ORDER else ""
            merge.kind = kinds.of_finding(stated, quoted)
        merge.lead = _most_typical(members).reference
        yield merge


def _most_typical(members: Sequence[Finding]) -> Evidence:
    words = members[0].title.partition("“")[2].removesuffix("”").lower()
    titled = terms_of(words)

    def merit(item: Evidence) -> tuple[bool, int, int, int]:
        shared = len(titled & terms_of(item.quote))
        return words in item.quote.lower(), shared, -len(item.quote), item.time

    return max((item for member in members for item in member.counted), key=merit)
