"""Takes a prompt's text out of an error. A program or a provider may repeat what it was sent, and
an error is shown, stored and passed on where history must not be."""

import re

_WORD = re.compile(r"\w+")
_JSON_ESCAPE = re.compile(r"\\(?:[nrt]|u([0-9a-fA-F]{4}))")
# A shorter phrase is in any long prompt by chance.
_WORDS, _CHARACTERS = 4, 20


def without_echoed_lines(said: str, prompt: str) -> str:
    """History is indented in a prompt, so a real error stays even if history holds its like."""
    sent = {line.rstrip() for line in prompt.splitlines()}
    lines = [line.rstrip() for line in said.splitlines()]
    # Only the end of a long complaint is kept, so its first line may be a line's end.
    if len(lines) > 1 and any(line.endswith(lines[0]) for line in sent):
        del lines[0]
    return "\n".join(line for line in lines if line not in sent)


def without_echoed_phrases(said: str, prompt: str) -> str:
    """Whatever the quoting and escaping. It is slow for a long `said`."""
    sent = f" {' '.join(_WORD.findall(_unescaped(prompt)))} "
    said = _unescaped(said)
    words = list(_WORD.finditer(said))
    echoed: set[int] = set()
    for first in range(len(words)):
        for end in range(first + 1, min(first + _WORDS, len(words)) + 1):
            phrase = " ".join(word[0] for word in words[first:end])
            if (end - first == _WORDS or len(phrase) >= _CHARACTERS) and f" {phrase} " in sent:
                echoed.update(range(first, end))
    kept, position = "", 0
    for index in sorted(echoed):
        if index - 1 not in echoed:
            kept += f"{said[position : words[index].start()]}[…]"
        position = words[index].end()
    return kept + said[position:]


def _unescaped(text: str) -> str:
    """Only letters and digits matter here, so any other escape becomes a space."""

    def character(escape: re.Match[str]) -> str:
        meant = chr(int(escape[1] or "20", 16))
        return meant if meant.isalnum() else " "

    return _JSON_ESCAPE.sub(character, text)
