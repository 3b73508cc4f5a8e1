"""Tells from a few of a cut's tasks what narrowing all of them would come to. It blocks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from minerd.cut.finished import Cut
from minerd.cut.narrow.exchanges import exchanges, without_repeats
from minerd.cut.pack import untimed_tokens

_TASKS = 24


@dataclass
class Sample:
    prompt_tokens: int = 0  # Of the whole cut, at detail `prompts`.
    # For each harness, how many of the sample's entries each model wrote.
    models: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


def sample(cut: Cut) -> Sample:
    """The tasks are evenly spread over the cut's tokens, so a large one is likelier to be read."""
    tasks, found = cut.wide_tasks or cut.tasks, Sample()
    step = sum(task.tokens for task in tasks) / _TASKS
    seen: set[str] = set()
    passed, tokens = 0, 0.0
    for task in tasks:
        hits = round((passed + task.tokens) / step) - round(passed / step)
        passed += task.tokens
        stands_for = 1 if len(tasks) <= _TASKS else hits * step / task.tokens
        for session, own in groupby(task.passages() if stands_for else (), lambda p: p.session):
            passages = list(own)
            found.models[session.harness].update(p.model for p in passages if p.model)
            if kept := list(without_repeats(exchanges(passages), seen)):
                tokens += stands_for * untimed_tokens(session.project_name or "", kept)
    found.prompt_tokens = cut.totals["tokens"] if cut.wide_tasks else round(tokens)
    return found
