"""Plans rounds of synthesis: like findings together, and each task within the token budget."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from minerd.cut.finished import Cut
from minerd.cut.tokens import estimate_tokens
from minerd.findings.finding import Finding
from minerd.findings.instruction_files import rules_in_force
from minerd.findings.instruction_folders import CitedFolders
from minerd.findings.ranking import ranked
from minerd.tasks import synthesis_input
from minerd.tasks.rounds import Round

# An answer may have to restate every input, and models write far less than they read.
_MOST_INPUTS = 120
_ANSWER_TOKENS_FOR_EACH = 60
# A listed finding is restated only if it is merged, and then only by its id.
_LISTED_FOR_ONE_INPUT = 8
_RULES_HEADING_TOKENS = 40
_WORD = re.compile(r"[^\W\d_]{4,}")


def next_round(
    findings: Mapping[str, Finding],
    cut: Cut,
    previous: Round | None,
    room: int,
    answer_tokens: int | None,
    environment: Mapping[str, str],
) -> Round:
    """Blocks. `room` is the tokens that a task has for its input."""
    number = previous.number + 1 if previous else 1
    most = min(_MOST_INPUTS, max(8, (answer_tokens or 1 << 20) // _ANSWER_TOKENS_FOR_EACH))
    costs = synthesis_input.least_tokens(findings, room)
    # What recurs or proposes something comes first, where the last round has no room for all.
    in_order = sorted(ranked(findings.values()), key=lambda f: f.occurrences < 2 and not f.proposal)
    given = sum(map(len, previous.tasks.values())) if previous else None
    stalled = given is not None and len(findings) > given * 4 / 5
    if stalled or len(_batches(in_order, costs, most, room)) == 1:
        folders = CitedFolders(cut.tasks).of(item for f in findings.values() for item in f.counted)
        # The rules get what the findings leave, and up to a quarter even if that costs findings.
        share = (
            max(room // 4, room - synthesis_input.most_tokens(findings, room))
            - _RULES_HEADING_TOKENS
        )
        rules = rules_in_force(folders, environment, share)
        fitting, *rest = _batches(
            in_order, costs, most, room - estimate_tokens(synthesis_input.describe_rules(rules))
        )
        if stalled or not rest:
            tasks = {f"R{number}/S0001": fitting}
            return Round(number, True, tasks, [f.id for f in in_order[len(fitting) :]], rules, room)
    batches = _batches(_by_likeness(findings.values()), costs, most, room)
    tasks = {f"R{number}/S{n:04}": ids for n, ids in enumerate(batches, 1)}
    return Round(number, False, tasks, input_tokens=room)


def _batches(
    findings: Sequence[Finding], costs: Mapping[str, int], most: int, room: int
) -> list[list[str]]:
    batches: list[list[str]] = [[]]
    used, inputs = 0, 0.0
    for finding in findings:
        if batches[-1] and (used + costs[finding.id] > room or inputs >= most):
            batches.append([])
            used, inputs = 0, 0.0
        batches[-1].append(finding.id)
        used += costs[finding.id]
        inputs += 1 / _LISTED_FOR_ONE_INPUT if finding.listed else 1
    return batches


def _by_likeness(findings: Collection[Finding]) -> list[Finding]:
    """Sorting titles by their most widely shared words puts those on one subject side by side."""
    stems = {f.id: {word[:6] for word in _WORD.findall(f.title.lower())} for f in findings}
    spread = Counter(stem for words in stems.values() for stem in words)
    # A word in a fifth of all titles, such as "agent", names no subject.
    common = max(5, len(stems) // 5)

    def subject(finding: Finding) -> tuple[str, list[str]]:
        # One lesson mixes several kinds of the human's words.
        is_human = any(item.speaker == "human" for item in finding.counted)
        words = sorted(stems[finding.id], key=lambda s: (spread[s] > common, -spread[s], s))
        return "" if is_human else finding.kind, words

    return sorted(findings, key=subject)
