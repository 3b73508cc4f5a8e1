"""`agent.tools` and `agent.call`."""

from anyio.to_thread import run_sync

from minerd.api.routes import handles, validated
from minerd.api.tools import RUNNERS
from minerd.api.tools.context import Ask, Context, Declined
from minerd.api.tools.wording import for_tools
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol._wording.formats import printable
from minerd_protocol.base import NoParams
from minerd_protocol.errors import (
    AgentBusy,
    ConfirmationNeeded,
    HandshakeRequired,
    InvalidParams,
    MinerError,
    OutputRefused,
)
from minerd_protocol.tools import TOOLS, CallParams, ToolList, ToolResult, tool_list


@handles(methods.AGENT_TOOLS)
async def list_tools(services: Services, call: Call, params: NoParams) -> ToolList:
    return await run_sync(tool_list)


@handles(methods.AGENT_CALL)
async def call_tool(services: Services, call: Call, params: CallParams) -> ToolResult:
    if call.caller.agent_id is None:
        raise HandshakeRequired("Only an agent calls tools.", "Call agent.attach first.")
    if params.tool not in TOOLS:
        raise InvalidParams(f"There is no tool {params.tool}.", "agent.tools lists them.")
    context = Context(services, call, params)
    try:
        arguments = validated(TOOLS[params.tool].params, params.arguments)
        result = await RUNNERS[params.tool](context, arguments)
    except Ask as ask:
        result = ToolResult(question=ask.question)
    except Declined as declined:
        text = f"Declined, so minerd went no further. {declined}"
        if run := context.unresolved:
            text += f"Run {run.run_id} is still in the state {run.state}."
        result = ToolResult(text=text.strip(), next_step="Ask the user what they want instead.")
    except AgentBusy as busy:
        result = ToolResult(
            text=f"This session already has run {busy.details['runId']}. Finish or cancel it.",
            next_step="Go on with it (miner_status), or if the user wishes, end it (miner_abort).",
            is_error=True,
        )
    except MinerError as error:
        quotes_input = isinstance(error, OutputRefused | ConfirmationNeeded)
        message = error.message if quotes_input else for_tools(error.message)
        result = ToolResult(text=f"{message}\n{for_tools(error.hint)}".strip(), is_error=True)
    result.text, result.next_step = printable(result.text), printable(result.next_step)
    if active := context.active:
        result.run_id, result.path = active.run_id, active.path
    return result
