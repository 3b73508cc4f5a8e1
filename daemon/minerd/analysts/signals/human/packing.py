"""A task's prompts as JSON, in which they pass between workers and to a later run."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from sys import intern
from typing import Any

import orjson

from minerd.analysts.signals.human.phrases import Phrase, Prompt
from minerd.analysts.signals.human.terms import Terms

_TERM_BREAK = "\n"


def pack_prompts(prompts: Iterable[Prompt]) -> bytes:
    """The task's id is left out, since a later run may number it otherwise."""
    phrases: dict[Phrase, int] = {}

    def numbers(own: Iterable[Phrase]) -> list[int]:
        return [phrases.setdefault(phrase, len(phrases)) for phrase in own]

    rows = [
        (p.label, p.session, p.project, p.time, numbers(p.phrases), numbers(p.steps), p.terms)
        for p in prompts
    ]
    document = list(map(tuple, phrases)), rows
    return orjson.dumps(document, default=lambda terms: _TERM_BREAK.join(sorted(terms)))


def unpack_prompts(by_task: Mapping[str, bytes]) -> Iterator[Prompt]:
    """People repeat themselves, so what is equal is held only once."""

    @cache
    def terms(joined: str) -> Terms:
        return frozenset(map(intern, joined.split(_TERM_BREAK)) if joined else ())

    @cache
    def phrase(text: str, joined: str, *rest: Any) -> Phrase:
        return Phrase(text, terms(joined), *rest)

    for task, packed in by_task.items():
        listed, rows = orjson.loads(packed)
        phrases = [phrase(*fields) for fields in listed]
        for label, session, project, time, said, steps, joined in rows:
            own = [phrases[at] for at in said], [phrases[at] for at in steps]
            yield Prompt(task, label, intern(session), intern(project), time, *own, terms(joined))
