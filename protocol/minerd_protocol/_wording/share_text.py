"""How a shared session is put into words, alike in the terminal and for an agent."""

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import describe_usage, plural
from minerd_protocol._wording.run_text import facts

_OUTCOMES = {
    "added": "Imported as",
    "updated": "Imported in place of a shorter copy, as",
    "present": "Nothing to import: this session is already in",
}


def overview(of: dicts.Overview) -> list[str]:
    counts = of["counts"]
    prompts = f"{counts['prompts']:,}"
    if counts["prompts"]:
        prompts += f": the first, and {plural(counts['rePrompts'], 're-prompt')}"
    steering = [
        plural(counts["interruptions"], "interruption"),
        f"{plural(counts['queuedPrompts'], 'prompt')} during the agent's work",
        plural(counts["rewinds"], "rewind"),
        plural(counts["shellCommands"], "shell command"),
    ]
    length = (
        f"{plural(counts['firstPromptWords'], 'word')} in the first prompt, "
        f"{counts['medianPromptWords']:,} in the median one"
    )
    work = (
        f"{plural(counts['assistantMessages'], 'message')}, "
        f"{plural(counts['toolCalls'], 'tool call')} ({counts['failedToolCalls']:,} failed)"
    )
    return facts(
        [
            ("Session", of["sessionId"]),
            ("Project", of["project"]),
            ("Time", _span(of["startedAt"], of["endedAt"])),
            ("First prompt", " ".join((of["firstPrompt"] or "").split())),
            ("Prompts", prompts),
            ("Length", counts["prompts"] and length),
            ("Corrections", f"{counts['likelyCorrections']:,} likely, by their wording"),
            ("Steering", ", ".join(steering)),
            ("Agent", work),
            ("Models", ", ".join(of["sessionModels"])),
        ]
    )


def authorship(summary: dicts.HumanSummary) -> str:
    assert summary["usage"] is not None
    rounds = f" in {summary['rounds']} rounds" if summary["rounds"] > 1 else ""
    return f"Written by {summary['model']}{rounds} ({describe_usage(summary['usage'])})."


def imported(result: dicts.Imported) -> str:
    return f"{_OUTCOMES[result['outcome']]} {result['path']}"


def _span(start: str | None, end: str | None) -> str | None:
    if not start or not end:
        return None
    until = end[11:16] if end[:10] == start[:10] else end[:16].replace("T", " ")
    return f"{start[:16].replace('T', ' ')} to {until} UTC"
