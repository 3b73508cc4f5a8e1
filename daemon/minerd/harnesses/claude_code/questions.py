"""The answers to `AskUserQuestion`, which stand within its result."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from minerd.harnesses.answered import answered
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.records import Record

TOOL = "AskUserQuestion"  # A front end's own has a prefix.
# The harness gives these as the reason for a rejection, when the human leaves the dialog.
LEFT_DIALOG = ("The user wants to clarify these questions", "The user has indicated they have")
_NO_ANSWERS = ("[No preference]", "(notes only)", "(no option selected)")
_CLOSING = r"\. (?:You can now continue|Read the answers)"
_AFTER_ANSWER = re.compile(rf'"(?:{_CLOSING}| selected preview:| (?:user )?notes: )')
_NOTES = re.compile(rf" (?:user )?notes: (.*?)(?:{_CLOSING}|\Z)", re.S)
_LISTED = re.compile(r" *(?:Answer: (.*?)|\(No answer provided\))(?:\n +User notes: (.*))?", re.S)
_NUMBERED = "User responses:\n"


class Question(NamedTuple):
    text: str
    labels: list[str]
    takes_several: bool


def questions_in(holder: Mapping[str, object]) -> list[Question]:
    """From a call's arguments or its stored outcome. The model may have written anything."""
    listed = holder.get("questions")
    questions = []
    for asked in listed if isinstance(listed, list) else ():
        if isinstance(asked, dict):
            options = asked.get("options")
            labels = [
                string(option.get("label") if isinstance(option, dict) else option)
                for option in (options if isinstance(options, list) else ())
            ]
            several = bool(asked.get("multiSelect"))
            questions.append(Question(string(asked.get("question")), labels, several))
    return questions


def answers(asked: Sequence[Question], text: str, outcome: object) -> list[Entry]:
    """A subagent's result, and that of a front end's own tool, has only the text."""
    if isinstance(outcome, dict) and isinstance(outcome.get("answers"), dict):
        return list(_stored(questions_in(outcome) or asked, outcome))
    if text.startswith(_NUMBERED):
        marks = [f"\n{number}. " for number in range(1, len(asked) + 1)]
        return [e for each, said in _after(marks, asked, text) for e in _entries(each, said)]
    entries = []
    for question, said in _after([f'"{each.text}"="' for each in asked], asked, text):
        said = said.removesuffix(", ")
        end = _AFTER_ANSWER.search(said)
        notes = _NOTES.search(said, end.start()) if end else None
        answer = said[: end.start()] if end else said.rpartition('"')[0]
        entries += _entries(question, answer, notes[1] if notes else "")
    return entries


def answers_so_far(asked: Sequence[Question], reason: str) -> list[Entry]:
    """What the human had answered before leaving the dialog."""
    entries = []
    for question, said in _after([f'\n- "{each.text}"\n' for each in asked], asked, reason):
        if listed := _LISTED.fullmatch(said):
            entries += _entries(question, listed[1] or "", listed[2] or "")
    return entries


def _stored(asked: Sequence[Question], outcome: Record) -> Iterator[Entry]:
    by_text = {question.text: question for question in asked}
    annotations = outcome.get("annotations")
    annotations = annotations if isinstance(annotations, dict) else {}
    for text in outcome["answers"] | annotations:
        answer, annotation = outcome["answers"].get(text), annotations.get(text)
        annotation = annotation if isinstance(annotation, dict) else {}
        # A front end may file an answer under something other than its question's text.
        offered = [label for each in asked for label in each.labels]
        question = by_text.get(text) or Question(text, offered, False)
        if annotation.get("unanswered"):  # Any text is then the front end's.
            answer = ""
        elif isinstance(answer, list):
            answer = ", ".join(sorted(map(string, answer), key=lambda a: a not in question.labels))
            question = question._replace(takes_several=True)
        yield from _entries(question, string(answer), string(annotation.get("notes")))
    yield from answered("\n".join(by_text), (), [string(outcome.get("response"))])


def _after(
    marks: Sequence[str], asked: Sequence[Question], text: str
) -> Iterator[tuple[Question, str]]:
    """Each question whose mark is in the text, with what stands between that mark and the next."""
    found, position = [], 0
    for question, mark in zip(asked, marks, strict=True):
        if (start := text.find(mark, position)) >= 0:
            position = start + len(mark)
            found.append((question, start, position))
    for index, (question, _, start) in enumerate(found, 1):
        yield question, text[start : found[index][1] if index < len(found) else None]


def _entries(question: Question, answer: str, notes: str = "") -> list[Entry]:
    """An answer is the labels that were picked and then what was typed, joined by commas."""
    answer = "" if answer in _NO_ANSWERS else answer
    picked, rest = [], answer
    # A label that has a comma or a quotation mark may be written as JSON.
    forms = {json.dumps(label, ensure_ascii=False): label for label in question.labels if label}
    forms |= {label: label for label in question.labels if label}
    longest_first = sorted(forms, key=len, reverse=True)
    while form := next((f for f in longest_first if rest == f or rest.startswith(f"{f}, ")), ""):
        longest_first.remove(form)
        picked.append(forms[form])
        rest = rest[len(form) + 2 :]
    if rest and not question.takes_several:  # "No, use pnpm" was typed, though "No" is a label.
        picked, rest = [], answer
    elif rest.startswith('"'):
        with suppress(ValueError):
            rest = json.loads(rest).encode(errors="replace").decode()
    return answered(question.text, picked, [rest, notes])
