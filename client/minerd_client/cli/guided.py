"""A new run on a terminal: the goal, and one plan to confirm or to change."""

import sys
import termios
from dataclasses import dataclass, field

import click

from minerd_client._connection import Connection
from minerd_client.cli import options, questions
from minerd_client.cli.options import POSITIVE, OptionValues
from minerd_client.cli.output import FAILED, complain, tell, warn
from minerd_client.cli.progress import showing_progress
from minerd_client.cli.questions import ask
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import plan_text, project_text, run_text
from minerd_protocol._wording.formats import no_history
from minerd_protocol.errors import (
    AnalystUnavailable,
    InvalidParams,
    NoSessions,
    UnsupportedSessions,
)

_ANSWERS = {"y": "yes", "n": "no", "c": "change", "change something": "change"}


def agree_on_plan(
    connection: Connection, intake: dicts.Intake, flags: OptionValues
) -> dicts.ConfirmParams:
    """Returns once the user has confirmed a plan. Until then there is nothing on disk."""
    # There is no point in any question if there is nothing to mine.
    with showing_progress(connection):
        found = connection.call("project.list", {"workers": flags["workers"]})
    if not found["projects"]:
        raise NoSessions(*no_history(found["sources"]))
    wanted = flags.copy()
    wanted["goal"] = flags["goal"] or questions.ask_goal()
    wanted["workdir"] = flags["workdir"] or intake["suggestions"]["workdir"]
    if not flags["projects"] and not flags["all_projects"]:
        here = connection.call("run.preview", {"workers": flags["workers"]})
        if not here["sessions"] and not here["unsupported"]["sessions"]:
            tell(["This folder has no history, so the plan takes all projects."])
            wanted["all_projects"] = True
    offer = connection.call("run.analysts")
    return _Planning(connection, intake, offer, found["projects"], flags, wanted).agree()


def _choice(given: OptionValues) -> tuple[str | None, ...]:
    return given["analyst"], given["model"], given["command"]


@dataclass
class _Planning:
    connection: Connection
    intake: dicts.Intake
    offer: dicts.AnalystOffer
    projects: list[dicts.Project]
    flags: OptionValues  # These are never asked for.
    wanted: OptionValues  # The flags, and the answers so far.
    _selected: tuple[dicts.PreviewParams, str] | None = field(default=None, init=False)

    def agree(self) -> dicts.ConfirmParams:
        while True:
            plan = self._plan()
            answer = self._show_and_ask(plan)
            if answer == "yes":
                return {
                    "run": self.intake["runId"],
                    "coverageId": self._coverage_id(),
                    "planId": plan["planId"],
                }
            if answer == "no":
                tell(["Nothing was sent, and no run was made."])
                click.get_current_context().exit(FAILED)
            if answer == "change":
                self._change(plan)
            else:
                self._use(next(a["name"] for a in plan["alternatives"] if a["name"] == answer))

    def _coverage_id(self) -> str:
        """Selects only if the selection has changed, which spares the daemon another trial cut."""
        while True:
            params = options.selection_params(self.wanted)
            if self._selected and self._selected[0] == params:
                return self._selected[1]
            with showing_progress(self.connection):
                selected = self.connection.call(
                    "run.select", {"run": self.intake["runId"], **params}
                )
            if not self._got_past(selected):
                self._selected = params, selected["coverageId"]

    def _got_past(self, selected: dicts.Selected) -> bool:
        """Whether an answer may have lifted a refusal. Otherwise the plan raises that."""
        if (refusal := selected["refusal"]) is None:
            return False
        coverage = selected["coverage"]
        if coverage["unsupported"]["sessions"] or coverage["mayBelong"]:
            tell(["", *run_text.coverage(coverage), ""])
        if refusal["kind"] == UnsupportedSessions.kind:
            tell([refusal["message"]])
            self.wanted["skip_unsupported"] = click.confirm("Go on without them?", err=True)
            return self.wanted["skip_unsupported"]
        if self._selected is None:  # The flags match nothing.
            return False
        tell([refusal["message"]])
        self._ask_history(coverage)
        return True

    def _plan(self) -> dicts.Plan:
        while True:
            questions.ask_command(self.offer, self.wanted)
            request = options.run_params(self.intake["runId"], self._coverage_id(), self.wanted)
            try:
                with showing_progress(self.connection):
                    plan = self.connection.call("run.plan", request)
            except (AnalystUnavailable, InvalidParams) as error:
                if _choice(self.wanted) == _choice(self.flags):
                    raise  # No answer led to it.
                complain(error.message, error.hint)
                self.wanted |= {"model": self.flags["model"], "command": self.flags["command"]}
                self._ask_analyst(None)
                continue
            if not plan["sizes"]:
                return plan
            self.wanted["detail"] = questions.choose_size(plan["sizes"], plan["options"]["detail"])

    def _show_and_ask(self, plan: dicts.Plan) -> str:
        """Returns yes, no, change, or the name of another analyst."""
        fitting = self._fitting(plan["alternatives"])
        shown = plan_text.plan(
            {**plan, "alternatives": fitting}, project_text.how_to_add(plan["coverage"])
        )
        tell(["", *shown, ""])
        warn(plan["warnings"])
        has_no_choice = not (plan["size"] or plan["alternatives"] or plan["warnings"])
        if has_no_choice and not self.flags["analyst"]:
            names = " or ".join(each["name"] for each in self.offer["missing"])
            tell([f"A model finds far more than the rules. To use one, install {names}.", ""])
        if plan["analyst"]["callsModel"]:
            # An Enter that was typed ahead must not send anything.
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        answers = ["yes", "no", "change", *(each["name"] for each in fitting)]
        ways = "yes, no, change something" + ", or another analyst" * bool(fitting)

        def understood(typed: str) -> str:
            answer = _ANSWERS.get(word := typed.strip().lower(), word)
            if answer not in answers:
                raise click.BadParameter(f"Type one of {', '.join(answers)}.")
            return answer

        return str(ask(f"Go ahead? ({ways})", "yes", value_proc=understood))

    def _fitting(self, analysts: list[dicts.AnalystInfo]) -> list[dicts.AnalystInfo]:
        """Those that the flags leave to choose from."""
        if self.flags["analyst"]:
            return []
        flags = self.flags
        given = {"model": flags["model"], "command": flags["command"], "maxCost": flags["max_cost"]}
        needed = {name for name, value in given.items() if value is not None}
        if flags["delegates"]:
            needed.add("delegates")
        return [each for each in analysts if needed <= set(each["options"])]

    def _use(self, analyst: dicts.Analyst) -> None:
        """A model or a command that was chosen for one analyst means nothing to another."""
        self.wanted["analyst"] = analyst
        if not any(a["callsModel"] for a in self.offer["installed"] if a["name"] == analyst):
            self.wanted["detail"] = self.flags["detail"]  # It was narrowed only to spare tokens.
        self.wanted |= {"model": self.flags["model"], "command": self.flags["command"]}

    def _change(self, plan: dicts.Plan) -> None:
        flags, wanted, now = self.flags, self.wanted, plan["options"]
        tell(["", "Enter keeps what is in brackets."])
        self._ask_analyst(plan)
        self._ask_history(plan["coverage"])
        same_analyst = wanted["analyst"] in (None, plan["analyst"]["name"])
        # Another analyst may bring another default, which the next plan shows.
        if not flags["detail"] and same_analyst:
            detail = questions.choose_detail(now["detail"])
            wanted["detail"] = wanted["detail"] if detail == now["detail"] else detail
        if not flags["workdir"]:
            wanted["workdir"] = ask("Folder for runs", wanted["workdir"])
        if not flags["name"]:
            wanted["name"] = questions.ask_name(
                wanted["name"] or self.intake["suggestions"]["name"]
            )
        if not flags["concurrency"]:
            at_once = ask("Analysis tasks at once", now["concurrency"], type=POSITIVE)
            if at_once != now["concurrency"]:
                wanted["concurrency"] = at_once
        if not flags["workers"]:
            workers = ask("Worker processes", now["workers"], type=POSITIVE)
            if workers != now["workers"]:
                wanted["workers"] = workers

    def _ask_analyst(self, plan: dicts.Plan | None) -> None:
        """With no plan, the last answer led to none."""
        wanted, current = self.wanted, plan and plan["analyst"]["name"]
        chosen = self.flags["analyst"] or current
        if fitting := self._fitting(self.offer["installed"]):
            offer: dicts.AnalystOffer = {**self.offer, "installed": fitting}
            chosen = questions.choose_analyst(offer, current or wanted["analyst"])
        if chosen and chosen != current:
            self._use(chosen)
        questions.ask_command(self.offer, wanted)
        if "model" in questions.takes(self.offer, chosen) and not self.flags["model"]:
            kept = (plan["options"]["model"] if plan and chosen == current else None) or "default"
            if (model := ask("Model", kept).strip()) != kept:
                wanted["analyst"], wanted["model"] = chosen, model

    def _ask_history(self, coverage: dicts.Coverage) -> None:
        flags, wanted = self.flags, self.wanted
        if not flags["projects"] and not flags["all_projects"]:
            questions.ask_project(self.connection, wanted, self.projects)
        else:
            wanted["projects"] = [*wanted["projects"], *questions.ask_doubted(coverage)]
        if not flags["since"] and not flags["until"]:
            questions.ask_timeframe(self.connection, wanted)
