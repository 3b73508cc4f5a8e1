"""A command's arguments as the things that an error can blame and a fix can change."""

import re
from collections.abc import Iterator
from itertools import chain

from minerd.cut.commands import ShellCommand

_OPTION = re.compile(r"--?[A-Za-z][\w-]*(?:=\S*)?")
_LIST = re.compile(r"\w+(?:,\w+)+")
_TOKEN = re.compile(r"[\w@~./-](?:[\w@~./:=-]*[\w/])?")
_QUOTED = re.compile(r"""(?<!\w)["'`‘“]([^\s"'`’”]+)["'`’”]""")
_LONG_OPTION = re.compile(r"--[a-z]{3,}")
_PLAIN_WORD = re.compile(r"[a-z][a-z-]+")


def is_option(word: str) -> bool:
    return bool(_OPTION.fullmatch(word))


def full_name(command: ShellCommand) -> str:
    """The name, with what looks like the subcommand of a program that is not known to have any."""
    first = command.arguments[0] if command.arguments else ""
    guessed = not command.subcommands and not command.only_looks and _PLAIN_WORD.fullmatch(first)
    return f"{command.name} {first}" if guessed else command.name


def options(command: ShellCommand) -> set[str]:
    return set(filter(is_option, command.arguments))


def operands(command: ShellCommand) -> list[str]:
    """The words besides options and subcommands. An option's value looks no different."""
    skipped = (*full_name(command).split()[1:], "--")
    return [word for word in command.arguments if not is_option(word) and word not in skipped]


def parts(command: ShellCommand) -> Iterator[str]:
    """Each word, and before it each item that it gives an option: `--json a` for `--json a,b`."""
    for before, word in zip(("", *command.arguments), command.arguments, strict=False):
        if is_option(before) and not is_option(word) and word not in command.subcommands:
            items = word.split(",") if _LIST.fullmatch(word) else [word]
            yield from (f"{before} {item}" for item in items if item.isidentifier())
        yield word


def blamed_argument(command: ShellCommand, line: str) -> str:
    """The one of the command's `parts` that an error line speaks of, or else nothing."""
    by_word: dict[str, str] = {}
    for part in parts(command):
        word = part.partition("=")[0] if is_option(part) else part.rpartition(" ")[2]
        by_word.setdefault(word, part)
    tokens = _TOKEN.findall(line)
    quoted = (word for word in _QUOTED.findall(line) if word not in command.subcommands[:-1])
    # Without quotation marks, a plain word may be in the message by chance.
    unquoted = (word for word in tokens if not word.isalnum())
    # "Rebase merges are not allowed" speaks of `--rebase`.
    paraphrased = (
        word
        for word in by_word
        if _LONG_OPTION.fullmatch(word) and any(t.lower().startswith(word[2:]) for t in tokens)
    )
    named = chain(quoted, unquoted, paraphrased)
    return next((by_word[word] for word in named if word in by_word), "")
