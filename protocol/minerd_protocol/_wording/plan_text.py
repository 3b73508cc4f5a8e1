"""A plan in words, alike on a terminal and in a host's dialog."""

from collections.abc import Sequence

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import format_cost, plural

DETAILS = {
    "prompts": "your prompts, and a little around each",
    "conversation": "all that you and the agent said",
    "standard": "the conversation, calls and errors",
    "full": "all text, with tool output and thinking",
}
DETAIL_QUESTION = "How much should the analyst read?"


def plan(of: dicts.Plan, how_to_add: list[str]) -> list[str]:
    """What is to be read comes first. Who reads it and at what cost stand next to the question."""
    covered, options, analyst = of["coverage"], of["options"], of["analyst"]
    history = [(name, value) for name, value in run_text.coverage_facts(covered) if value != "none"]
    if len(covered["harnesses"]) == 1:  # Its row has the totals.
        history = [row for row in history if row[0] != "Dates"]
    which = options["model"] or options["command"]
    secrets = "; secrets are redacted first" if of["size"] else ""
    work = [
        ("Goal", of["goal"]),
        ("Analyst", f"{analyst['name']} ({which})" if which else analyst["name"]),
        ("Privacy", analyst["description"] + (secrets if options["redact"] else "; NO redaction")),
        ("Delegates", options["delegates"] and "allowed"),
        ("Reads", DETAILS[options["detail"]]),
        *_price(of),
    ]
    lines = run_text.facts([*history, ("Folder", of["path"])])
    lines += [*run_text.doubts(covered, how_to_add), "", *run_text.facts(work)]
    if of["goal"] and of["size"] is None:
        lines += ["", f"{analyst['name']} follows fixed rules, and will not interpret your goal."]
    if of["alternatives"]:
        lines += ["", "Other analysts:", *analysts(of["alternatives"])]
    return lines


def _price(of: dicts.Plan) -> list[tuple[str, object]]:
    if (size := of["size"]) is None:
        return [("Cost", "free")]
    if size["estimate"]:
        return run_text.estimate_facts(size["estimate"], of["options"])
    return [("Tokens", f"about {size['tokens']:,} in {plural(size['tasks'], 'task')}")]


def analysts(offered: Sequence[dicts.AnalystInfo]) -> list[str]:
    return [f"  {each['name']:<13}{each['description']}" for each in offered]


def size(of: dicts.CutSize) -> str:
    estimate = of["estimate"]
    tokens = estimate["inputTokens"] if estimate else of["tokens"]
    cost = f", {format_cost(estimate['cost'])}" if estimate and estimate["cost"] else ""
    return f"{of['detail']} ({tokens:,} tokens{cost}): {DETAILS[of['detail']]}"
