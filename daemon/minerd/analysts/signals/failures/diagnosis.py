"""Decides whether a call failed, and why."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from minerd.analysts.signals.failures import lines
from minerd.analysts.signals.failures.arguments import blamed_argument
from minerd.analysts.signals.failures.causes import FailureCause
from minerd.analysts.signals.failures.project_checks import (
    COMPILER_DIAGNOSTICS,
    DIAGNOSTICS,
    check_among,
)
from minerd.analysts.signals.failures.shell_causes import (
    NOT_INSTALLED,
    OBSTACLES,
    OTHER_ERROR,
    SHELL_CAUSES,
    TIMEOUT,
    UNKNOWN_TASK,
    WRONG_USAGE,
)
from minerd.analysts.signals.failures.shown_calls import ShownCall
from minerd.analysts.signals.failures.tool_causes import (
    EDIT_CAUSES,
    MISSING_FILE,
    MISSING_PATH,
    REFUSALS,
    TOOL_CAUSES,
)
from minerd.cut.commands import ShellCommand
from minerd.findings.finding import Claim

_UNEXPLAINED = FailureCause("unexplained", "")
_LINES_OF_A_MESSAGE = 4  # A longer output is a report, whose first line says nothing of a failure.


@dataclass(slots=True)
class Diagnosis:
    """Why a call failed."""

    call: ShownCall
    cause: FailureCause
    line: str | None = None  # This line of the output shows it.
    name: str = ""  # What is missing or refused. The cause says what it stands for.
    command: ShellCommand | None = None  # Of a shell call's commands, this one failed.
    argument: str = ""  # The line blames this argument of that command.

    @property
    def quote(self) -> str:
        return self.line or self.call.quote

    @property
    def fields(self) -> dict[str, str]:
        actor = lines.name_of(self.command.name) if self.command else self.call.tool
        name = self.name if self.cause is OTHER_ERROR else self.name and lines.name_of(self.name)
        program = actor.partition(" ")[0]
        return {"project": self.call.project, "actor": actor, "program": program, "name": name}

    @property
    def claim(self) -> Claim:
        claim = self.cause.claim(fields := self.fields)
        if self.cause is OTHER_ERROR:
            claim.key = self.cause.claim(fields | {"name": self.name.lower()}).key
        return claim


DiagnosedCall = tuple[ShownCall, Diagnosis | None]  # A call that did not fail has no diagnosis.


class _CauseTable:
    def __init__(self, causes: Iterable[FailureCause]) -> None:
        self._patterns = lines.LinePatterns((cause.pattern, cause) for cause in causes)

    def first(self, call: ShownCall, output: str) -> Diagnosis | None:
        found = self._patterns.first(output)
        return Diagnosis(call, found.meaning, found.quote, found.captured) if found else None


# A result whose call is lost may be that of an edit.
_OF_TOOLS = _CauseTable((*EDIT_CAUSES, *TOOL_CAUSES))
_OF_MISUSED_SHELL = _CauseTable(REFUSALS)
_OF_CHECKS = _CauseTable((*OBSTACLES, *DIAGNOSTICS, *SHELL_CAUSES))
_OF_COMMANDS = _CauseTable((*OBSTACLES, *SHELL_CAUSES, *COMPILER_DIAGNOSTICS))
_OF_MASKED_CHECKS = _CauseTable(DIAGNOSTICS)
_OF_MASKED_COMMANDS = _CauseTable([NOT_INSTALLED])

_DECLINED = lines.LinePatterns(
    (pattern, True)
    for pattern in [
        r"(?i)user (?:doesn't want to|rejected|denied|declined)|sibling tool call errored",
        r"(?i)(?:rejected|interrupted|aborted) by (?:the )?user|\A(?:command|operation) aborted\z",
    ]
)
_COMPLAINER = re.compile(r"^(?:(?:/usr)?/bin/)?(\w+):", re.MULTILINE)
_SILENCED = re.compile(r"[2&]> ?/dev/null|/dev/null 2>&1")
# `xargs` exits with this when the command that it ran exits with 1.
_XARGS_FAILED = 123
_ENDED_BY_TIMEOUT = 124
_INTERRUPTED_OR_PIPE_CLOSED = (130, 141)
# A failed edit may print the lines that it was to change, and in those an error is only a word.
_CHANGED_LINE = re.compile(r"^[-+](?: .*)?$", re.MULTILINE)


def diagnose(call: ShownCall) -> Diagnosis | None:
    passage = call.passage
    if passage.outcome == "ok" and passage.action == "shell":
        return _masked_failure(call)
    if passage.outcome != "error":
        return None
    changes = passage.action in ("edit", "write")
    output = lines.readable(_CHANGED_LINE.sub("", call.output) if changes else call.output)
    if passage.exit_code is None and _DECLINED.first(output):
        return None
    if passage.action == "shell":
        return _shell_failure(call, output)
    return _with_file(_OF_TOOLS.first(call, output) or _unknown_failure(call, output))


def _masked_failure(call: ShownCall) -> Diagnosis | None:
    """`make | tail` succeeds whatever make does, and some harnesses lose exit codes. Then only the
    output can tell."""
    if not (output := call.output):
        return None
    output = lines.readable(output)
    missing = _OF_MASKED_COMMANDS.first(call, output)
    if missing and any(command.runs(missing.name) for command in call.commands):
        return _with_command(missing, None)
    check = check_among(call.commands[:-1], output)
    found = _OF_MASKED_CHECKS.first(call, output) if check else None
    return _with_command(found, check) if found else None


def _shell_failure(call: ShownCall, output: str) -> Diagnosis | None:
    code = call.passage.exit_code
    if code is None and (misuse := _OF_MISUSED_SHELL.first(call, output.partition("\n")[0])):
        return misuse
    if code in _INTERRUPTED_OR_PIPE_CLOSED or _answered_no(call, output):
        return None
    if code == _ENDED_BY_TIMEOUT:
        return _with_command(Diagnosis(call, TIMEOUT), None)
    check = check_among(call.commands, output)
    known = (_OF_CHECKS if check else _OF_COMMANDS).first(call, output)
    return _with_file(_with_command(known or _unknown_failure(call, output), check))


def _with_command(failure: Diagnosis, check: ShellCommand | None) -> Diagnosis:
    """Settles which of the call's commands failed, and over which argument."""
    call, cause = failure.call, failure.cause
    failure.command = check or call.main_command
    if cause is NOT_INSTALLED:
        missing = (command for command in call.commands if command.runs(failure.name))
        failure.command = next(missing, failure.command)
    elif cause in (WRONG_USAGE, UNKNOWN_TASK, MISSING_PATH, OTHER_ERROR):
        for command in filter(None, (failure.command, *call.commands)):
            if argument := blamed_argument(command, failure.line or ""):
                failure.command, failure.argument = command, argument
                break
        if cause is WRONG_USAGE and failure.argument.startswith("-"):
            failure.name = failure.argument
    return failure


def _with_file(failure: Diagnosis) -> Diagnosis:
    """A file that was to be read is a subject of its own, whichever tool looked for it."""
    if failure.cause is MISSING_PATH:
        call = failure.call
        for file in call.files_read:
            if not call.script or file == failure.argument:
                return Diagnosis(call, MISSING_FILE, failure.line, call.in_project(file))
    return failure


def _answered_no(call: ShownCall, output: str) -> bool:
    """Whether the exit code is only the answer to a question, such as that nothing matched."""
    commands = call.commands
    if not output and _SILENCED.search(call.script) and all(c.only_looks for c in commands):
        return True
    if call.passage.exit_code not in (1, _XARGS_FAILED) and (
        output or call.passage.exit_code is not None
    ):
        return False
    if not output:
        return any(command.is_probe for command in commands)
    working = [command for command in commands if command.is_probe or not command.is_incidental]
    if not working or not working[-1].is_probe:
        return False
    # The output is a diff or an earlier command's, and may well hold the word "error".
    if all(command.only_looks or command.is_probe for command in commands):
        complainers = {"fatal", "sh", "bash", "zsh", *(command.program for command in commands)}
        return complainers.isdisjoint(_COMPLAINER.findall(output))
    return not (lines.telling_line(output) or _OF_MASKED_CHECKS.first(call, output))


def _unknown_failure(call: ShownCall, output: str) -> Diagnosis:
    line = lines.telling_line(output)
    if not line and output.count("\n") < _LINES_OF_A_MESSAGE:
        line = lines.first_line(output)
    command = call.main_command
    gist = lines.gist(line or "").removeprefix(f"{command.name if command else call.tool}: ")
    # What a command that only looks has printed is the content of some file.
    if not any(map(str.isalpha, gist)) or (command and command.only_looks):
        return Diagnosis(call, _UNEXPLAINED, line)
    return Diagnosis(call, OTHER_ERROR, line, gist)
