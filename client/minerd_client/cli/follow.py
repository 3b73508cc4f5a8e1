"""Follows a run to its end and shows how it came out."""

import shlex
from collections.abc import Iterator

import click

from minerd_client._messages import Json
from minerd_client._wire import Connection
from minerd_client.cli import views
from minerd_client.cli.output import FAILED, complain, emit, tell, wants_json, warn
from minerd_client.cli.progress import showing_progress
from minerd_client.cli.questions import approve
from minerd_protocol._wording import describe
from minerd_protocol._wording.display import describe_usage, plural

_TOP_FINDINGS = 7


def follow(connection: Connection, reference: str, until: str = "ended") -> Json:
    with showing_progress(connection):
        return connection.call("run.watch", {"run": reference, "until": until})


def carry_through(connection: Connection, run: Json, given: Json) -> None:
    """Sees a run that this command set going as far as the daemon takes it. Ctrl-C cancels it."""
    if run["goal"] and run["analyst"] == "signals" and run["state"] != "completed":
        warn(["the signals analyst follows fixed rules and will not interpret your goal."])
    try:
        if run["analyst"] in ("pi", "command") and (run["awaitsApproval"] or not given["detach"]):
            run = _approve_cost(connection, run["runId"])
        if not given["detach"]:
            until = "prepared" if run["analyst"] == "coordinator" else "ended"
            run = follow(connection, run["runId"], until)
    except (KeyboardInterrupt, click.Abort):
        run = connection.call("run.cancel", {"run": run["runId"]})
    show_run(connection, run, brief=True)
    exit_unless_well(run)
    if run["analyst"] == "coordinator" and run["cut"] and run["state"] != "completed":
        if not run["options"]["delegates"]:
            warn([describe.one_context_warning(run)])
        tell([f"Next: miner task next {run['runId']}"])


def _approve_cost(connection: Connection, run_id: str) -> Json:
    run = follow(connection, run_id, "prepared")
    if run["estimate"] and run["state"] in ("analyzing", "synthesizing"):
        tell([*describe.estimate(run), ""])
        if run["awaitsApproval"]:
            approve("Send the snippets to this analyst?", default=True)
            return connection.call("run.approve", {"run": run_id})
    return run


def show_run(connection: Connection, run: Json, *, brief: bool = False) -> None:
    """`brief` leaves out what the user has just been shown."""
    page = None
    if run["state"] == "completed" and not wants_json():
        wanted = {"run": run["path"], "recurring": True, "limit": _TOP_FINDINGS, "quotes": 1}
        page = connection.call("run.findings", wanted)
    emit(run, lambda: _describe(run, page, brief))


def _describe(run: Json, page: Json | None, brief: bool) -> Iterator[str]:
    if page is None or not brief:
        # What stopped a run that was being followed is said on stderr.
        yield from describe.run_facts({**run, "failure": None} if brief else run)
    if page is None:
        return
    yield ""
    yield from views.top_findings(run, page)
    if brief and run["usage"]:
        yield f"Used: {describe_usage(run['usage'])}."
    if brief and run["cut"]["secrets"]:
        yield f"Redacted: {plural(run['cut']['secrets'], 'secret')}."
    if run["goal"] and run["analyst"] == "signals":
        yield "To have a model answer your goal from the same cut:"
        yield f"  miner reuse {run['runId']} {shlex.quote(run['goal'])} --analyst pi"


def exit_unless_well(run: Json) -> None:
    if run["state"] in ("blocked", "interrupted", "cancelling", "cancelled"):
        failure = run["failure"] or {"message": "", "hint": ""}
        hint = failure["hint"].replace(" RUN", f" {run['runId']}")
        complain(f"Run {run['runId']} is {run['state']}. {failure['message']}".strip(), hint)
        tell([f"To go on: {views.resume_command(run)}"])
        click.get_current_context().exit(FAILED)
