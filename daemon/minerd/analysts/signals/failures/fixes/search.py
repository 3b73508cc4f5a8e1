"""Looks through the calls after a failure for the one that shows its fix."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from posixpath import basename, dirname

from minerd.analysts.signals.failures.diagnosis import DiagnosedCall, Diagnosis
from minerd.analysts.signals.failures.fixes import checks, retries
from minerd.analysts.signals.failures.fixes.fix import Change, Fix
from minerd.analysts.signals.failures.fixes.successes import Seen, successes
from minerd.analysts.signals.failures.project_checks import FAULTS
from minerd.analysts.signals.failures.shell_causes import GIT_HOOK
from minerd.analysts.signals.failures.shown_calls import ShownCall
from minerd.analysts.signals.failures.tool_causes import MISSING_FILE

# These bound the calls that are read for each failure, so that time grows in step with a session.
_CALLS_TO_RETRY = 12
_CALLS_TO_REPAIR = 40


def fixes_after(
    calls: Sequence[DiagnosedCall], at: int, failure: Diagnosis
) -> dict[Fix, ShownCall]:
    """Each fix of the failure at that position, with the call that shows it."""
    seen: Iterator[Seen]
    if failure.cause in FAULTS or failure.cause is GIT_HOOK:
        earlier = calls[max(at - _CALLS_TO_REPAIR, 0) : at]
        seen = checks.fixes(failure, earlier, calls[at + 1 : at + 1 + _CALLS_TO_REPAIR])
    else:
        later = calls[at + 1 : at + 1 + _CALLS_TO_RETRY]
        find = _real_file if failure.cause is MISSING_FILE else retries.fixes
        seen = find(failure, later)
    return {fix: call for fix, call in seen if fix.is_safe}


def _real_file(failure: Diagnosis, later: Sequence[DiagnosedCall]) -> Iterator[Seen]:
    """The next file that was read under that name elsewhere, or under a like name beside it."""
    missing, message = failure.name, failure.call.passage.call_entry
    for call in successes(takewhile(lambda each: not each[0].changed_a_file, later)):
        # The calls of one message were all written before the first of them failed.
        if message is not None and call.passage.call_entry == message:
            continue
        for file in map(call.in_project, call.files_read):
            if file == missing:
                return
            if basename(file) == basename(missing) or _stem(file) == _stem(missing):
                yield Fix(Change.FILE, old=missing, new=file), call
                return


def _stem(file: str) -> tuple[str, list[str]]:
    """A file's folder, and the first word of its name."""
    return dirname(file), re.findall(r"[^\W_]+", basename(file))[:1]
