"""The signal for repeated instructions. It notes those that may recur, and keeps those that do."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.analysts.signals.human.clusters import by_wording, first_quote, occurrences
from minerd.analysts.signals.human.instruction_themes import INSTRUCTION_THEMES
from minerd.analysts.signals.human.sentences import quoted
from minerd.analysts.signals.human.terms import stems
from minerd.analysts.signals.human.turns import PromptTurn
from minerd.analysts.signals.human.wording import BEFORE, START, plain
from minerd.analysts.signals.session import SessionPart
from minerd.base.pattern_set import PatternSet
from minerd.findings.finding import Claim, Draft, Finding, Synthesis

KIND = "repeated-instruction"

# These are the forms of instructions that fit no theme. They never merge with each other,
# since "never push to main" and "push to main" share their stems.
_PROHIBITION, _RULE, _CHORE = "prohibition", "rule", "chore"
_FORMS = PatternSet(
    [
        (
            rf"{START}(?:(?:remember|make sure) to )?(?:never|avoid|stop \w+ing|no more) ",
            _PROHIBITION,
        ),
        (rf"{START}(?:dont|do not) ", _PROHIBITION),
        (rf"{BEFORE}(?:niemals|nunca|jamais|никогда) |不要|禁止|しないで|하지 ?마", _PROHIBITION),
        (rf"{START}(?:always|remember|make sure|be sure|ensure|prefer|only use|use|keep) ", _RULE),
        (rf"{START}(?:from now on|you must|(?:answer|reply|respond|write) in) ", _RULE),
        (
            rf"{BEFORE}(?:bitte immer|siempre|sempre|всегда) |务必|務必|记得|記得|请用|請用|必ず"
            r"|항상",
            _RULE,
        ),
        (
            rf"{START}(?:(?:can|could) you (?:please )?)?(?:run|rebuild|restart|redeploy|deploy"
            r"|bump"
            r"|format|lint|push|rebase|squash|regenerate|activate|follow|sync|update|check) ",
            _CHORE,
        ),
    ]
)
_REMINDER = re.compile(r"\b(?:dont|do not|never) forget\b")
_SCRIPTED = re.compile(r"\b(?:reply|respond|answer) (?:with )?(?:exactly|only)\b", re.IGNORECASE)
_STEM_RANGE = range(2, 13)
_LONGEST_CHORE = 80
_MOST_PER_PROMPT = 3
# A sentence that returns word for word inside prompts this long comes from a template.
_TEMPLATE_CHARACTERS = 600
_IN_LONG_PROMPT = " in a long prompt"
_TIMES_WITHIN_ONE_SESSION = 3
# "Run the tests" is too bare to stand as a rule: it does not say when.
_STEMS_OF_A_RULE = 3
_NO_ORDER = re.compile(r"^(?:you|i|why|how|did)\b|\?$", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^(?:(?:ok|okay|alright|and|also|but|so|now|no|yes|again|please|btw|remember to)[,.!:]* )+",
    re.IGNORECASE,
)


class _InstructionKey(NamedTuple):
    """What an instruction's finding holds as its key."""

    topic: str  # It is the key of a theme, or else a form.
    in_long_prompt: bool

    def __str__(self) -> str:
        return self.topic + _IN_LONG_PROMPT if self.in_long_prompt else self.topic

    @classmethod
    def of(cls, finding: Finding) -> "_InstructionKey":
        key = finding.key or _CHORE
        return cls(key.removesuffix(_IN_LONG_PROMPT), key.endswith(_IN_LONG_PROMPT))


def detect(session: SessionPart) -> Iterator[Draft]:
    for previous, turn in pairwise(session.turns):
        yield from _drafts(previous, turn)


def _drafts(previous: PromptTurn, turn: PromptTurn) -> list[Draft]:
    if turn.prompt is None or turn.is_slash_command:
        return []
    found = list(dict.fromkeys(_instructions(turn)))[:_MOST_PER_PROMPT]
    if not found or any(map(_SCRIPTED.search, turn.sentences)):
        return []
    unanswered = turn.prompt.follows in ("error", "interruption", "rewind") or not previous.work
    if unanswered and turn.resends(previous):
        return []
    in_long_prompt = turn.length > _TEMPLATE_CHARACTERS
    return [
        Draft(
            f"Instruction: {quoted(sentence)}",
            KIND,
            key=str(_InstructionKey(topic, in_long_prompt)),
            citations=[turn.cite(sentence)],
        )
        for topic, sentence in found
    ]


def group(findings: Sequence[Finding]) -> Synthesis:
    synthesis = Synthesis()
    in_long_prompts = [each for each in findings if _InstructionKey.of(each).in_long_prompt]
    repeats = Counter(map(first_quote, in_long_prompts))
    templated = {each.id for each in in_long_prompts if repeats[first_quote(each)] > 1}
    reason = "part of a template or a scripted prompt"
    synthesis.dropped += ((each.id, reason) for each in findings if each.id in templated)
    typed = (each for each in findings if each.id not in templated)
    for topic, members in grouped(typed, lambda each: _InstructionKey.of(each).topic).items():
        for alike in [members] if topic in INSTRUCTION_THEMES.by_key else by_wording(members):
            if _recurs(alike):
                synthesis.merges.append(merged_as(_claim(topic, alike), alike))
            else:
                reason = "an instruction that was not repeated often enough"
                synthesis.dropped += ((finding.id, reason) for finding in alike)
    return synthesis


def _instructions(turn: PromptTurn) -> Iterator[tuple[str, str]]:
    for sentence in turn.sentences:
        words = plain(sentence)
        if "${" in words or "{{" in words:
            continue  # Text with a placeholder is being dictated, not addressed to the agent.
        if theme := INSTRUCTION_THEMES.first_in(words):
            yield theme.key, sentence
        elif forms := _FORMS.matching(words):
            form = _RULE if _REMINDER.search(words) else forms[0]
            brief_enough = form != _CHORE or len(sentence) <= _LONGEST_CHORE
            if brief_enough and len(stems(sentence)) in _STEM_RANGE:
                yield form, sentence


def _recurs(members: list[Finding]) -> bool:
    cycles = occurrences(members)
    return len({source for source, _ in cycles}) > 1 or len(cycles) >= _TIMES_WITHIN_ONE_SESSION


def _claim(topic: str, members: list[Finding]) -> Claim:
    typical, alike = _commonest_wording(members)
    title = f"The human keeps saying {quoted(typical)}"
    rule = typical[:1].upper() + typical[1:].rstrip(".!。") + "."
    theme = INSTRUCTION_THEMES.by_key.get(topic)
    if theme is None:
        # A chore is asked for when it is due. Only a rule holds at all times.
        return Claim(title, KIND, proposal=None if topic == _CHORE else rule)
    # One wording may speak for the group only if at least half of the group uses it.
    if not _recurs(alike) or 2 * len(alike) < len(members) or _NO_ORDER.search(typical):
        return theme.claim(KIND)
    stands_alone = theme.proposal and len(stems(typical)) >= _STEMS_OF_A_RULE
    return Claim(title, KIND, proposal=rule if stands_alone else theme.proposal, key=theme.key)


def _commonest_wording(members: list[Finding]) -> tuple[str, list[Finding]]:
    """The wording, and the findings that have its words whatever stands around them."""
    wordings = Counter(_LEAD_IN.sub("", first_quote(finding)) for finding in members)
    typical = min(wordings, key=lambda wording: (-wordings[wording], len(wording)))
    words = plain(typical).rstrip(".!")
    return typical, [finding for finding in members if words in plain(first_quote(finding))]
