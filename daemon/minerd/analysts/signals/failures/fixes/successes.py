"""Which calls and commands can show that something works."""

from collections.abc import Iterable, Iterator

from minerd.analysts.signals.failures.diagnosis import DiagnosedCall
from minerd.analysts.signals.failures.fixes.fix import Fix
from minerd.analysts.signals.failures.lines import readable
from minerd.analysts.signals.failures.shown_calls import ShownCall
from minerd.cut.commands import ShellCommand
from minerd.cut.text import error_lines

Seen = tuple[Fix, ShownCall]  # The call shows the fix working.

_DOES_NOTHING = frozenset({"--help", "-h", "help", "--version", "--dry-run"})


def worked(call: ShownCall) -> bool:
    """A call can end well although a command in it failed, and then only its output tells."""
    if call.passage.outcome != "ok":
        return False
    return not (call.script and (output := call.output) and error_lines(readable(output), 1))


def successes(calls: Iterable[DiagnosedCall]) -> Iterator[ShownCall]:
    return (call for call, failure in calls if not failure and worked(call))


def commands_run(call: ShownCall) -> list[ShellCommand]:
    """Those that did their work in a call that worked. After `a || b`, either may have failed."""
    if "||" in call.script:
        return []
    return [c for c in call.commands if _DOES_NOTHING.isdisjoint(c.arguments) or c.only_looks]
