"""Replays a log of changes into its messages, each once and as it was last written.

Gemini CLI removes a prompt that was aborted or failed, and what a summary replaces. Those removals
are passed over. To compact, it also writes the messages that it keeps again under new ids.
"""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import count, islice

from minerd.harnesses.fields import milliseconds, string
from minerd.harnesses.records import Parsed, Record

COMPACTED = "compacted"  # The type that a summary is given.
# A message is written again only while its calls run, so no more than these are held back.
_HELD = 400
_AT_ONCE_MILLISECONDS = 50
_THANKS = [{"text": "Got it. Thanks for the additional context!"}]

_Held = OrderedDict[object, tuple[int, Parsed]]


def is_record(value: Record) -> bool:
    is_change = len(value) == 1 and next(iter(value)) in ("$set", "$patch", "$rewindTo")
    return (
        is_change
        or {"id", "type", "content", "timestamp"} <= value.keys()
        or "projectHash" in value
    )


def replayed(records: Iterable[tuple[int, Parsed]]) -> Iterator[tuple[int, Parsed]]:
    """In the order of their first lines, each with its last. An empty record says nothing."""
    held: _Held = OrderedDict()
    done: set[object] = set()
    others = count()
    for line, record in records:
        messages = [each for each in _messages_in(record) if each["id"] not in done]
        is_snapshot = isinstance(record, dict) and "$set" in record
        for message in messages:
            earlier = held.get(id := message["id"])
            if earlier and is_snapshot:
                continue
            held[id] = line, message
            if earlier and isinstance(earlier[1], dict):
                held[id], held[next(others)] = (line, earlier[1] | message), (earlier[0], {})
        if not any(held[message["id"]][0] == line for message in messages):
            is_told = isinstance(record, str) or "$rewindTo" in record
            held[next(others)] = line, record if is_told else {}
        while len(held) > _HELD:
            yield _take(held, done)
    while held:
        yield _take(held, done)


def _messages_in(record: Parsed) -> list[Record]:
    if isinstance(record, str):
        return []
    listed = record["$set"].get("messages") if isinstance(record.get("$set"), dict) else [record]
    found = listed if isinstance(listed, list) else []
    return [each for each in found if isinstance(each, dict) and string(each.get("id"))]


def _take(held: _Held, done: set[object]) -> tuple[int, Parsed]:
    id, (line, message) = held.popitem(last=False)
    if isinstance(id, int) or isinstance(message, str):
        return line, message
    done.add(id)
    if _is_rewritten(message):
        return line, {}
    if message.get("type") == "user":
        later = (each for _, each in islice(held.values(), _HELD) if isinstance(each, dict))
        answer = next((each for each in later if each.get("type") == "gemini"), {})
        gap = milliseconds(answer.get("timestamp")) - milliseconds(message.get("timestamp"))
        if _is_rewritten(answer) and abs(gap) <= _AT_ONCE_MILLISECONDS:
            return line, message | {"type": COMPACTED} if answer["content"] == _THANKS else {}
    return line, message


def _is_rewritten(message: Record) -> bool:
    """An answer from the model names the model."""
    is_bare = not (message.get("model") or message.get("tokens") or message.get("toolCalls"))
    return message.get("type") == "gemini" and isinstance(message.get("content"), list) and is_bare
