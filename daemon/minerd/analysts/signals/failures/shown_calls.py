"""A tool call as the rules see it: what was asked, and what came back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from minerd.analysts.signals.failures.lines import name_of, quote_of
from minerd.catalog.projects.files import name_by_path, path_in_project
from minerd.cut.commands import ShellCommand, parse
from minerd.cut.passage import Passage


@dataclass(slots=True)
class ShownCall:
    """A call's passage, with what the rules ask of it."""

    passage: Passage
    output: str

    @property
    def script(self) -> str:
        """All that a shell call ran. It is empty for any other call."""
        return self.passage.command or ""

    @property
    def asked(self) -> str:
        """The script of a shell call, or else the tool with any arguments that were kept."""
        return self.script or f"{self.tool} {self.passage.arguments or ''}"

    @property
    def quote(self) -> str:
        """The line that names the call. It is to be cited, and never to be read."""
        return quote_of(self.passage.text.partition("\n")[0])

    @property
    def commands(self) -> tuple[ShellCommand, ...]:
        return parse(self.script)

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
                return name_of(command.name)
        return name_of(
            next((c for c in reversed(commands) if not c.is_incidental), commands[-1]).name
        )

    @property
    def project(self) -> str:
        session = self.passage.session
        name = session.project_name or name_by_path(session.project) or "the root folder"
        return name_of(name.replace(":", " "))  # Colons divide a key.

    @property
    def file(self) -> str:
        """The target, spelled alike in every worktree and subfolder of the project."""
        session = self.passage.session
        folder = session.folder or session.project
        return path_in_project(self.passage.target or "", session.project, folder, session.inside)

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
        calls.append(ShownCall(passage, passage.content))
    if calls:
        yield calls
