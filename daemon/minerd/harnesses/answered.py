"""What the human gave in answer to an agent's question tool."""

from collections.abc import Iterable

from minerd.harnesses.entry import Entry


def answered(question: str, picked: Iterable[str], typed: Iterable[str]) -> list[Entry]:
    """The options that were picked, then what was typed. The first of them has the question."""
    choice = ", ".join(dict.fromkeys(filter(None, picked)))
    words = "\n\n".join(dict.fromkeys(filter(None, map(str.strip, typed))))
    entries = [
        Entry("human", text, picked=is_choice, queued=True, in_dialog=True)
        for text, is_choice in ((choice, True), (words, False))
        if text
    ]
    if entries:
        entries[0].about = question
    return entries
