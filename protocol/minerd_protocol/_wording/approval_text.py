"""The two lines with which an approval begins. A host may show no more, and cut each at 80."""

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import format_cost, plural


def brief(
    covered: dicts.Coverage | None,
    analyst: str | None,
    model: str | None,
    limit: float | None,
    estimate: dicts.Estimate | None = None,
) -> list[str]:
    read = "History."
    if covered:
        read = f"{plural(covered['sessions'], 'session')} of {run_text.project_names(covered)}."
    if analyst == "signals":
        return [read, "It is free, and nothing leaves the machine."]
    if analyst == "coordinator":
        return [read, "Sent to this assistant's model, at a cost that minerd cannot tell."]
    cost = "cost unknown" if estimate else "cost to be shown first"
    if estimate and estimate["cost"] is not None:
        cost = f"about {format_cost(estimate['cost'])}"
    most = "" if limit is None else f", stopping at {format_cost(limit)}"
    return [read, f"Sent to {analyst}: {cost}{most}.{f' Model: {model}' if model else ''}"]


def of_run(run: dicts.RunInfo) -> list[str]:
    options = run["options"]
    model = options["model"] or options["command"]
    return brief(run["coverage"], run["analyst"], model, options["maxCost"], run["estimate"])


def of_plan(plan: dicts.Plan) -> list[str]:
    options, estimate = plan["options"], plan["size"]["estimate"] if plan["size"] else None
    model = options["model"] or options["command"]
    return brief(plan["coverage"], plan["analyst"]["name"], model, options["maxCost"], estimate)
