"""The `run.*` methods that follow a completed run."""

from minerd.rpc.dispatch import Call
from minerd.rpc.routes import handles
from minerd.rpc.services import Services
from minerd_protocol import followup, methods, run
from minerd_protocol.errors import MethodNotFound


@handles(methods.RUN_REPORT)
async def run_report(services: Services, call: Call, params: run.RunParams) -> followup.ReportFile:
    raise MethodNotFound("run.report is not built yet.")


@handles(methods.RUN_CONTEXT)
async def run_context(
    services: Services, call: Call, params: followup.ContextParams
) -> followup.FindingContext:
    raise MethodNotFound("run.context is not built yet.")


@handles(methods.RUN_MARK)
async def run_mark(services: Services, call: Call, params: followup.MarkParams) -> followup.Marked:
    raise MethodNotFound("run.mark is not built yet.")


@handles(methods.RUN_AGAIN)
async def run_again(services: Services, call: Call, params: followup.AgainParams) -> run.RunInfo:
    raise MethodNotFound("run.again is not built yet.")


@handles(methods.RUN_COMPARE)
async def run_compare(
    services: Services, call: Call, params: followup.CompareParams
) -> followup.Comparison:
    raise MethodNotFound("run.compare is not built yet.")
