"""The agent tools: short conversations made of the daemon's own methods, alike in every host."""

from collections.abc import Awaitable, Callable
from typing import Any

from minerd.api.tools import (
    browsing,
    choosing,
    entry,
    followup,
    managing,
    research,
    share,
    tasks,
    waiting,
)
from minerd.api.tools.context import Context
from minerd_protocol.tools import ToolResult

RUNNERS: dict[str, Callable[[Context, Any], Awaitable[ToolResult]]] = {
    "miner_start": entry.start,
    "miner_status": browsing.status,
    "miner_share": share.load,
    "context_get": research.context_get,
    "miner_select": entry.select,
    "miner_confirm": entry.confirm,
    "miner_wait": waiting.wait,
    "miner_next_task": tasks.next_task,
    "miner_read_task": tasks.read,
    "miner_report_output": tasks.report,
    "miner_fail_task": tasks.fail,
    "miner_finish": tasks.finish,
    "miner_abort": managing.abort,
    "miner_browse_workdir": browsing.browse,
    "miner_inspect_run": browsing.inspect,
    "miner_resume_run": managing.resume,
    "miner_reuse_cut": managing.reuse,
    "miner_mark_finding": followup.mark,
    "miner_run_again": followup.again,
    "miner_compare_run": followup.compare,
    "miner_delete_run": managing.delete,
    "miner_repair_folder": choosing.repair,
}
