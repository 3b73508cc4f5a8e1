"""`change.*`: making a rule or a skill of a finding, and taking it back."""

from minerd.api.routes import handles, handles_run
from minerd.api.tool_context import Declined, DeclinedForGood, ToolContext, tool, tool_result
from minerd.operations import change as operation
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.runs.run import Run
from minerd_protocol import change, methods
from minerd_protocol._dicts import as_dict
from minerd_protocol._remedies import from_parts
from minerd_protocol._wording import change_text
from minerd_protocol.base import NoParams
from minerd_protocol.errors import ChangeRefused
from minerd_protocol.tools import ToolResult


@handles_run(methods.CHANGE_PROPOSE)
async def propose(
    services: Services, run: Run, call: Call, params: change.ProposeParams
) -> change.ProposedChanges:
    changes = await operation.propose(services, run, call.caller, params, params.findings)
    return change.ProposedChanges(changes=changes)


@handles_run(methods.CHANGE_APPLY)
async def apply(
    services: Services, run: Run, call: Call, params: change.ApplyParams
) -> change.Change:
    return await operation.apply(services, run, call.caller, params)


@handles(methods.CHANGE_UNDO)
async def undo(services: Services, call: Call, params: change.UndoParams) -> change.Change:
    return await operation.undo(services, call.caller, params)


@handles(methods.CHANGE_LIST)
async def list_changes(services: Services, call: Call, params: NoParams) -> change.ChangeList:
    return change.ChangeList(changes=await operation.listed(services, call.caller))


@tool("miner_apply_finding")
async def miner_apply_finding(context: ToolContext, params: change.ApplyTool) -> ToolResult:
    """Unlike other tools it never takes the model's word for the user's: history can sway a
    model, and what is written here is obeyed in every later session."""
    wishes = params.model_dump(exclude={"finding"}, by_alias=False)
    offer = await context.do(methods.CHANGE_PROPOSE, findings=[params.finding], **wishes)
    (proposed,) = offer.changes
    if refusal := proposed.refusal:
        raise ChangeRefused(refusal.message, from_parts(refusal.remedy, refusal.hint))
    if not proposed.files:
        return tool_result(["There is nothing to write.", *proposed.notes])
    shown, home = as_dict(proposed), str(context.call.caller.home)
    lines = [*change_text.diff_lines(shown), "", *change_text.costs(shown, home), *proposed.notes]
    form = f" --as {params.form}" if params.form else ""
    by_hand = (
        "run this in a terminal of their own, and do not run it for them: "
        f"miner apply {proposed.run_id} {proposed.finding.number}{form}"
    )
    if not context.request.dialogs:
        return tool_result(
            ["Nothing was written, since this host cannot ask the user.", "", *lines],
            f"Tell the user to {by_hand}",
        )
    # It is a choice, since a host may accept a bare confirmation without showing it to anyone.
    title = "\n".join([f"{change_text.action(shown)}?", "", *lines])
    try:
        accepted = context.pick(
            f"apply-{proposed.change_id}", title, {"No": False, "Write it": True}
        )
    except Declined:
        raise DeclinedForGood(f"If the user saw no dialog, tell them to {by_hand}\n") from None
    if not accepted:
        raise DeclinedForGood
    made = await context.do(
        methods.CHANGE_APPLY, finding=proposed.finding_id, change_id=proposed.change_id, **wishes
    )
    return tool_result(
        [f"The user accepted. Written: {change_text.paths(as_dict(made), home)}.", *made.notes],
        f"Tell them that nothing is committed, and that `miner undo {made.change_id}` undoes it.",
    )
