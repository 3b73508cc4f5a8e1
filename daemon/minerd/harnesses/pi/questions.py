"""The answers to a question tool, which stand in its result's `details`.

Pi has no such tool built in. These are the fields of its two example extensions, of oh-my-pi's
`ask`, and of the common `ask_user` and `ask_user_question` extensions.
"""

import re

from minerd.harnesses.answered import answered
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.records import Record

# A tool that asks another model has the same fields, so a name such as `ask_oracle` is left out.
QUESTION_TOOL = re.compile(r"(?:ask[_-]?(?:user[_-]?)?)?(?:question(?:s|naire)?)?", re.I)
_PICKED = ("selectedOptions", "selections", "selected")
_TYPED = ("customInput", "text", "note", "notes", "comment")


def answers(details: object) -> list[Entry]:
    if not isinstance(details, dict) or details.get("cancelled"):
        return []
    asked = {string(each.get("id")): each for each in _records(details.get("questions"))}
    entries = []
    for given in _records(details.get("results") or details.get("answers")) or [details]:
        question = asked.get(given["id"], {}) if string(given.get("id")) else {}
        response = given.get("response")
        entries += _entries(question | given | (response if isinstance(response, dict) else {}))
    return entries


def _entries(given: Record) -> list[Entry]:
    picked = [string(label) for name in _PICKED for label in _items(given.get(name))]
    typed = [string(given.get(name)) for name in _TYPED]
    if answer := string(given.get("answer") or ("value" in given and given.get("label"))):
        (typed if _was_typed(answer, given) else picked).insert(0, answer)
    if given.get("timedOut"):  # The tool picked for a human who was away.
        picked = []
    return answered(string(given.get("question") or given.get("prompt")), picked, typed)


def _was_typed(answer: str, given: Record) -> bool:
    mark = given.get("wasCustom", given.get("isCustom"))
    if mark is not None:
        return bool(mark)
    options = _items(given.get("options"))
    labels = [each.get("label") if isinstance(each, dict) else each for each in options]
    return given.get("kind") != "option" and answer not in labels


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _records(value: object) -> list[Record]:
    return [each for each in _items(value) if isinstance(each, dict)]
