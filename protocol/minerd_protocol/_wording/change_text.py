"""A change as lines for the person who decides on it."""

import unicodedata
from collections.abc import Iterator

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import from_home

# Unicode counts these as letters, marks or symbols, and yet they show nothing.
_BLANK = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufffc")
_SELECTORS = range(0x180B, 0x1810), range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0)
_HEADERS = "diff --git ", "new file mode "
_ACTIONS = {"add": "Add", "reword": "Reword", "remove": "Remove"}


def is_hidden(character: str) -> bool:
    return (
        (unicodedata.category(character)[0] in "CZ" and character != " ")
        or character in _BLANK
        or any(ord(character) in selectors for selectors in _SELECTORS)
    )


def spelt_out(text: str) -> str:
    """With an escape, such as `\\u200b`, for each character that cannot be seen."""
    return "".join(ascii(each)[1:-1] if is_hidden(each) else each for each in text)


def action(change: dicts.Change) -> str:
    return f"{_ACTIONS[change['action']]} a {change['form']}"


def diff_lines(change: dicts.Change) -> list[str]:
    lines = change["diff"].split("\n")[:-1]
    return [spelt_out(line) for line in lines if not line.startswith(_HEADERS)]


def costs(change: dicts.Change, home: str) -> Iterator[str]:
    for file in change["files"]:
        path, after = spelt_out(from_home(file["path"], home)), file["tokensAfter"]
        if file["link"]:
            yield f"{path}: a new link to {spelt_out(file['link'])}"
        elif change["form"] == "skill":
            yield f"{path}: new, about {after:,} tokens when it is used"
        elif file["isNew"]:
            yield f"{path}: new, about {after:,} tokens in every request"
        else:
            yield f"{path}: about {file['tokensBefore']:,} → {after:,} tokens in every request"


def paths(change: dicts.Change, home: str) -> str:
    return ", ".join(spelt_out(from_home(file["path"], home)) for file in change["files"])
