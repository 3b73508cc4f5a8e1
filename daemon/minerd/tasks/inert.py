"""An accepted output quotes history. On disk, none of its HTML, images or links takes effect."""

import html
import re

import click

# Outputs without it, as all of the first release, stand as they were written.
_MARK = "\n\nminerd has escaped the markup in this file.\n"
_LIVE = re.compile(r"<(?=\S)|(?<=\])[(:]|(?<=!)\[")
_ENTITY = r"(?:lt|amp|#40|#58|#91);"
_ENTITIES = {"<": "&lt;", "(": "&#40;", ":": "&#58;", "[": "&#91;"}


def escaped(text: str) -> str:
    """Every line keeps its number."""
    if not _LIVE.search(text) and _MARK not in text:
        return text
    plain = re.sub(f"&(?={_ENTITY})", "&amp;", text)
    return _LIVE.sub(lambda found: _ENTITIES[found[0]], plain) + _MARK


def unescaped(text: str) -> str:
    before, mark, after = text.rpartition(_MARK)
    if not mark:
        return text
    return re.sub(f"&{_ENTITY}", lambda found: html.unescape(found[0]), before) + after


def as_checked(text: str) -> str:
    """Whoever wrote it. Some programs colour their answer, and a user may edit a published one."""
    return click.unstyle(unescaped(text))
