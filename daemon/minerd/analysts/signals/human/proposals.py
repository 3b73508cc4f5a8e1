"""Words a habit as a finding. Its rule or its skill is what the human said, or there is none."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from minerd.analysts.signals.human.chores import steps_of
from minerd.analysts.signals.human.habit import Habit
from minerd.analysts.signals.human.phrases import Phrase
from minerd.analysts.signals.human.phrasing import (
    LINK_MARK,
    as_sentence,
    generaliser,
    skill_name,
    speller,
    trimmed,
)
from minerd.analysts.signals.human.rule_wording import rule_of
from minerd.analysts.signals.human.sentences import quoted
from minerd.analysts.signals.human.terms import LINK, REFUSED, Terms, links_in, telling, terms_of
from minerd.findings.finding import Claim, Skill
from minerd.findings.kinds import CHORE, REPEATED_INSTRUCTION, STANDING_ORDER

KEY_PREFIX = "said:"


def claims_of(habits: Sequence[Habit]) -> list[Claim]:
    """Where two habits are steps of one chore, only the first proposes its skill."""
    claims = []
    in_a_skill: set[Terms] = set()
    keys: Counter[str] = Counter()
    for habit in habits:
        key = f"{KEY_PREFIX}{'not ' * habit.objects}{' '.join(sorted(habit.core))}"
        keys[key] += 1
        steps = [] if habit.is_dictated else steps_of(habit)
        if sum(step.terms in in_a_skill for step in steps) > 1:
            steps = []
        in_a_skill.update(step.terms for step in steps)
        claim = _chore(habit, steps, key) if steps else _instruction(habit)
        # Findings are merged by key, and two habits can have one core.
        claim.key = key if keys[key] == 1 else f"{key} {keys[key]}"
        claims.append(claim)
    _withdraw_superseded(habits, claims)
    return claims


def _chore(habit: Habit, steps: Sequence[Phrase], key: str) -> Claim:
    general = generaliser([phrase.text for _, phrase in habit.sayings])
    # A limit that stands before a step is the whole request's, and mostly about that one time.
    wordings = [general(step.scoped[max(0, step.scoped.find(step.text)) :]) for step in steps]
    name = skill_name(wordings) or f"chore-{zlib.crc32(key.encode()) % 10_000}"
    skill, words = Skill(name, list(map(as_sentence, wordings))), ", ".join(wordings)
    title = f"You keep asking to {quoted(words)}"
    return Claim(title, CHORE, proposal=f"Use when asked to “{words}”.", skill=skill)


def _instruction(habit: Habit) -> Claim:
    rule = rule_of(habit)
    if rule and habit.is_dictated:
        verb = "keep saying" if len(habit.places) > 1 else "gave a rule:"
        return Claim(f"You {verb} {quoted(trimmed(rule))}", STANDING_ORDER, proposal=rule)
    typical, words = _typical(habit)
    if links := links_in(habit.core):
        pages = min(links).removeprefix(LINK).replace("/", "/…/", 1).removesuffix("/…/")
        return Claim(f"You keep sending links to {pages}: {quoted(words)}", REPEATED_INSTRUCTION)
    title = f"You keep {'asking' if typical.act == 'question' else 'saying'} {quoted(words)}"
    return Claim(title, REPEATED_INSTRUCTION, proposal=rule)


def _typical(habit: Habit) -> tuple[Phrase, str]:
    phrases = [phrase for _, phrase in habit.sayings]
    texts = [phrase.text for phrase in phrases]
    general, spelling = generaliser(texts), speller(texts)
    same = Counter(general(text).lower() for text in texts)

    def merit(phrase: Phrase) -> tuple[bool, float, int]:
        words = general(phrase.text).lower()
        fit = habit.closeness(phrase) * phrase.force * same[words]
        return words != LINK_MARK, fit, spelling(phrase.text)

    typical = max(phrases, key=merit)
    # "Don't commit" would misquote "if the tests fail, don't commit".
    return typical, general(typical.scoped if typical.act == "prohibition" else typical.text)


def _withdraw_superseded(habits: Sequence[Habit], claims: Sequence[Claim]) -> None:
    """Two rules for one project can have the same words only if they disagree. The later holds."""
    alike: defaultdict[tuple[Terms, frozenset[str]], list[tuple[int, Claim]]] = defaultdict(list)
    for habit, claim in zip(habits, claims, strict=True):
        if claim.proposal and not claim.skill:
            words = frozenset(term.removeprefix(REFUSED) for term in terms_of(claim.proposal))
            projects = frozenset(prompt.project for prompt, _ in habit.sayings)
            latest = max(prompt.time for prompt, _ in habit.sayings)
            alike[telling(words) or words, projects].append((latest, claim))
    for rivals in alike.values():
        for _, claim in sorted(rivals, key=lambda rival: rival[0])[:-1]:
            claim.proposal, claim.prose = None, "A later rule of yours replaces it."
