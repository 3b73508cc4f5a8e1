"""Turns a proposal into words that are safe where an agent obeys them.

A proposal comes from history or from a model, so none of it may act as anything but plain text.
"""

import json
import re
import unicodedata
from dataclasses import dataclass

from minerd.cut.secrets.redact import redact
from minerd.cut.text import gap_mark
from minerd_protocol._remedies import by_host, remedy
from minerd_protocol._wording.change_text import is_hidden, spelt_out
from minerd_protocol.change import ChangeForm
from minerd_protocol.errors import ChangeRefused
from minerd_protocol.findings import FindingFacts

EDIT = by_host(
    terminal="On a terminal, `miner apply` lets you edit it", tools="Give other words in `text`"
)
_NAME_CHARACTERS = 60  # The format allows 64, and a taken name gets a number.
_NAME_WORDS = 6
_DESCRIPTION_CHARACTERS = 1024
_BULLET = re.compile(r"^(?:[-*+]|\d{1,3}[.)]) +")
_BLOCK_OPENING = re.compile(r"^(?=[#>|]|```|~~~|[-*_=]{3})")
_AT = re.compile(r"(?<![^\W_])(?<!\\)\\*@(?=\S)|(?<=[^\x00-\x7f])@(?=\S)|(?<=[^\W_])\\+@(?=\S)")
_PLAIN_CODE = re.compile(r"[^`\\<\[]*(?:`[^`]+`(?!`)[^`\\<\[]*)*")
_JOINERS, _STYLES = "\u200c\u200d", "\ufe0e\ufe0f"


@dataclass(frozen=True)
class Wording:
    words: str  # The rule, or when to use the skill.
    name: str = ""  # Only a skill has these.
    steps: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """As the user edits it."""
        steps = (f"{number}. {step}" for number, step in enumerate(self.steps, 1))
        return "\n".join(filter(None, [self.name, self.words, *steps]))

    @property
    def skill_file(self) -> bytes:
        # Claude Code ends the front matter at any `---`. A JSON string is a quoted YAML one.
        when = re.sub("-{3,}", "—", self.words)[:_DESCRIPTION_CHARACTERS]
        name = (
            json.dumps(self.name) if "-" not in self.name or self.name[0].isdigit() else self.name
        )
        head = f"---\nname: {name}\ndescription: {json.dumps(when, ensure_ascii=False)}\n---\n\n"
        steps = "".join(f"{number}. {step}\n" for number, step in enumerate(self.steps, 1))
        return (head + steps).encode()


def proposed(finding: FindingFacts, form: ChangeForm) -> Wording:
    words, skill = finding.proposal or "", finding.skill
    if form == "rule":
        steps = (
            f"({number}) {step}" for number, step in enumerate(skill.steps if skill else [], 1)
        )
        when = re.sub(r"^Use (?:it )?w(hen .*?)\.?$", r"W\1:", words) if skill else words
        return Wording(_plain(" ".join([when, *steps])))
    if skill:
        return _skill(_telling(skill.name), words, skill.steps)
    name = "-".join(slug(words).split("-")[:_NAME_WORDS]) or f"rule-{finding.number}"
    return _skill(_telling(name), words, [words]) if words else Wording("")


def edited(text: str, form: ChangeForm) -> Wording:
    if form == "rule":
        return Wording(_plain(text))
    name, words, *steps = [*filter(str.strip, text.splitlines()), "", ""]
    return _skill(name, words, steps)


def check(wording: Wording, form: ChangeForm) -> None:
    whole = wording.text
    if not wording.words:
        fault = "There is no proposal to write"
    elif form == "skill" and not (wording.name and wording.steps):
        fault = "A skill needs a line with an ASCII name, one on when to use it, and its steps"
    elif "[redacted:" in whole.lower():
        fault = (
            "The proposal holds a placeholder for a secret, which would mean nothing to an agent"
        )
    elif gap_mark().search(whole):
        fault = "A part of the proposal was left out when the history was read"
    elif redact(whole) != whole:
        fault = "The proposal seems to hold a secret"
    else:
        return
    raise ChangeRefused(f"{fault}.", remedy("{}.", EDIT))


def _skill(name: str, words: str, steps: list[str]) -> Wording:
    return Wording(_plain(words), slug(name), tuple(filter(None, map(_plain, steps))))


def _telling(name: str) -> str:
    """Codex lists only a skill's name. One word says little, and may be a built-in command."""
    return name if "-" in slug(name) else f"when-asked-to-{name}"


def slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", letters))[:_NAME_CHARACTERS].rstrip("-")


def _plain(text: str) -> str:
    """One line that imports no file, runs no command and hides nothing."""
    line = _BULLET.sub("", _visible(" ".join(text.split())))
    line = _without_imports(line).replace("<!--", "&lt;!--")
    # In a skill, Claude Code runs what follows !` or ```! before the model sees anything.
    line = line.replace("!`", "! `").replace("```!", "``` !")
    return _BLOCK_OPENING.sub(r"\\", line)


def _without_imports(line: str) -> str:
    """Claude Code takes `@path` for an import, except where a code span opens with it."""
    has_plain_code = bool(_PLAIN_CODE.fullmatch(line))

    def escaped(at: re.Match[str]) -> str:
        before = line[: at.start()]
        opens_code = has_plain_code and before.endswith("`") and before.count("`") % 2
        return at[0] if opens_code else r"\@"

    return _AT.sub(escaped, line)


def _visible(line: str) -> str:
    def is_needed(at: int) -> bool:
        """Persian, the Indic scripts and emoji are spelt with these, one at a time."""
        before, after = line[at - 1 : at], line[at + 1 : at + 2]
        if before.isascii() or (is_hidden(before) and before + line[at] != "\ufe0f\u200d"):
            return False
        if line[at] in _JOINERS:
            return not after.isascii() and not is_hidden(after)
        return line[at] in _STYLES and unicodedata.category(before) == "So"

    return "".join(each if is_needed(at) else spelt_out(each) for at, each in enumerate(line))
