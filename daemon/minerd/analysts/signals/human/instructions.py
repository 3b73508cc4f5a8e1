"""Finds instructions that may recur, and keeps those that do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from minerd.analysts.signals.human.clusters import by_wording, occurrences, quote_of
from minerd.analysts.signals.human.habits import HABIT_BY_KEY, habit_in
from minerd.analysts.signals.human.patterns import BEFORE, START, Patterns, plain
from minerd.analysts.signals.human.sentences import quoted
from minerd.analysts.signals.human.terms import stems
from minerd.analysts.signals.human.turns import Turn
from minerd.findings.finding import Draft, Finding, Merge, Synthesis

KIND = "repeated-instruction"

# The keys of instructions that are no known habit. They never merge with each other, since
# "never push to main" and "push to main" share their stems.
_PROHIBITION, _RULE, _CHORE = "prohibition", "rule", "chore"
_FORMS = Patterns(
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


def draft_instructions(previous: Turn, turn: Turn) -> list[Draft]:
    if turn.prompt is None or turn.is_slash_command:
        return []
    found = list(dict.fromkeys(_instructions(turn)))[:_MOST_PER_PROMPT]
    if not found or any(map(_SCRIPTED.search, turn.sentences)):
        return []
    unanswered = turn.prompt.follows in ("error", "interruption", "rewind") or not previous.work
    if unanswered and turn.resends(previous):
        return []
    suffix = _IN_LONG_PROMPT if len(turn.text) > _TEMPLATE_CHARACTERS else ""
    return [
        Draft(
            f"Instruction: {quoted(sentence)}",
            KIND,
            key=key + suffix,
            citations=[turn.cite(sentence)],
        )
        for key, sentence in found
    ]


def merge_instructions(findings: Sequence[Finding]) -> Synthesis:
    synthesis = Synthesis()
    pasted = Counter(quote_of(each) for each in findings if _in_long_prompt(each))
    by_key: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if _in_long_prompt(finding) and pasted[quote_of(finding)] > 1:
            synthesis.dropped.append((finding.id, "part of a template or a scripted prompt"))
        else:
            by_key[(finding.key or _CHORE).removesuffix(_IN_LONG_PROMPT)].append(finding)
    for key, members in by_key.items():
        for group in [members] if key in HABIT_BY_KEY else by_wording(members):
            if _recurs(group):
                synthesis.merges.append(_merged(key, group))
            else:
                reason = "an instruction that was not repeated often enough"
                synthesis.dropped.extend((finding.id, reason) for finding in group)
    return synthesis


def _instructions(turn: Turn) -> Iterator[tuple[str, str]]:
    for sentence in turn.sentences:
        words = plain(sentence)
        if "${" in words or "{{" in words:
            continue  # Text with a placeholder is being dictated, not addressed to the agent.
        if habit := habit_in(words):
            yield habit.key, sentence
        elif forms := _FORMS.matching(words):
            form = _RULE if _REMINDER.search(words) else forms[0]
            brief_enough = form != _CHORE or len(sentence) <= _LONGEST_CHORE
            if brief_enough and len(stems(sentence)) in _STEM_RANGE:
                yield form, sentence


def _in_long_prompt(finding: Finding) -> bool:
    return (finding.key or "").endswith(_IN_LONG_PROMPT)


def _recurs(group: list[Finding]) -> bool:
    cycles = occurrences(group)
    return len({source for source, _ in cycles}) > 1 or len(cycles) >= _TIMES_WITHIN_ONE_SESSION


def _merged(key: str, group: list[Finding]) -> Merge:
    ids = [finding.id for finding in group]
    typical, alike = _commonest_wording(group)
    title = f"The human keeps saying {quoted(typical)}"
    rule = typical[:1].upper() + typical[1:].rstrip(".!。") + "."
    habit = HABIT_BY_KEY.get(key)
    if habit is None:
        # A chore is asked for when it is due. Only a rule holds at all times.
        return Merge(title, KIND, proposal=None if key == _CHORE else rule, merges=ids)
    # One wording may speak for the group only if at least half of the group uses it.
    if not _recurs(alike) or 2 * len(alike) < len(group) or _NO_ORDER.search(typical):
        return Merge(habit.title, KIND, proposal=habit.proposal, key=key, merges=ids)
    stands_alone = habit.proposal and len(stems(typical)) >= _STEMS_OF_A_RULE
    proposal = rule if stands_alone else habit.proposal
    return Merge(title, KIND, proposal=proposal, key=key, merges=ids)


def _commonest_wording(group: list[Finding]) -> tuple[str, list[Finding]]:
    """The wording, and the findings that have its words whatever stands around them."""
    wordings = Counter(_LEAD_IN.sub("", quote_of(finding)) for finding in group)
    typical = min(wordings, key=lambda wording: (-wordings[wording], len(wording)))
    words = plain(typical).rstrip(".!")
    return typical, [finding for finding in group if words in plain(quote_of(finding))]
