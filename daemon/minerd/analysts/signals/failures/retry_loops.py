"""The signal for a call that fails alike again and again, with nothing changed in between."""

import re
from collections.abc import Iterator, Sequence

from minerd.analysts.signals.failures.diagnosis import DiagnosedCall, Diagnosis
from minerd.analysts.signals.failures.hits import Hit, drafts_of
from minerd.analysts.signals.failures.keys import write_key
from minerd.analysts.signals.failures.lines import name_of, quote_of
from minerd.analysts.signals.failures.merging import merge_by_key
from minerd.analysts.signals.failures.shown_calls import ShownCall
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Claim, Draft, Finding, Synthesis

KIND = "retry-loop"
TRIES = 3
SHARED_WORDS = 0.6

_CALL, _EDIT = "retry", "retry-edit"  # These are the problems that keys name.
_STOP = (
    "When a call fails twice with the same error, do not repeat it: find the cause and change "
    "your approach, or ask."
)
_REREAD = (
    "When an edit fails, read that part of the file again before you retry, and make the edit "
    "smaller."
)
_PROSE = "The tries followed one another with the same error, and nothing was changed in between."
_ANY_CALL = Claim("The agent repeats calls that keep failing", KIND, _PROSE, _STOP, _CALL)
_ANY_EDIT = Claim("The agent retries edits that keep failing", KIND, _PROSE, _REREAD, _EDIT)

_Try = tuple[ShownCall, Diagnosis]


def detect(session: SessionPart) -> list[Draft]:
    return drafts_of(hit for steps in session.cycles for hit in _hits(steps))


def group(findings: Sequence[Finding]) -> Synthesis:
    return merge_by_key(findings, general=[_ANY_CALL, _ANY_EDIT])


def _hits(steps: Sequence[DiagnosedCall]) -> Iterator[Hit]:
    if sum(failure is not None for _, failure in steps) < TRIES:
        return
    for tries in _streaks(steps):
        if len(tries) >= TRIES:
            claim = _claim(tries[0][0])
            yield from (
                Hit(claim, call.passage, failure.quote or call.quote) for call, failure in tries
            )


def _streaks(steps: Sequence[DiagnosedCall]) -> list[list[_Try]]:
    streaks: list[list[_Try]] = []
    running: dict[str, list[_Try]] = {}
    for call, failure in steps:
        if failure is None:
            if _may_have_helped(call):
                running.clear()
            elif call.passage.outcome == "ok" and call.passage.action != "shell":
                running.pop(_subject(call), None)
            continue
        if any(command.program == "sleep" for command in call.commands):
            continue  # Waiting for something is meant to take several tries.
        tries = running.get(subject := _subject(call))
        if tries is None or not _repeats(tries[-1], (call, failure)):
            running[subject] = [(call, failure)]
            streaks.append(running[subject])
        elif not _sent_together(tries[-1][0], call):
            tries.append((call, failure))
    return streaks


def _subject(call: ShownCall) -> str:
    return f"{call.actor} {call.file}"


def _may_have_helped(call: ShownCall) -> bool:
    return call.changed_a_file or (
        call.passage.outcome == "ok"
        and (_writes_a_file(call) or not all(command.only_looks for command in call.commands))
    )


def _writes_a_file(call: ShownCall) -> bool:
    return bool(re.search(r"(?<!\S)>>? ?(?!/dev/|&)", call.script))


def _sent_together(earlier: ShownCall, later: ShownCall) -> bool:
    """Calls of one message were all written before the first of them failed."""
    entry = earlier.passage.call_entry
    return entry is not None and entry == later.passage.call_entry


def _repeats(earlier: _Try, later: _Try) -> bool:
    (first, first_failure), (second, second_failure) = earlier, later
    if first_failure.claim.key != second_failure.claim.key:
        return False
    if first.file:
        return True  # Of a file call, the cut keeps no more than the path.
    if _symptom(*earlier) != _symptom(*later):
        return False
    before, after = _words(first), _words(second)
    return len(before & after) >= SHARED_WORDS * len(before | after)


def _symptom(call: ShownCall, failure: Diagnosis) -> str:
    """Where no line of the output tells, only the same request counts as the same failure."""
    return re.sub(r"\d+", "", failure.quote or quote_of(call.asked))


def _words(call: ShownCall) -> set[str]:
    """What the call asks for, apart from where it runs and how its output is trimmed."""
    commands = [command for command in call.commands if not command.is_incidental]
    if not commands or "<<" in call.script:
        return set(re.findall(r"\w+", call.asked))
    return {word for command in commands for word in (command.program, *command.arguments)}


def _claim(call: ShownCall) -> Claim:
    if call.passage.action == "edit":
        file = name_of(call.file)
        title = f"The agent retries edits of `{file}` in {call.project} that keep failing"
        return Claim(title, KIND, _PROSE, _REREAD, write_key(_EDIT, call.project, file))
    title = f"The agent repeats `{call.actor}` although it keeps failing"
    return Claim(title, KIND, _PROSE, _STOP, write_key(_CALL, call.actor))
