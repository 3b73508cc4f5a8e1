"""What an analyst is told, and how much of a task that leaves for the snippet."""

from minerd.analysis.pages import render
from minerd.evidence.tokens import estimate_tokens
from minerd_protocol.errors import InvalidParams

DEFAULT_GOAL = "What goes wrong again and again, and what does the human keep correcting?"


def analysis_instructions(goal: str | None) -> str:
    return render("analysis.md.j2", goal=goal or DEFAULT_GOAL)


def snippet_tokens(task_tokens: int) -> int:
    """It does not depend on the goal, so that one cut serves any goal."""
    return task_tokens - min(4000, max(1200, task_tokens // 8))


def check_goal(goal: str | None, task_tokens: int) -> None:
    excess = (
        estimate_tokens(analysis_instructions(goal)) + snippet_tokens(task_tokens) - task_tokens
    )
    if excess > 0:
        raise InvalidParams(
            f"The goal is about {excess} tokens too long for tasks of {task_tokens} tokens.",
            "Shorten the goal, or raise --task-tokens.",
        )
