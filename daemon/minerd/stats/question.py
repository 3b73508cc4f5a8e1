"""Makes out which view and which time a query asks for."""

from datetime import UTC, datetime, timedelta

from minerd.base.caller import Caller
from minerd.base.timeframe import resolve
from minerd_protocol._wording.stats_views import VIEWS
from minerd_protocol.errors import InvalidParams
from minerd_protocol.selection import Timeframe
from minerd_protocol.stats import Dimension, QueryParams, View

_DEFAULT_BREAKDOWN: list[Dimension] = ["project", "model"]


def view_of(params: QueryParams) -> tuple[View, list[Dimension]]:
    """With `by`, a view of spending becomes a breakdown, by its own dimension first."""
    view, own = params.view, VIEWS[params.view].by
    if not params.by:
        return view, _DEFAULT_BREAKDOWN if view == "breakdown" else []
    if not own and view not in ("overview", "breakdown"):
        hint = "Leave out --by, or the view. --project, --model and --harness narrow any view."
        raise InvalidParams(f"The view {view} cannot be broken down.", hint)
    return "breakdown", list(dict.fromkeys([*own, *params.by]))


def timeframe_of(params: QueryParams, caller: Caller) -> Timeframe:
    """It blocks."""
    now, span = datetime.now(UTC), params.range
    if params.since or params.until:
        if span:
            hint = "Give --range, or --since and --until."
            raise InvalidParams("A range was given along with a time.", hint)
        return resolve(params.since, params.until, caller.time_zone, now)
    # A week says little of weeks, of months, or of how models differ.
    is_long = {"week", "month"} & {*params.by, *VIEWS[params.view].by} or params.view == "scorecard"
    span = span or ("all" if is_long else "7d")
    whole = resolve(span, span, caller.time_zone, now)
    if whole.start and whole.end and whole.end - whole.start < timedelta(seconds=1):
        # It is a moment, such as `90d`. A wrong clock may have written the future.
        return resolve(span, "today", caller.time_zone, now)
    return whole
