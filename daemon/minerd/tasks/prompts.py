"""What an analyst is told, and how much of a task that leaves for its input."""

from functools import partial

from minerd.base.templates import render
from minerd.cut.tokens import estimate_tokens
from minerd.findings.finding import Pointers
from minerd_protocol._remedies import option, remedy
from minerd_protocol._wording.goals import STANDING_GOAL
from minerd_protocol.errors import InvalidParams

END_OF_INPUT = "# End of the input"

# For the line that ends the input, and for at least a few pointers.
_SPARE_TOKENS = 80
_MOST_POINTERS = 40


def snippet_tokens(task_tokens: int) -> int:
    """It does not depend on the goal, so that one cut serves any goal."""
    return task_tokens - min(4000, max(1200, task_tokens // 8))


def analysis_instructions(
    goal: str | None, task_tokens: int, pointers: Pointers | None = None
) -> str:
    return _instructions("analysis", goal, task_tokens, pointers)


def synthesis_instructions(goal: str | None, task_tokens: int, *, final: bool) -> str:
    return _instructions("synthesis", goal, task_tokens, None, final=final)


def _instructions(
    name: str, goal: str | None, task_tokens: int, pointers: Pointers | None, *, final: bool = False
) -> str:
    """A small task, or one with a long goal, goes without the parts that are marked `roomy`."""
    text = partial(render, f"tasks/templates/{name}.md.j2", goal=goal or STANDING_GOAL, final=final)
    roomy = _excess(text(roomy=True, pointers=None), task_tokens) + _SPARE_TOKENS <= 0
    return text(roomy=roomy, pointers=pointers)


def answer_tokens(input_tokens: int) -> int:
    """A guess at the length of an analysis, for estimates of cost."""
    return 100 + input_tokens // 6


def instruction_tokens(goal: str | None, task_tokens: int) -> int:
    return estimate_tokens(analysis_instructions(goal, task_tokens)) + _SPARE_TOKENS


def with_pointers(goal: str | None, flagged: Pointers, task_tokens: int) -> str:
    """Names as many of the flagged entries as there is room for."""
    most = _MOST_POINTERS
    while True:
        pointers = {kind: labels[:most] for kind, labels in flagged.items()}
        text = analysis_instructions(goal, task_tokens, pointers if most else None)
        if not most or _excess(f"{text}\n\n{END_OF_INPUT}\n", task_tokens) <= 0:
            return text
        most //= 2


def check_goal(goal: str | None, task_tokens: int) -> None:
    texts = (
        analysis_instructions(goal, task_tokens),
        synthesis_instructions(goal, task_tokens, final=True),
    )
    if (excess := max(_excess(text, task_tokens) for text in texts) + _SPARE_TOKENS) > 0:
        raise InvalidParams(
            f"The goal is about {excess} tokens too long for tasks of {task_tokens} tokens.",
            remedy("Shorten the goal, or raise {}.", option("task-tokens")),
        )


def _excess(text: str, task_tokens: int) -> int:
    return estimate_tokens(text) + snippet_tokens(task_tokens) - task_tokens
