"""The exchange around a quote, taken from the cut. It blocks."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache

from minerd.cut.finished import Cut
from minerd.cut.passage import Passage
from minerd.cut.text import left_out, shorten, size
from minerd.findings import quotes
from minerd.findings.finding import Evidence
from minerd.findings.ranking import best_quotes
from minerd.publish.published import stored_quote
from minerd_protocol.followup import Exchange, Span, Turn

_BEFORE, _AFTER = 3, 2
# How far back the prompt that led to it all is looked for.
_REACH = 60
_TURN_CHARACTERS = 500
_QUOTE_CHARACTERS = 1500
_MOST_SPANS = 10


def in_reading_order(evidence: Sequence[Evidence]) -> list[Evidence]:
    """One of each project, then of each session, then of each cycle, then the rest."""
    telling = best_quotes(evidence, len(evidence))
    leading = {item.project: item for item in reversed(telling)}
    telling.sort(key=lambda item: leading[item.project] is not item)
    told = set(map(id, telling))
    rest = (item for item in evidence if id(item) not in told)
    return telling + sorted(rest, key=lambda item: item.context)


def exchanges(cut: Cut, wanted: Sequence[Evidence]) -> list[Exchange]:
    """In the order given. Tasks are read in their own, so that each is decoded once."""
    tasks = cut.all_tasks
    numbers = {task.id: number for number, task in enumerate(tasks)}

    @lru_cache(maxsize=4)
    def passages(number: int) -> list[Passage]:
        return tasks[number].passages() if 0 <= number < len(tasks) else []

    def exchange(item: Evidence) -> Exchange:
        number, at = numbers[item.task], int(item.label[1:]) - 1
        own = passages(number)
        before, after = own[:at], own[at + 1 : at + 1 + _AFTER]
        # A long session goes on in the neighbouring tasks.
        if at < _BEFORE:
            before = passages(number - 1) + before
        if len(after) < _AFTER:
            after += passages(number + 1)[: _AFTER - len(after)]
        before, after = (
            [p for p in side if p.session.source == item.source]
            for side in (before[-_REACH:], after)
        )
        turns = _turns(before, own[at], after, item.quote)
        return Exchange.model_validate({"evidence": stored_quote(item), "turns": turns})

    order = sorted(range(len(wanted)), key=lambda index: numbers[wanted[index].task])
    found = {index: exchange(wanted[index]) for index in order}
    return [found[index] for index in range(len(wanted))]


def _turns(before: list[Passage], cited: Passage, after: list[Passage], quote: str) -> list[Turn]:
    near = max(0, len(before) - _BEFORE)
    prompts = [at for at, p in enumerate(before) if (p.speaker, p.kind) == ("human", "message")]
    shown = sorted({*prompts[-1:], *range(near, len(before))})
    turns = [_turn(before[at]) for at in shown]
    if len(shown) > 1:
        turns[1].skipped = shown[1] - shown[0] - 1
    turns.append(_turn(cited))
    turns[-1].cited, turns[-1].spans = True, _highlighted(cited.text, quote)
    return turns + [_turn(passage) for passage in after]


def _turn(passage: Passage) -> Turn:
    return Turn(
        speaker=passage.speaker,
        timestamp=datetime.fromtimestamp(passage.time / 1000, UTC),
        line=passage.line,
        failed=passage.outcome == "error",
        cited=False,
        skipped=0,
        spans=[Span(text=shorten(passage.text, _TURN_CHARACTERS))],
    )


def _highlighted(text: str, quote: str) -> list[Span]:
    text, places = quotes.places(quote, text)
    spans: list[Span] = []
    position = 0
    for start, end in places[:_MOST_SPANS]:
        between = text[position:start]
        spans.append(Span(text=shorten(between, _TURN_CHARACTERS) if spans else _end(between)))
        spans.append(Span(text=shorten(text[start:end], _QUOTE_CHARACTERS), quoted=True))
        position = end
    return _filled([*spans, Span(text=shorten(text[position:], _TURN_CHARACTERS))])


def _end(text: str) -> str:
    """What leads up to the quote matters more than how the entry began."""
    if len(text) <= 2 * _TURN_CHARACTERS:
        return text
    head, tail = text[: _TURN_CHARACTERS // 3], text[-_TURN_CHARACTERS:]
    return f"{head} {left_out(size(text) - size(head) - size(tail))} {tail}"


def _filled(spans: Iterable[Span]) -> list[Span]:
    return [span for span in spans if span.text]
