"""Decides whether a call failed, and why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from minerd.analysts.signals.failures import lines
from minerd.analysts.signals.failures.causes import KIND, FailureCause
from minerd.analysts.signals.failures.keys import write_key
from minerd.analysts.signals.failures.project_checks import (
    COMPILER_DIAGNOSTICS,
    DIAGNOSTIC_OF_KEY,
    DIAGNOSTICS,
    UNEXPLAINED,
    check_among,
)
from minerd.analysts.signals.failures.shell_causes import (
    NOT_INSTALLED,
    OBSTACLES,
    SHELL_CAUSES,
    SUBSTITUTES,
    TIMEOUT,
)
from minerd.analysts.signals.failures.shown_calls import ShownCall
from minerd.analysts.signals.failures.tool_causes import (
    EDIT_CAUSES,
    MISSING_FILE,
    MISSING_PATH,
    REFUSALS,
    TOOL_CAUSES,
)
from minerd.findings.finding import Claim


@dataclass(slots=True, frozen=True)
class Diagnosis:
    """Why a call failed, and the line of its output that shows it, if there is one."""

    claim: Claim
    quote: str | None
    by_check: bool = False  # A test, a linter or a compiler found fault with the code.


DiagnosedCall = tuple[ShownCall, Diagnosis | None]  # A call that did not fail has no diagnosis.


class _CauseTable:
    def __init__(self, causes: Sequence[FailureCause]) -> None:
        self._patterns = lines.LinePatterns((cause.pattern, cause) for cause in causes)

    def first(self, call: ShownCall, output: str, actor: str) -> Diagnosis | None:
        if (found := self._patterns.first(output)) is None:
            return None
        cause, name = found.meaning, found.captured
        if cause is MISSING_PATH and call.passage.action == "read" and call.file:
            cause, name = MISSING_FILE, call.file
        instead = f"; use `{SUBSTITUTES[name]}`" if name in SUBSTITUTES else ""
        claim = cause.claim(call.project, actor, lines.name_of(name), instead=instead)
        return Diagnosis(claim, found.quote, by_check=cause.key in DIAGNOSTIC_OF_KEY)


_OF_EDITS = _CauseTable((*EDIT_CAUSES, *TOOL_CAUSES))
_OF_TOOLS = _CauseTable(TOOL_CAUSES)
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
    table = _OF_EDITS if changes else _OF_TOOLS
    return table.first(call, output, call.tool) or _unknown_failure(call, output)


def _masked_failure(call: ShownCall) -> Diagnosis | None:
    """`make | tail` succeeds whatever make does, so here only the output can tell."""
    if "|" not in call.script and ";" not in call.script:
        return None
    if not (output := lines.readable(call.output)):
        return None
    commands = call.commands
    if any(
        f"{c.program}: command not" in output or f"found: {c.program}" in output for c in commands
    ):
        return _OF_MASKED_COMMANDS.first(call, output, call.actor)
    check = check_among(commands[:-1], output)
    return _OF_MASKED_CHECKS.first(call, output, check) if check else None


def _shell_failure(call: ShownCall, output: str) -> Diagnosis | None:
    commands = call.commands
    if call.passage.exit_code is None and (
        misuse := _OF_MISUSED_SHELL.first(call, output.partition("\n")[0], call.tool)
    ):
        return misuse
    if call.passage.exit_code in _INTERRUPTED_OR_PIPE_CLOSED or _answered_no(call, output):
        return None
    if call.passage.exit_code == _ENDED_BY_TIMEOUT:
        return Diagnosis(TIMEOUT.claim(actor=call.actor), None)
    check = check_among(commands, output)
    if check is None:
        return _OF_COMMANDS.first(call, output, call.actor) or _unknown_failure(call, output)
    if known := _OF_CHECKS.first(call, output, check):
        return known
    quote = lines.telling_line(output)
    return Diagnosis(UNEXPLAINED.claim(actor=check, project=call.project), quote, by_check=True)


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
    return lines.telling_line(output) is None


def _unknown_failure(call: ShownCall, output: str) -> Diagnosis:
    actor = call.actor
    quote = lines.telling_line(output) or lines.first_line(output)
    gist = lines.gist(quote or "").removeprefix(f"{actor}: ")
    if quote and any(map(str.isalpha, gist)):
        title, key = f"`{actor}` fails with “{gist}”", write_key("error", actor, gist.lower())
    else:
        title, key = f"`{actor}` fails with no clear message", write_key("error", actor)
    prose = "The cause is of no known kind, so the calls are grouped by what they printed."
    return Diagnosis(Claim(title, KIND, prose, key=key), quote)
