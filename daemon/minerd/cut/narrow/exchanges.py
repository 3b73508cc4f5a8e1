"""Keeps the human's words of one session, and just enough around each to judge it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from minerd.cut import phrases
from minerd.cut.narrow.activity import activity
from minerd.cut.narrow.excerpts import ends_of, made_whole, with_mark_before, with_short_pastes
from minerd.cut.passage import Passage

# The agent's first words tell how it took a prompt, and its last ones what the next one answers.
_FIRST_WORDS, _LAST_WORDS = 90, 180
_ACTS = ("call", "provider-error")
_CALL = 100
_QUESTION = 100
_TEMPLATE_START, _TEMPLATE_END = 120, 60


def exchanges(passages: Iterable[Passage]) -> list[Passage]:
    """Pastes and templates are still whole: `without_repeats` has to compare them."""
    kept: list[Passage] = []
    between: list[Passage] = []
    for passage in made_whole(passages):
        if passage.kind == "template":
            kept.append(passage)
        elif passage.speaker != "human" or passage.kind == "interruption":
            between.append(passage)
        elif passage.kind == "shell":
            kept += [*_what_the_agent_did(between, kept), ends_of(passage, _CALL, 0)]
            between = []
        else:
            kept += _what_the_agent_did(between, kept)
            # A note before the words of the same entry is what they refer to.
            if between and (between[-1].kind, between[-1].entry) == ("note", passage.entry):
                kept.append(ends_of(between[-1], _QUESTION, 0))
            kept.append(passage)
            between = []
    return kept + _what_the_agent_did(between, kept, is_last=True) if kept else []


def _what_the_agent_did(
    between: Sequence[Passage], before: Sequence[Passage], *, is_last: bool = False
) -> list[Passage]:
    said = [at for at, p in enumerate(between) if (p.speaker, p.kind) == ("assistant", "message")]
    # By position, how many characters to keep of the start and of the end.
    wanted = {at: [_FIRST_WORDS, 0] for at in said[:1] if before}
    for at in said[-1:] if not is_last else ():
        wanted.setdefault(at, [0, 0])[1] = _LAST_WORDS
    shown = {at: ends_of(between[at], *ends) for at, ends in wanted.items()}
    last_call = None
    for at, passage in enumerate(between):
        if passage.kind == "call":
            last_call = at
        elif (passage.speaker, passage.kind) == ("human", "interruption"):
            shown[at] = passage
            if last_call is not None and not any(last_call < each < at for each in said):
                shown[last_call] = _named_only(between[last_call])
            last_call = None
    if not is_last and (line := activity(between)):
        *others, latest = (at for at, p in enumerate(between) if p.kind in _ACTS)
        # It stands above the agent's last words, or else above its last call.
        at = said[-1] if said and said[-1] > latest else latest
        shown[at] = shown.get(at) or _named_only(between[at])
        if others or at != latest:
            shown[at] = with_mark_before(shown[at], phrases.ACTIVITY.format(line))
    return [shown[at] for at in sorted(shown)]


def _named_only(call: Passage) -> Passage:
    """Its first line, without its output."""
    line = call.text.partition("\n")[0]
    return ends_of(replace(call, text=line, spans=[], images=0), _CALL, 0)


def without_repeats(passages: Iterable[Passage], seen: set[str]) -> Iterator[Passage]:
    """Cuts pastes and templates to their ends. One that is in `seen` is not shown again."""
    for passage in passages:
        if passage.kind != "template":
            yield with_short_pastes(passage, seen)
        elif passage.text not in seen:
            seen.add(passage.text)
            yield ends_of(passage, _TEMPLATE_START, _TEMPLATE_END)
