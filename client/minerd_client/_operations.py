"""The protocol's methods as methods of both clients: `run.select` is `client.run_select`.

Each takes the fields of its params model as keywords, and returns its result model.
"""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Generic, Self, overload

from pydantic import ValidationError

from minerd_protocol import methods
from minerd_protocol.errors import InvalidParams
from minerd_protocol.methods import Method, P, R

if TYPE_CHECKING:
    from minerd_client.async_client import AsyncClient
    from minerd_client.client import Client


class Operation(Generic[P, R]):
    def __init__(self, method: Method[P, R]) -> None:
        self.method = method
        self.__doc__ = method.summary

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[P, Awaitable[R]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        def call(*args: P.args, **keywords: P.kwargs) -> Any:
            try:
                params = self.method.make_params(*args, **keywords)
            except ValidationError as error:
                raise InvalidParams(str(error)) from None
            return client.invoke(self.method, params)

        call.__doc__ = self.__doc__
        return self if client is None else call


class Operations:
    rpc_discover = Operation(methods.RPC_DISCOVER)
    daemon_status = Operation(methods.DAEMON_STATUS)
    daemon_stop = Operation(methods.DAEMON_STOP)
    agent_tools = Operation(methods.AGENT_TOOLS)
    agent_call = Operation(methods.AGENT_CALL)
    source_list = Operation(methods.SOURCE_LIST)
    source_add = Operation(methods.SOURCE_ADD)
    source_remove = Operation(methods.SOURCE_REMOVE)
    project_list = Operation(methods.PROJECT_LIST)
    run_preview = Operation(methods.RUN_PREVIEW)
    run_analysts = Operation(methods.RUN_ANALYSTS)
    run_open = Operation(methods.RUN_OPEN)
    run_select = Operation(methods.RUN_SELECT)
    run_confirm = Operation(methods.RUN_CONFIRM)
    run_prepare = Operation(methods.RUN_PREPARE)
    run_approve = Operation(methods.RUN_APPROVE)
    run_watch = Operation(methods.RUN_WATCH)
    run_cancel = Operation(methods.RUN_CANCEL)
    run_list = Operation(methods.RUN_LIST)
    run_show = Operation(methods.RUN_SHOW)
    run_findings = Operation(methods.RUN_FINDINGS)
    run_verify = Operation(methods.RUN_VERIFY)
    run_resume = Operation(methods.RUN_RESUME)
    run_reuse = Operation(methods.RUN_REUSE)
    run_delete = Operation(methods.RUN_DELETE)
    run_repair = Operation(methods.RUN_REPAIR)
    run_tasks = Operation(methods.RUN_TASKS)
    run_text = Operation(methods.RUN_TEXT)
    run_finish = Operation(methods.RUN_FINISH)
    task_next = Operation(methods.TASK_NEXT)
    task_read = Operation(methods.TASK_READ)
    task_report = Operation(methods.TASK_REPORT)
    task_fail = Operation(methods.TASK_FAIL)
    run_report = Operation(methods.RUN_REPORT)
    run_context = Operation(methods.RUN_CONTEXT)
    run_mark = Operation(methods.RUN_MARK)
    run_again = Operation(methods.RUN_AGAIN)
    run_compare = Operation(methods.RUN_COMPARE)
    share_load = Operation(methods.SHARE_LOAD)
    share_read = Operation(methods.SHARE_READ)
    share_summarize = Operation(methods.SHARE_SUMMARIZE)
    share_import = Operation(methods.SHARE_IMPORT)
    research_ask = Operation(methods.RESEARCH_ASK)
    research_cancel = Operation(methods.RESEARCH_CANCEL)
    stats_query = Operation(methods.STATS_QUERY)
    stats_privacy = Operation(methods.STATS_PRIVACY)
    stats_clear = Operation(methods.STATS_CLEAR)
    stats_rebuild = Operation(methods.STATS_REBUILD)
    stats_ingest = Operation(methods.STATS_INGEST)
