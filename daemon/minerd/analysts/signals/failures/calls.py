"""A tool call as the rules see it: what was asked, and what came back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from minerd.analysts.signals.failures.commands import ShellCommand, parse
from minerd.analysts.signals.failures.lines import name_of
from minerd.cut.passage import Passage


@dataclass(slots=True)
class ShownCall:
    passage: Passage
    head: str  # The line that names the call.
    output: str

    @property
    def commands(self) -> tuple[ShellCommand, ...]:
        return parse(self.head.removeprefix("$ ")) if self.passage.action == "shell" else ()

    @property
    def tool(self) -> str:
        return name_of(self.passage.tool or self.passage.action or "unnamed")

    @property
    def actor(self) -> str:
        """The command that does the work of a shell call, or else the tool."""
        commands = self.commands
        if not commands:
            return self.tool
        for command in commands:
            if f"{command.program}: " in self.output and not command.is_incidental:
                return command.name
        return next((c for c in reversed(commands) if not c.is_incidental), commands[-1]).name

    @property
    def project(self) -> str:
        """The folder's name only, so that clones of one project share their findings."""
        folder = self.passage.session.project.rstrip("/").rpartition("/")[2]
        return name_of(folder.replace(":", " ") or "the root folder")  # Colons divide a key.

    @property
    def file(self) -> str:
        """The target, spelled alike whether the call gave an absolute or a relative path."""
        inside = self.passage.session.project.rstrip("/") + "/"
        return (self.passage.target or "").removeprefix(inside).removeprefix("./")

    @property
    def changed_a_file(self) -> bool:
        return self.passage.action in ("edit", "write") and self.passage.outcome == "ok"


def calls_in(passages: Iterable[Passage]) -> Iterator[list[ShownCall]]:
    """Yield the calls of each cycle."""
    calls: list[ShownCall] = []
    for passage in passages:
        # The later part of a split entry has no line that names its call.
        if passage.kind != "call" or passage.continued:
            continue
        if calls and calls[-1].passage.cycle != passage.cycle:
            yield calls
            calls = []
        head, _, output = passage.text.partition("\n")
        calls.append(ShownCall(passage, head, output))
    if calls:
        yield calls
