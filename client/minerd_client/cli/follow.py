"""Follows a run to its end and shows how it came out."""

from collections.abc import Iterator
from typing import Literal

import click

from minerd_client._connection import Connection
from minerd_client.cli import finding_text, next_steps, options
from minerd_client.cli.output import FAILED, complain, emit, tell, wants_json, warn
from minerd_client.cli.progress import showing_progress
from minerd_client.cli.questions import approve
from minerd_protocol import _dicts as dicts
from minerd_protocol._remedies import for_terminal
from minerd_protocol._wording import offer_text, run_text
from minerd_protocol._wording.formats import describe_usage, plural
from minerd_protocol.errors import MinerError, RunNotFound


def follow(
    connection: Connection, reference: str, until: Literal["prepared", "ended"] = "ended"
) -> dicts.RunInfo:
    with showing_progress(connection):
        return connection.call("run.watch", {"run": reference, "until": until})


def see_to_the_end(
    connection: Connection,
    run: dicts.RunInfo,
    given: options.OptionValues,
    *,
    planned: bool = False,
    offering: bool = True,
) -> None:
    """Sees a run that this command set going as far as the daemon takes it. Ctrl-C cancels it.

    With `planned`, the user has just confirmed its plan, which is not told again.
    With `offering`, a run of the rules ends with the command that has a model read the same cut.
    """
    if run["goal"] and run["analyst"] == "signals" and run["state"] != "completed" and not planned:
        warn(["the signals analyst follows fixed rules and will not interpret your goal."])
    try:
        calls_a_model = run["analyst"] not in ("signals", "coordinator")
        if calls_a_model and (run["awaitsApproval"] or not given["detach"]):
            run = _approve_cost(connection, run["runId"], planned)
        if not given["detach"]:
            is_handed_over = run["analyst"] == "coordinator"
            run = follow(connection, run["runId"], "prepared" if is_handed_over else "ended")
    except (KeyboardInterrupt, click.Abort):
        run = connection.call("run.cancel", {"run": run["runId"]})
    show_run(connection, run, brief=True, offering=offering)
    exit_if_stopped(run)
    if run["analyst"] == "coordinator" and run["cut"] and run["state"] != "completed":
        if not run["options"]["delegates"]:
            warn([run_text.one_context_warning(run)])
        tell([f"Next: {next_steps.as_owner(run, 'task next')}"])


def _approve_cost(connection: Connection, run_id: str, planned: bool) -> dicts.RunInfo:
    run = follow(connection, run_id, "prepared")
    if run["estimate"] and run["state"] in ("analyzing", "synthesizing"):
        if planned and run["awaitsApproval"]:
            warn(["the run has come out larger than its plan, and nothing was sent yet."])
        if run["awaitsApproval"] or not planned:
            tell([*run_text.estimate(run), ""])
        if run["awaitsApproval"]:
            approve("Send the snippets to this analyst?", default=True)
            return connection.call("run.approve", {"run": run_id})
    return run


def show_run(
    connection: Connection, run: dicts.RunInfo, *, brief: bool = False, offering: bool = True
) -> None:
    """`brief` leaves out what the user has just been shown."""
    page, ending = None, []
    if run["state"] == "completed" and not wants_json():
        folder = finding_text.folder(run)
        page = connection.call(
            "run.findings",
            {"run": folder, "recurring": True, "limit": run_text.TOP_FINDINGS, "quotes": 1},
        )
        ending = list(finding_text.rules_to_paste(page, connection.environment.get("HOME", "")))
        if run["analyst"] == "signals" and offering:
            # A run that this command did not make may lie where its id is not looked for.
            ending += _offer_a_model(connection, folder, run["runId"] if brief else folder)
    emit(run, lambda: [*_describe(run, page, brief), *ending])


def _offer_a_model(connection: Connection, folder: str, reference: str) -> list[str]:
    try:
        offer = connection.call("run.offer", {"run": folder})
    except MinerError:  # The findings stand even if the cut is gone, or the daemon is older.
        return []
    text = finding_text.wrapped(offer_text.offer(offer), 0)
    return ["", *text, f"  {next_steps.reuse(reference, offer)}"]


def _describe(run: dicts.RunInfo, page: dicts.FindingPage | None, brief: bool) -> Iterator[str]:
    if page is None or not brief:
        # What stopped a run that was being followed is said on stderr.
        yield from run_text.run_facts({**run, "failure": None} if brief else run)
    if page is None:
        return
    yield ""
    yield from finding_text.top_findings(run, page)
    if brief and run["usage"]:
        yield f"Used: {describe_usage(run['usage'])}."
    if brief and run["cut"] and run["cut"]["secrets"]:
        yield f"Redacted: {plural(run['cut']['secrets'], 'secret')}."


def exit_if_stopped(run: dicts.RunInfo) -> None:
    if run["state"] in ("blocked", "interrupted", "cancelling", "cancelled"):
        message = hint = ""
        if failure := run["failure"]:
            message = failure["message"]
            # A daemon of the first release sends no remedy.
            parts = failure.get("remedy", [])
            hint = for_terminal(parts, run["runId"], next_steps.owner(run)) or failure["hint"]
        complain(f"Run {run['runId']} is {run['state']}. {message}".strip(), hint)
        if not (failure and failure["kind"] == RunNotFound.kind):
            tell([f"To go on: {next_steps.resume(run)}"])
        click.get_current_context().exit(FAILED)
