"""Compares a failed command with the like command that then worked.

A difference counts only where it can be the reason: the error blamed the word that changed, or
nothing else changed, in the command or in any file.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import dropwhile, pairwise
from posixpath import basename, isabs, normpath

from minerd.analysts.signals.failures.arguments import (
    full_name,
    is_option,
    operands,
    options,
    parts,
)
from minerd.analysts.signals.failures.diagnosis import DiagnosedCall, Diagnosis
from minerd.analysts.signals.failures.fixes.fix import Change, Fix, overrides
from minerd.analysts.signals.failures.fixes.successes import Seen, commands_run, worked
from minerd.analysts.signals.failures.project_checks import is_check
from minerd.analysts.signals.failures.shell_causes import NOT_INSTALLED, UNKNOWN_TASK, WRONG_USAGE
from minerd.analysts.signals.failures.shown_calls import ShownCall
from minerd.analysts.signals.failures.tool_causes import MISSING_PATH
from minerd.cut.commands import ShellCommand
from minerd.cut.passage import GAP

_Step = tuple[str, ShownCall]

_MOST_PREPARATIONS = 2  # Of more, any one may have been needless.
_ALIKE_NAMES = 0.7
_LONGEST_NAME = 60
_PREPARES = re.compile(
    r"(?:install|ci|sync|build|compile|generate|codegen|setup|bootstrap|prepare|tidy|download"
    r"|migrate|up|start|use|activate|submodule)(?::\w+)?"
)
_ONLY_CHANGES_OUTPUT = re.compile(r"-[vq]+|--(?:verbose|quiet|silent|debug|json|(?:no-)?color.*)")
_VARIABLE = re.compile(r"[A-Z_][A-Z\d_]*=.*")
_INCIDENTAL = re.compile(r"\w+=.*|env|time|timeout|\d+[sm]?|xargs|if|then|else|do|[{!]")
_VERSION = "0123456789."
_TESTS_OR_BUILDS = re.compile(r"test|build")


def fixes(failure: Diagnosis, later: Sequence[DiagnosedCall]) -> Iterator[Seen]:
    failed = failure.command
    # A look at a path that was not there is no lesson about the command.
    if not failed or (failed.only_looks and failure.cause not in (NOT_INSTALLED, WRONG_USAGE)):
        return
    edited = moved_on = False
    between: list[_Step] = []  # These were run since, and may have prepared the ground.
    for call, its_failure in later:
        edited |= call.changed_a_file
        if its_failure or not call.script or not worked(call):
            continue
        for command in commands_run(call):
            if command.words == failed.words:
                if not edited:
                    yield from _circumstances(failure, failed, call, between)
                return
            # Once the agent is at other work, another program may share an argument by chance.
            is_unrelated = moved_on and failed.program not in " ".join(command.words)
            alone = not (edited or between or is_unrelated)
            if found := list(_differences(failure, failed, command, alone=alone)):
                added = set(command.words).difference(failed.words)
                if not any(map(overrides, added)):
                    yield from ((fix, call) for fix in found)
                return
            if any(command.words == each.words for each in failure.call.commands):
                continue
            moved_on |= not command.only_looks
            if _prepares(command):
                between.append((" ".join(command.words), call))


def _prepares(command: ShellCommand) -> bool:
    if command.program in ("source", "."):
        return True
    may = not command.only_looks and command.program != "gh"
    return may and any(map(_PREPARES.fullmatch, command.arguments[:2]))


def _condition(failure: Diagnosis) -> str:
    return failure.cause.condition.format_map(failure.fields)


def _circumstances(
    failure: Diagnosis, failed: ShellCommand, call: ShownCall, between: Sequence[_Step]
) -> Iterator[Seen]:
    """The very same command worked: in another folder, or after another command."""
    folder, steps = _folder(call, failed), dict(between)
    if folder and folder != _folder(failure.call, failed):
        if not steps:
            yield Fix(Change.FOLDER, full_name(failed), new=folder), call
    elif len(steps) <= _MOST_PREPARATIONS:
        for step, shown in steps.items():
            yield Fix(Change.PREPARATION, _condition(failure), new=step), shown


def _folder(call: ShownCall, command: ShellCommand) -> str:
    """The subfolder of the project that the call changed to before that command, if any."""
    path = ""
    for each in call.commands:
        if each.words == command.words:
            break
        if each.program == "cd" and each.arguments:
            path = normpath(call.in_project(each.arguments[0]))
    return "" if isabs(path) or path.startswith(("..", "~")) or path == "." else path


def _differences(
    failure: Diagnosis, failed: ShellCommand, working: ShellCommand, *, alone: bool
) -> Iterator[Fix]:
    """`alone` says that nothing but the command can have made the difference."""
    is_missing = failure.cause is NOT_INSTALLED and failed.runs(failure.name)
    if is_missing and (new := _stand_in(failure.name, failed, working, alone=alone)):
        yield Fix(Change.PROGRAM, old=failure.name, new=new)
    elif failure.argument and failure.argument not in parts(working):
        if failed.program == working.program and GAP not in working.arguments:
            yield from _without_blamed(failure, failed, working)
    elif alone and failed.head == working.head:
        yield from _other_options(failed, working)
    elif alone and (head := _other_head(failed, working)):
        is_launched = basename(head[-1]) == failed.program
        if is_launched or working.arguments == failed.arguments or failure.cause is MISSING_PATH:
            yield from _launched_otherwise(failure, failed, head)


def _other_head(failed: ShellCommand, working: ShellCommand) -> tuple[str, ...]:
    """What stood before the failed command's arguments, if the working one ends with them."""
    if working.program == failed.program:
        return working.head if working.arguments == failed.arguments else ()
    start = len(working.words) - len(failed.arguments)
    if start < 1 or not failed.arguments or working.words[start:] != failed.arguments:
        return ()
    # To print a script or to stage it is not to run it.
    is_beside = working.program == "git" or working.only_looks != failed.only_looks
    head = working.words[:start]
    return () if is_beside and head[-1] != failed.program else head


def _stand_in(missing: str, failed: ShellCommand, working: ShellCommand, *, alone: bool) -> str:
    """What was run in place of a program that is missing."""
    head = _other_head(failed, working) if failed.program == missing else ()
    for at, word in enumerate(working.head):
        if basename(word).rstrip(_VERSION) == missing.rstrip(_VERSION):
            head = working.head[: at + 1]
            break
    else:
        sought = operands(failed)[:1]
        if failed.is_probe and working.is_probe and sought and sought == operands(working)[:1]:
            head = (working.program,)
        elif head and not alone and basename(head[-1]) != missing:
            head = ()
    new = " ".join(dropwhile(_INCIDENTAL.fullmatch, head))
    return "" if new == missing or working.head == failed.head else new


def _launched_otherwise(
    failure: Diagnosis, failed: ShellCommand, head: tuple[str, ...]
) -> Iterator[Fix]:
    added = [word for word in head if word not in (*failed.head, "env")]
    if added and all(map(_VARIABLE.fullmatch, added)):
        yield Fix(Change.VARIABLE, _condition(failure), new=" ".join(added))
    elif added and "timeout" not in added:
        old, new = (" ".join((*each, *failed.subcommands)) for each in (failed.head, head))
        yield Fix(Change.COMMAND, old=old, new=new)


def _without_blamed(
    failure: Diagnosis, failed: ShellCommand, working: ShellCommand
) -> Iterator[Fix]:
    """The same program worked without the argument that the error blamed."""
    blamed, name = failure.argument, full_name(failed)
    if blamed in name.split()[1:]:
        if failure.cause in (UNKNOWN_TASK, WRONG_USAGE) and _same_job(failed, working):
            yield Fix(Change.COMMAND, old=name, new=full_name(working))
    elif name != full_name(working):
        return
    elif blamed.startswith("-"):
        yield Fix(Change.WITHOUT_OPTION, name, blamed)
        gone, new = options(failed) - options(working), options(working) - options(failed)
        if gone == {blamed} and len(new) == 1 and operands(failed) == operands(working):
            yield Fix(Change.OTHER_OPTION, name, blamed, new.pop())
    elif failure.cause is WRONG_USAGE:
        has_one = operands(working) and not _second_operands(working)
        if has_one and blamed in _second_operands(failed):
            yield Fix(Change.ONE_OPERAND, name)
    elif failure.cause is MISSING_PATH:
        for path in operands(working):
            was, now = map(failure.call.in_project, (blamed, path))
            if was != now and basename(was) == basename(now):
                yield Fix(Change.COMMAND, old=f"{name} {was}", new=f"{name} {now}")


def _second_operands(command: ShellCommand) -> set[str]:
    plain = set(operands(command))
    return {word for before, word in pairwise(command.arguments) if {before, word} <= plain}


def _same_job(failed: ShellCommand, working: ShellCommand) -> bool:
    """Whether a task can be the one that was meant: by its name, or as a check of the same sort."""
    old, new = (full_name(each).split()[-1][:_LONGEST_NAME] for each in (failed, working))
    if old in new or SequenceMatcher(None, old, new).ratio() >= _ALIKE_NAMES:
        return True
    same_sort = _TESTS_OR_BUILDS.findall(old) == _TESTS_OR_BUILDS.findall(new)
    return same_sort and is_check(failed) and is_check(working)


def _other_options(failed: ShellCommand, working: ShellCommand) -> Iterator[Fix]:
    """The commands differ in one option, with its value if it has one, and in nothing else."""
    gone, new = (
        [word for word in one.arguments if word not in (*other.arguments, "--")]
        for one, other in ((failed, working), (working, failed))
    )
    name = full_name(failed)
    if name != full_name(working) or GAP in working.arguments:
        return
    if not all(_is_one_option(words) for words in (gone, new) if words):
        return
    if gone:
        yield Fix(Change.WITHOUT_OPTION, name, " ".join(gone))
    if new:
        passed_on = "--" in working.arguments[: working.arguments.index(new[0])]
        change = Change.OTHER_OPTION if gone else Change.WITH_OPTION
        yield Fix(change, name, " ".join(gone), "-- " * passed_on + " ".join(new))


def _is_one_option(words: Sequence[str]) -> bool:
    first, *values = words
    has_one_value = len(values) <= 1 and not any(map(is_option, values))
    return is_option(first) and has_one_value and not _ONLY_CHANGES_OUTPUT.fullmatch(first)
