"""A tool call as the rules see it: what was asked, and what came back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from minerd.analysts.signals.failures.lines import name_of, quote_of
from minerd.catalog.projects.files import name_by_path, path_in_project
from minerd.cut.commands import ShellCommand, parse
from minerd.cut.passage import Passage

_PRINTERS = frozenset({"cat", "sed", "nl", "head", "tail"})
_FILE = re.compile(r"[\w@.~/-]*\.\w+")
_NEVER_SHORTENED = 80  # The cut keeps at least this much of a command's start.


@dataclass(slots=True)
class ShownCall:
    """A call's passage, with what the rules ask of it."""

    passage: Passage

    @property
    def output(self) -> str:
        return self.passage.content

    @property
    def script(self) -> str:
        """All that a shell call ran. It is empty for any other call."""
        return self.passage.command or ""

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
    def main_command(self) -> ShellCommand | None:
        """The command that does the work of a shell call."""
        working = [command for command in self.commands if not command.is_incidental]
        named = (command for command in working if f"{command.program}: " in self.output)
        return next(chain(named, reversed(working), reversed(self.commands)), None)

    @property
    def project(self) -> str:
        session = self.passage.session
        name = session.project_name or name_by_path(session.project) or "the root folder"
        return name_of(name.replace(":", " "))  # Colons divide a key.

    @property
    def files_read(self) -> list[str]:
        """As they were written. Some harnesses have no tool for reading, and use the shell."""
        if self.passage.action == "read":
            return [self.passage.target] if self.passage.target else []
        return [word for command in self.commands for word in files_printed(command)]

    @property
    def changed_a_file(self) -> bool:
        return self.passage.action in ("edit", "write") and self.passage.outcome == "ok"

    def in_project(self, path: str) -> str:
        """The path, spelled alike in every worktree and subfolder of the project."""
        session = self.passage.session
        folder = session.folder or session.project
        return path_in_project(path, session.project, folder, session.inside)


def files_printed(command: ShellCommand) -> list[str]:
    if command.program not in _PRINTERS or command.piped or not command.only_looks:
        return []
    return [word for word in command.arguments if _FILE.fullmatch(word)]


def calls_in(passages: Iterable[Passage]) -> list[ShownCall]:
    """A command that was waited for counts once, where it ended. Until then it only seems to have
    gone well."""
    calls: list[ShownCall | None] = []
    latest: dict[str, int] = {}
    for passage in passages:
        # The later part of a split entry has no line that names its call.
        if passage.kind != "call" or passage.continued:
            continue
        if passage.command:
            start = passage.command[:_NEVER_SHORTENED]
            if passage.waits and start in latest:
                calls[latest[start]] = None
            latest[start] = len(calls)
        calls.append(ShownCall(passage))
    return [call for call in calls if call]
