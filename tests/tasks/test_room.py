"""Instructions and inputs fit their task, and use the room that it has."""

import pytest

from minerd.cut.tokens import estimate_tokens
from minerd.findings.finding import Evidence, Finding
from minerd.tasks import prompts, synthesis_input
from minerd.tasks.planning import _batches
from minerd.tasks.rounds import Round
from minerd_protocol.run import MIN_TASK_TOKENS

ROOM = prompts.snippet_tokens(32_000)
QUOTE = "please run the linter and the type checker before you tell me that it is done"


def findings(count, quotes, *, listed=False):
    def finding(number):
        evidence = [
            Evidence(QUOTE, False, "human", at, "s", f"/{at}", at, 1, "/shop", "T0001", f"E{at}")
            for at in range(quotes)
        ]
        id, title = f"T000{1 + listed}/F{number}", "Work is called done before it is checked"
        return Finding(title, "correction", title, title, None, id, evidence, listed=listed)

    return {each.id: each for each in map(finding, range(count))}


def test_the_smallest_task_has_room_for_a_long_goal():
    goal = "What goes wrong? " * 72
    assert estimate_tokens(goal) > 400
    prompts.check_goal(goal, MIN_TASK_TOKENS)
    sizes = [len(prompts.analysis_instructions(goal, each)) for each in (MIN_TASK_TOKENS, 32_000)]
    assert sizes[0] < sizes[1]


@pytest.mark.parametrize(("count", "shown"), [(10, 10), (90, 6)])
def test_a_synthesis_sees_as_many_quotes_as_fit(count, shown):
    text = synthesis_input.describe(findings(count, 12), Round(1, False, {}, input_tokens=ROOM))
    assert text.count(QUOTE) == count * shown
    assert estimate_tokens(text) <= ROOM


def test_lines_that_were_seen_once_do_not_force_a_second_round():
    inputs = findings(60, 4) | findings(130, 1, listed=True)
    costs = synthesis_input.least_tokens(inputs, ROOM)
    assert len(_batches(list(inputs.values()), costs, 120, ROOM)) == 1
