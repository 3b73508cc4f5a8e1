"""Repairing a folder that is no longer a run, and letting the user pick a run or such a folder."""

from collections.abc import Callable

from anyio.to_thread import run_sync

from minerd.api.routes import handles
from minerd.api.tool_context import ToolContext, tool, tool_result
from minerd.api.watch import own_latest
from minerd.operations.repair import repair
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods, tools
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import run_text
from minerd_protocol.errors import RunDamaged
from minerd_protocol.manage import (
    Repair,
    RepairParams,
)
from minerd_protocol.run import (
    RunInfo,
)
from minerd_protocol.tools import ToolResult

_OFFERED = 30


@handles(methods.RUN_REPAIR)
async def repair_folder(services: Services, call: Call, params: RepairParams) -> Repair:
    return await run_sync(repair, call.caller, params)


def run_line(run: RunInfo) -> str:
    return f"{run.run_id}  {run_text.run_line(as_dict(run))}"


async def chosen_run(
    context: ToolContext, named: str | None, title: str, fits: Callable[[RunInfo], bool] = bool
) -> RunInfo | ToolResult:
    """A ToolResult if there is none, or if the user picked a broken folder and repaired it."""
    if named or not context.request.dialogs:
        return await context.do(methods.RUN_SHOW, run=named or await own_latest(context))
    listing = await context.do(methods.RUN_LIST)
    runs = {run.run_id: run for run in filter(None, [context.active, *listing.runs]) if fits(run)}
    broken = [each.path for each in listing.broken if each.kind == RunDamaged.kind]
    if not runs and not broken:
        return tool_result(["There is no run that this applies to."])
    options = {run_line(run): run.run_id for run in list(runs.values())[:_OFFERED]}
    options |= {f"{path}  (no usable run.json: repair)": path for path in broken}
    # A run's line changes as it works, so an answer is known by its first word.
    earlier = str(context.request.answers.get("run") or "").partition("  ")[0]
    picked = earlier or context.pick("run", title, options)
    if picked in broken:
        return await miner_repair_folder(context, tools.RepairFolder(folder=picked))
    return await context.do(methods.RUN_SHOW, run=picked)


@tool("miner_repair_folder", command="repair")
async def miner_repair_folder(context: ToolContext, params: tools.RepairFolder) -> ToolResult:
    offer = await context.do(methods.RUN_REPAIR, folder=params.folder)
    action, destination = params.action, params.destination or offer.destination
    if context.request.dialogs:
        title = f"{offer.problem} What should become of the folder?"
        action = context.pick(
            "repair", title, {"Move it aside (recommended)": "move", "Delete it": "delete"}
        )
    elif action is None:
        step = f"Ask the user: move it to {destination} (recommended), or delete it?"
        return tool_result([offer.problem], step)
    moving = action == "move"
    plan = [offer.folder, f"to {destination}"] if moving else [offer.folder]
    title = "Move this folder?" if moving else "Delete this folder for good?"
    context.approve(f"repair-{action}", title, plan, relayed=params.confirmed)
    done = await context.do(
        methods.RUN_REPAIR,
        folder=offer.folder,
        action=action,
        confirmed_folder=offer.folder,
        destination=destination if moving else None,
    )
    return tool_result(
        [f"Moved it to {done.destination}." if moving else f"Deleted {done.folder}."]
    )
