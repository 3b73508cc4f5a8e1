"""How sizes, counts and untrusted text are shown, alike in reports and in the terminal."""

import re

# Control characters other than newline and tab, and those that reorder or hide text.
_UNPRINTABLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Replace each character that a terminal would obey with its escape, such as `\\x1b`."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def format_size(byte_count: int) -> str:
    if byte_count < 1000:
        return f"{byte_count} B"
    for unit, scale in (("KB", 1e3), ("MB", 1e6)):
        if byte_count < 999.95 * scale:
            return f"{byte_count / scale:.1f} {unit}"
    return f"{byte_count / 1e9:.1f} GB"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"
