"""Fixes for what a project's checks find: to run the formatter, or to run the check in time."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from minerd.analysts.signals.failures.diagnosis import DiagnosedCall, Diagnosis
from minerd.analysts.signals.failures.fixes.fix import Change, Fix
from minerd.analysts.signals.failures.fixes.successes import Seen, commands_run, successes
from minerd.analysts.signals.failures.project_checks import UNFORMATTED, formats, is_check
from minerd.analysts.signals.failures.shell_causes import GIT_HOOK
from minerd.cut.commands import ShellCommand


def fixes(
    failure: Diagnosis, earlier: Sequence[DiagnosedCall], later: Sequence[DiagnosedCall]
) -> Iterator[Seen]:
    ran = ((command, call) for call in successes(later) for command in commands_run(call))
    if failure.cause is GIT_HOOK:
        git = "git push" if failure.name == "pre-push" else "git commit"
        passed: list[Seen] = []
        for command, call in ran:
            if command.name == git and "--no-verify" not in command.arguments:
                yield from passed
                return
            if is_check(command):
                passed.append((Fix(Change.BEFORE_GIT, git, new=_on_any_file(command)), call))
    elif failure.cause is UNFORMATTED:
        for command, call in ran:
            if formats(command):
                yield Fix(Change.FORMATTER, new=_on_any_file(command)), call
                return
    elif (check := failure.command) and is_check(check) and _came_late(failure, check, earlier):
        for command, call in ran:
            if command.name == check.name:
                yield Fix(Change.BEFORE_DONE, new=_on_any_file(command)), call
                return


def _came_late(failure: Diagnosis, check: ShellCommand, earlier: Sequence[DiagnosedCall]) -> bool:
    """Whether the agent had committed its last change, or handed it back, without the check."""
    committed = False
    for call, _ in reversed(earlier):
        if call.changed_a_file:
            return committed or call.passage.cycle != failure.call.passage.cycle
        names = {command.name for command in call.commands}
        if check.name in names:
            return False
        committed |= "git commit" in names
    return False


def _on_any_file(command: ShellCommand) -> str:
    """The command up to the first path, since the paths differ from one change to the next."""
    arguments = takewhile(lambda word: word == "." or not {"/", "."} & set(word), command.arguments)
    return " ".join((*command.head, *arguments)).removesuffix(" --")
