"""What to do about an error, as data that each host puts into its own words.

A remedy is a list of parts: text, commands and options. A terminal shows a command as
`miner cancel RUN`, and an agent's tool names the tool that does the same.
"""

import shlex
from collections.abc import Iterable, Sequence
from typing import Any

# {"text", perhaps "toolText"}, {"command", "arguments"} or {"option", perhaps "value"}.
RemedyPart = dict[str, Any]
# Among a command's arguments, this stands for the run that the request named.
THE_RUN = None
# These commands are refused, or take the run from its owner, unless they name that agent.
_OWNERS_COMMANDS = ("task", "finish", "resume")


class Remedy(str):
    """A hint in a terminal's words, together with the parts that it was made from."""

    parts: list[RemedyPart]


def remedy(template: str, *values: str | RemedyPart) -> Remedy:
    """Each `{}` in the template takes the next value, which may be another remedy."""
    first, *rest = template.split("{}")
    parts = parts_of(first)
    for value, text in zip(values, rest, strict=True):
        parts += (parts_of(value) if isinstance(value, str) else [value]) + parts_of(text)
    return from_parts(parts)


def command(name: str, *arguments: str | None) -> RemedyPart:
    return {"command": name, "arguments": list(arguments)}


def option(name: str, value: str = "") -> RemedyPart:
    return {"option": name, "value": value} if value else {"option": name}


def by_host(*, terminal: str, tools: str) -> RemedyPart:
    """For advice that only one of the two can follow."""
    return {"text": terminal, "toolText": tools}


def parts_of(hint: str) -> list[RemedyPart]:
    return list(hint.parts) if isinstance(hint, Remedy) else [{"text": hint}] if hint else []


def from_parts(parts: Sequence[RemedyPart], hint: str | None = None) -> Remedy:
    made = Remedy(for_terminal(parts) if hint is None else hint)
    made.parts = list(parts)
    return made


def for_terminal(parts: Iterable[RemedyPart], run: str = "RUN", agent: str | None = None) -> str:
    def words(part: RemedyPart) -> str:
        if "command" in part:
            arguments = [shlex.quote(run) if a is THE_RUN else a for a in part["arguments"]]
            if agent and arguments and part["command"].startswith(_OWNERS_COMMANDS):
                arguments += ["--agent", shlex.quote(agent)]
            return f"`{' '.join(['miner', part['command'], *arguments])}`"
        if "option" in part:
            return f"--{part['option']} {part.get('value', '')}".rstrip()
        return str(part.get("text", ""))

    return "".join(map(words, parts))
