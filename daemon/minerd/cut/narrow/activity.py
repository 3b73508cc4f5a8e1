"""One line on what the agent did between two prompts."""

from collections import Counter
from collections.abc import Sequence

from minerd.cut.commands import parse
from minerd.cut.passage import Passage
from minerd.cut.text import shorten
from minerd_protocol._wording.formats import plural

_NAMED = 4
_NAME_CHARACTERS = 30


def activity(passages: Sequence[Passage]) -> str:
    """Such as `12 partial reads, 3 edits, npm test (failed), git commit, git push`."""
    counts: Counter[str] = Counter()
    named: dict[str, bool] = {}  # Whether its last call failed. The latest comes last.
    for call in (passage for passage in passages if passage.kind == "call"):
        names = [call.tool or "tool"] if call.action == "other" else _programs(call)
        if call.action == "read":
            counts["partial read" if call.partial else "read"] += 1
        elif call.action in ("edit", "write"):
            counts["edit"] += 1
        elif not names:
            counts["look"] += 1
        for name in names:
            named.pop(name, None)
            # A line of several commands does not say which one failed.
            named[name] = call.outcome == "error" and len(names) == 1
    words = [plural(count, noun) for noun, count in counts.items()]
    if len(named) > _NAMED:
        words.append(f"{len(named) - _NAMED} more")
    for name, failed in list(named.items())[-_NAMED:]:
        words.append(" ".join(shorten(name, _NAME_CHARACTERS).split()) + " (failed)" * failed)
    if passages and passages[-1].kind == "provider-error":
        words.append("provider error")
    return ", ".join(words)


def _programs(call: Passage) -> list[str]:
    """Those that do more than look."""
    commands = parse(call.command or "") if call.action == "shell" else ()
    return [each.name for each in commands if not each.only_looks and each.program[0].isalnum()]
