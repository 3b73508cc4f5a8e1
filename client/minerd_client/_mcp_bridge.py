"""The agent tools over MCP, on stdio. Each bridge is one agent, and the daemon runs the tools."""

import itertools
import json
import math
import os
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Any, cast

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from minerd_client._mcp_opening import PROMPT, STATELESS_REVISION, listed_tools
from minerd_client._messages import Json
from minerd_client.async_client import AsyncClient
from minerd_protocol import VERSION
from minerd_protocol.base import Progress
from minerd_protocol.daemon import AttachParams
from minerd_protocol.errors import MinerError
from minerd_protocol.research import Activity
from minerd_protocol.tools import Question, ToolResult

McpRequestContext = ServerRequestContext[Any, Any]
McpResult = types.CallToolResult | types.InputRequiredResult

# From this revision on, a server asks by returning the question, not by a request of its own.
_ASKS_BY_RESULT = STATELESS_REVISION
_NARROW_WINDOW = 70
_HEARTBEAT_SECONDS = 10


class McpBridge:
    def __init__(self, agent: AttachParams, stack: AsyncExitStack) -> None:
        self._agent = agent
        self._client = AsyncClient(agent=agent, on_progress=self._note)
        self._activity: dict[str | None, MemoryObjectSendStream[str]] = {}  # Its keys are call ids.
        self._stack = stack
        self._connecting = anyio.Lock()
        self._connected = False

    async def _daemon(self) -> AsyncClient:
        """A host that never uses a tool starts no daemon."""
        async with self._connecting:
            if not self._connected:
                await self._stack.enter_async_context(self._client)
                self._connected = True
        return self._client

    async def _call(self, tool: str, **params: Any) -> ToolResult:
        if tool != "miner_share":
            return await (await self._daemon()).agent_call(tool=tool, **params)
        # A download or a summary ends with its connection, so each call gets one of its own.
        async with AsyncClient(agent=self._agent) as client:
            return await client.agent_call(tool=tool, **params)

    def _note(self, progress: Progress) -> None:
        if isinstance(progress, Activity) and progress.request_key in self._activity:
            self._activity[progress.request_key].send_nowait(progress.activity)

    async def call_tool(
        self, context: McpRequestContext, params: types.CallToolRequestParams
    ) -> McpResult:
        fresh = json.dumps([secrets.token_hex(8), {}, None])
        call_id, answers, asked = json.loads(params.request_state or fresh)
        if asked and (response := (params.input_responses or {}).get(asked["id"])):
            answers[asked["id"]] = _answer(Question.model_validate(asked), response)
        self._activity[call_id], activity = anyio.create_memory_object_stream[str](math.inf)
        try:
            async with anyio.create_task_group() as relaying:
                relaying.start_soon(_relay, activity, context)
                result = await self._converse(context, params, call_id, answers)
                relaying.cancel_scope.cancel()
        except ExceptionGroup as group:  # The SDK knows its own errors only by their class.
            raise group.exceptions[0] from None
        finally:
            self._activity.pop(call_id).close()
            activity.close()
        return result

    async def _converse(
        self,
        context: McpRequestContext,
        params: types.CallToolRequestParams,
        call_id: str,
        answers: Json,
    ) -> McpResult:
        capabilities, host = context.session.client_capabilities, _host(context)
        while True:
            try:
                result = await self._call(
                    params.name,
                    arguments=params.arguments or {},
                    call_id=call_id,
                    dialogs=bool(capabilities and capabilities.elicitation),
                    answers=answers,
                    host=host,
                    **_asking_session(params),
                )
            except MinerError as error:
                return _text(f"{error.message}\n{error.hint}", is_error=True)
            if result.question is None:
                step = f"\n\nNext: {result.next_step}" if result.next_step else ""
                return _text(result.text + step, is_error=result.is_error)
            form = _form(result.question, host)
            if context.protocol_version >= _ASKS_BY_RESULT:
                return types.InputRequiredResult(
                    input_requests={result.question.id: types.ElicitRequest(params=form)},
                    request_state=json.dumps([call_id, answers, result.question.model_dump()]),
                )
            response = await context.session.elicit_form(
                form.message, form.requested_schema, context.request_id
            )
            answers[result.question.id] = _answer(result.question, response)


async def _relay(activity: MemoryObjectReceiveStream[str], context: McpRequestContext) -> None:
    """Repeats the last line in a silence, since hosts may renew their timeout at each one."""
    line = await activity.receive()
    for count in itertools.count(1):
        await context.session.report_progress(count, message=line)
        with anyio.move_on_after(_HEARTBEAT_SECONDS):
            line = await activity.receive()


def _text(text: str, *, is_error: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


def _asking_session(params: types.CallToolRequestParams) -> Json:
    """Codex names it with each call. Claude Code names it in the bridge's environment."""
    thread = (params.meta or {}).get("threadId")
    return {"session_id": thread} if thread and isinstance(thread, str) else {}


def _host(context: McpRequestContext) -> str:
    client = context.session.client_params
    return client.client_info.name.removesuffix("-mcp-client")[:100] if client else "mcp"


def _form(question: Question, host: str) -> types.ElicitRequestFormParams:
    """Each has a required field, since Codex with full access accepts any other unseen."""
    name, field = "answer", dict[str, object](type="string")
    if question.kind == "confirm":
        name, field = "agree", {"type": "boolean", "title": "Yes, I agree"}
    elif question.options:
        field["enum"] = question.options
    lines = f"{question.title}\n{question.message}".strip().split("\n")
    if question.brief:
        lines[:1] = f"{question.brief[0]} {lines[0]}", question.brief[1], ""
    if host == "claude-code":
        # It shows two lines of a long message, cut to the window, but all of a field's description.
        cut_off = [line for line in lines[:2] if len(line) > _NARROW_WINDOW]
        if rest := "\n".join(cut_off + lines[2:]).strip("\n"):
            field["description"] = rest
    return types.ElicitRequestFormParams(
        message="\n".join(lines),
        requested_schema={"type": "object", "properties": {name: field}, "required": [name]},
    )


def _answer(question: Question, response: object) -> str | bool | None:
    if not isinstance(response, types.ElicitResult) or response.action != "accept":
        return None
    content = response.content or {}
    if question.kind == "confirm":
        # A host that was written for the form without a field accepts it with no content.
        return content.get("agree", not question.lasting) is True
    return str(content["answer"]) if "answer" in content else None


async def _list_tools(context: McpRequestContext, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[*map(types.Tool.model_validate, listed_tools())])


async def _list_prompts(context: McpRequestContext, params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[types.Prompt.model_validate(PROMPT)])


async def _get_prompt(context: McpRequestContext, params: object) -> types.GetPromptResult:
    request = types.TextContent(text="Start miner: call miner_start, and follow what it says.")
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=request)])


async def _lines(first: bytes) -> AsyncIterator[str]:
    yield first.decode(errors="replace")
    async for line in anyio.wrap_file(sys.stdin.buffer):
        yield line.decode(errors="replace")


async def serve(first_line: bytes) -> None:
    stdin = cast(anyio.AsyncFile[str], _lines(first_line))  # The SDK only iterates over it.
    agent = AttachParams(agent_id=f"mcp-{secrets.token_hex(4)}", pid=os.getpid())
    async with AsyncExitStack() as stack, stdio_server(stdin) as (incoming, outgoing):
        server: Server[Any] = Server(
            "minerd",
            version=VERSION,
            on_list_tools=_list_tools,
            on_call_tool=McpBridge(agent, stack).call_tool,
            on_list_prompts=_list_prompts,
            on_get_prompt=_get_prompt,
        )
        await server.run(incoming, outgoing, server.create_initialization_options())
