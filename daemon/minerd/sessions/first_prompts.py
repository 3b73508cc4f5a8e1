"""A worker's job: the words by which a person knows each of some sessions."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from minerd.cut.call_text import Scrub
from minerd.cut.secrets.session import survey
from minerd.cut.spans import without
from minerd.cut.speaker.own_words import take_apart
from minerd.harnesses.entry import Entry
from minerd.harnesses.session import NotASession, Unusable
from minerd.sessions.session_file import SessionFile

_CHARACTERS = 300
_PROMPTS_TRIED = 5
# A list must not cost more for large sessions. So only this much text after the first prompt is
# searched for what shows one of that prompt's words to be a secret.
_SURVEYED_CHARACTERS = 200_000
_ENTRY_CHARACTERS = 200


class Wanted(NamedTuple):
    file: SessionFile
    has_human: bool


class FirstPrompt(NamedTuple):
    text: str = ""
    line: int | None = None


def first_prompts(sessions: Sequence[Wanted]) -> list[FirstPrompt]:
    return [_first_prompt(each) for each in sessions]


def _first_prompt(wanted: Wanted) -> FirstPrompt:
    kind = "human" if wanted.has_human else "prompt"

    def opening() -> Iterator[Entry]:
        return _opening(wanted.file.entries(), kind)

    with suppress(NotASession, Unusable, OSError):  # It changed since it was listed.
        scrub, entries = survey(opening(), opening)
        return _best([entry for entry in entries if entry.kind == kind][:_PROMPTS_TRIED], scrub)
    return FirstPrompt()


def _opening(entries: Iterable[Entry], kind: str) -> Iterator[Entry]:
    """From the first prompt of that kind."""
    read = 0
    for entry in entries:
        if read or entry.kind == kind:
            yield entry
            read += len(entry.text) + len(entry.thinking) + _ENTRY_CHARACTERS
            if read > _SURVEYED_CHARACTERS:
                return


def _best(prompts: Iterable[Entry], scrub: Scrub) -> FirstPrompt:
    """A paste, a picked option or a bare command says little, so typed words go before them."""
    fallback = FirstPrompt()
    for entry in prompts:
        prompt = take_apart(entry, scrub, (), "")
        own = without(prompt.spans, prompt.pasted)
        typed = _one_line(" ".join(prompt.text[start:end] for start, end in own))
        is_bare_command = entry.slash_command and " " not in typed
        if typed and not (entry.picked or is_bare_command):
            return FirstPrompt(typed, entry.line)
        if not fallback.text:
            whole = prompt.text or "[image]" * bool(entry.images) or " ".join(prompt.wrappers)
            fallback = FirstPrompt(_one_line(whole), entry.line)
    return fallback


def _one_line(text: str) -> str:
    line = " ".join(text.split(maxsplit=_CHARACTERS)[:_CHARACTERS])
    return line if len(line) <= _CHARACTERS else f"{line[:_CHARACTERS].rstrip()}…"
