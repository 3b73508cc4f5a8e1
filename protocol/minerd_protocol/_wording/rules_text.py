"""The rules in force, as the CLI and the tools word them."""

from collections.abc import Callable, Iterable, Iterator

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import Heading, harness_name, plural

SILENCE = (
    "Silence proves nothing: only what you typed in like words is counted, and a rule can be "
    "broken unremarked."
)
_SINCE = {"commit": "committed {}", "applied": "applied {}", "file": "in its file by {}"}
_LONGEST_RULE = 300

# It takes a path, and gives it as it is to be shown.
ShowPath = Callable[[str], str]


def said_again(found: dicts.RulesInForce) -> list[dicts.RuleInForce]:
    """The most often said come first."""
    said = [each for each in (*found["rules"], *found["skills"]) if each["occurrencesSince"]]
    return sorted(said, key=lambda each: -each["occurrencesSince"])


def summary(found: dicts.RulesInForce, show: ShowPath) -> str:
    rules, skills = plural(len(found["rules"]), "rule"), plural(len(found["skills"]), "skill")
    said = len(said_again(found))
    return (
        f"{show(found['project'])} has {rules} and {skills} in force, and "
        f"{plural(found['sessions'], 'session')}. Found said again: {said or 'none'}."
    )


def reminders(rule: dicts.RuleInForce, most: int | None, show: ShowPath) -> Iterator[str]:
    yield Heading(clipped(rule["text"], _LONGEST_RULE))
    since = _SINCE[rule["sinceBasis"]].format(rule["since"])
    yield f"  {show(rule['path'])}:{rule['line']}, {since}, {plural(rule['tokens'], 'token')}"
    sessions = len({quote["source"] for quote in rule["quotes"]})
    yield (
        f"  Said {plural(rule['occurrencesSince'], 'time')} since, "
        f"in {sessions:,} of {plural(rule['sessionsSince'], 'session')}:"
    )
    for quote in rule["quotes"][:most]:
        yield f"    {quote['date']}  “{quote['quote']}”{_excuse(quote)}"
        yield f"                {show(quote['source'])}:{quote['line']}"
    if most and (more := rule["quotes"][most:]):
        yield f"    and {len(more):,} earlier"


def _excuse(quote: dicts.Reminder) -> str:
    if quote["unseen"] == "not-loaded":
        return f" ({harness_name(quote['harness'])} does not load this rule)"
    return " (in a session that began before the rule)" if quote["unseen"] else ""


def file_facts(file: dicts.FileInForce, found: dicts.RulesInForce, show: ShowPath) -> str:
    rules = sum(rule["path"] == file["path"] for rule in found["rules"])
    return (
        f"{show(file['path'])}: {plural(rules, 'rule')}, {plural(file['tokens'], 'token')}, "
        f"loaded by {harnesses(file['harnesses'])}"
    )


def harnesses(names: Iterable[str]) -> str:
    return ", ".join(map(harness_name, names)) or "no harness"


def came_up(rules: Iterable[dicts.CameUp]) -> Iterator[str]:
    for each in rules:
        times = plural(each["occurrencesSince"], "time")
        yield f"Said {times} since you applied it: {clipped(each['text'], _LONGEST_RULE)}"
        yield f"  {each['path']}:{each['line']}, as counted on {each['checkedAt'][:10]}"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"
