"""What a fix is, how it reads as a rule, and how a draft's key carries it to the synthesis."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from minerd.findings.finding import Claim


class Change(StrEnum):
    """Of two fixes that worked equally often, the one that comes first here is proposed."""

    PROGRAM = "program"
    COMMAND = "command"
    FILE = "file"
    OTHER_OPTION = "other-option"
    WITHOUT_OPTION = "without-option"
    WITH_OPTION = "with-option"
    ONE_OPERAND = "one-operand"
    FOLDER = "folder"
    VARIABLE = "variable"
    PREPARATION = "preparation"
    FORMATTER = "formatter"
    BEFORE_GIT = "before-git"
    BEFORE_DONE = "before-done"


_RULES = {
    Change.PROGRAM: "Use `{new}`, not `{old}`, which is not on the PATH.",
    Change.COMMAND: "Use `{new}`, not `{old}`, which fails here.",
    Change.FILE: "Read `{new}`, not `{old}`, which does not exist.",
    Change.OTHER_OPTION: "Pass `{new}` to `{subject}`, not `{old}`, which fails here.",
    Change.WITHOUT_OPTION: "Do not pass `{old}` to `{subject}`: it fails here.",
    Change.WITH_OPTION: "Pass `{new}` to `{subject}`: it fails here without.",
    Change.ONE_OPERAND: "Give `{subject}` one argument besides its options: it rejects a second.",
    Change.FOLDER: "Run `{subject}` from `{new}`.",
    Change.VARIABLE: "If {subject}, run it with `{new}`.",
    Change.PREPARATION: "If {subject}, run `{new}` and try again.",
    Change.FORMATTER: "Format your changes with `{new}` before you check or commit them.",
    Change.BEFORE_GIT: "Get `{new}` to pass before you run `{subject}`.",
    Change.BEFORE_DONE: "Get `{new}` to pass before you call a change done.",
}

# A history is untrusted, and a rule is obeyed. These characters can neither end a code span nor
# chain or expand a command, and they rule out what the cut has shortened or redacted.
_PLAIN_WORDS = re.compile(r"(?!.*://)[\w@+=:~/., -]{0,100}")
# To get past a safeguard works, and is still no advice.
_OVERRIDE = re.compile(
    r"(?:^| )(?:sudo|doas|rm|chmod|chown|kill|eval|curl|wget|-f|-k|-D|--hard|--admin|--no-verify"
    r"|--no-gpg-sign|--no-sandbox|--no-check\S*|--force\S*|--insecure|--break-\S+|--skip\S*"
    r"|--ignore\S*|--dangerously\S+|--unsafe\S*|--allow\S+|--disable\S*)(?=[ =]|$)"
    r"|(?i:(?:skip|husky|verify|hooks?path|insecure|tls|ssl|preload|token|secret|passw|key)\w{0,40}=)"
)
_BETWEEN_FIXES, _BETWEEN_FIELDS = " | ", ";"


class Fix(NamedTuple):
    change: Change
    subject: str = ""  # The command that it applies to, or in a rule with "If" the condition.
    old: str = ""
    new: str = ""

    @property
    def rule(self) -> str:
        return _RULES[self.change].format(subject=self.subject, old=self.old, new=self.new)

    @property
    def is_safe(self) -> bool:
        # A condition is the cause's own wording, around a name in a code span.
        is_condition = self.change in (Change.VARIABLE, Change.PREPARATION)
        subject = self.subject.replace("`", "") if is_condition else self.subject
        plain = all(_PLAIN_WORDS.fullmatch(text) for text in (subject, self.old, self.new))
        return plain and not overrides(self.new)


def overrides(words: str) -> bool:
    return bool(_OVERRIDE.search(words))


def write_key(problem: str, fixes: Iterable[Fix]) -> str:
    return _BETWEEN_FIXES.join((problem, *map(_BETWEEN_FIELDS.join, fixes)))


def read_key(claim: Claim) -> tuple[str, list[Fix]]:
    """The key of the problem, and the fixes that were seen for it."""
    problem, *written = (claim.key or claim.title).split(_BETWEEN_FIXES)
    fields = (each.split(_BETWEEN_FIELDS) for each in written)
    return problem, [Fix(Change(change), *rest) for change, *rest in fields]
