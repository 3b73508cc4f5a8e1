"""The questions that the agent asks through a tool, and what the human answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from minerd.harnesses.branches import BranchedEarlier
from minerd.harnesses.codex.calls import parsed
from minerd.harnesses.entry import Entry, ToolCall
from minerd.harnesses.fields import string
from minerd.harnesses.keys import key_of
from minerd.harnesses.records import Record

_TOOL = "request_user_input"
_NOTE = "user_note: "
_OTHER = "None of the above"
_OPTIONS_KEPT = 64


@dataclass(slots=True)
class Questions:
    _open: dict[str, list[Record] | None] = field(default_factory=dict)  # By the call's id.
    _offered: tuple[int, ...] = ()  # The options of questions that a later message may answer.

    def for_resuming(self) -> "Questions":
        """A resume state holds no text, so an answer after it calls for a whole read."""
        return replace(self, _open=dict.fromkeys(self._open))

    def ask(self, call: ToolCall) -> None:
        if not call.name.startswith(_TOOL):
            return
        questions = _records(call.arguments.get("questions"))
        if call.name == _TOOL:
            self._open[call.id] = questions
        else:
            keys = (key_of(label) for question in questions for label in _labels(question))
            self._offered = (*self._offered, *keys)[-_OPTIONS_KEPT:]

    def answers(self, result: Entry) -> list[Entry]:
        """Raises BranchedEarlier."""
        if result.call_id not in self._open:
            return []
        if (questions := self._open.pop(result.call_id)) is None:
            raise BranchedEarlier
        value = parsed(result.text)
        given = value.get("answers") if isinstance(value, dict) else None
        if not isinstance(given, dict):
            return []
        asked = {string(question.get("id")): question for question in questions}
        return [e for id, reply in given.items() for e in _answers(asked.get(id, {}), reply)]

    def was_offered(self, answer: str) -> bool:
        return all(key_of(each) in self._offered for each in answer.split("\n\n"))


def later_reply(text: str) -> Entry | None:
    """The answers to questions for which the agent did not wait."""
    if not (replies := _records(parsed(text))):
        return None
    answers = "\n\n".join(string(reply.get("answer")) for reply in replies)
    asked = "\n\n".join(filter(None, (string(reply.get("question")) for reply in replies)))
    return Entry("human", answers, about=asked)


def _answers(question: Record, reply: Record) -> Iterator[Entry]:
    """The terminal marks what was typed. The app does not, but then it is none of the options."""
    if question.get("isSecret") or question.get("is_secret"):
        return
    given, labels = [string(each) for each in reply["answers"]], _labels(question)
    typed = [
        each for each in given if each not in (*labels, _OTHER) and (question or _NOTE in each)
    ]
    picked = [each for each in given if each not in typed and not (typed and each == _OTHER)]
    about = string(question.get("question"))
    for texts in (picked, typed):
        if text := "\n\n".join(each.removeprefix(_NOTE) for each in texts).strip():
            yield Entry(
                "human", text, about=about, picked=texts is picked, queued=True, in_dialog=True
            )
            about = ""


def _labels(question: Record) -> list[str]:
    options = question.get("options")
    return [
        string(option.get("label") if isinstance(option, dict) else option)
        for option in (options if isinstance(options, list) else ())
    ]


def _records(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
