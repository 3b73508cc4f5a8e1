"""What a tool can do: call the daemon's methods, and ask the user.

A tool does not wait for an answer. It raises `Ask`, and runs again from its start once the host has
the answer, so all that it does before a question must be harmless to repeat.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from minerd.api import routes
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol._wording.formats import printable
from minerd_protocol.errors import ConfirmationNeeded, RunNotFound, WrongState
from minerd_protocol.methods import Method, P, R
from minerd_protocol.run import RunInfo
from minerd_protocol.tools import CallParams, Question, ToolResult

T = TypeVar("T")
ToolHandler = Callable[["ToolContext", Any], Awaitable[ToolResult]]
H = TypeVar("H", bound=ToolHandler)

TOOL_HANDLERS: dict[str, ToolHandler] = {}
TOOL_FOR_COMMAND: dict[str, str] = {}


def tool(name: str, *, command: str | None = None) -> Callable[[H], H]:
    """Registers a tool's handler. A remedy that names the `miner` command names this instead."""

    def register(handler: H) -> H:
        TOOL_HANDLERS[name] = handler
        if command:
            TOOL_FOR_COMMAND[command] = name
        return handler

    return register


class Ask(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class Declined(Exception):
    """The user said no, or dismissed the dialog. The message says what came of that."""


class DeclinedForGood(Declined):
    """No setting lets a model approve this instead."""


def tool_result(
    lines: Iterable[str], next_step: str = "", *, assistant: bool = False
) -> ToolResult:
    return ToolResult(text="\n".join(lines), next_step=next_step, needs_assistant=assistant)


@dataclass
class ToolContext:
    services: Services
    call: Call
    request: CallParams

    async def do(self, method: Method[P, R], *args: P.args, **params: P.kwargs) -> R:
        return await routes.handler_of(method)(
            self.services, self.call, method.make_params(*args, **params)
        )

    @property
    def active(self) -> RunInfo | None:
        run = self.services.registry.held_for(self.call.caller.agent_id)
        return run.info() if run else None

    @property
    def unresolved(self) -> RunInfo | None:
        """The run that takes up this agent's slot, even if it has stopped."""
        return next(
            (run.info() for run in self.services.registry.active if self.owns(run.info())), None
        )

    def owns(self, run: RunInfo) -> bool:
        return run.lease.agent is not None and run.lease.agent.id == self.call.caller.agent_id

    def active_id(self) -> str:
        if run := self.active:
            return run.run_id
        if run := self.unresolved:
            hint = "If the user wants to go on, call miner_resume_run with that id."
            raise WrongState(f"Your run {run.run_id} is {run.state}.", hint)
        hint = "miner_start begins one; reuse any answers that the user has already given."
        raise RunNotFound("You have no active run.", hint)

    def approve(
        self, id: str, title: str, lines: Iterable[str], *, relayed: bool, brief: Iterable[str] = ()
    ) -> None:
        """`relayed` is the model's word that the user agreed. It counts only with no dialogs."""
        message = "\n".join(lines)
        if self.request.dialogs:
            self._answer(
                Question(
                    id=id,
                    kind="confirm",
                    title=title,
                    message=message,
                    brief=[*map(printable, brief)],
                )
            )
        elif not relayed:
            hint = "Show this to the user. If they agree, call again with confirmed: true."
            raise ConfirmationNeeded(f"{message}\n\n{title}".strip(), hint)

    def approve_for_good(self, id: str, title: str, terms: str) -> None:
        """For a host with dialogs. Only a plain yes counts."""
        question = Question(id=id, kind="confirm", title=title, message=terms, lasting=True)
        if self._answer(question) is not True:
            raise Declined

    def typed(self, id: str, title: str) -> str:
        return str(self._answer(Question(id=id, kind="input", title=title))).strip()

    def pick(self, id: str, title: str, options: Mapping[str, T]) -> T:
        shown = {printable(label): value for label, value in options.items()}
        answer = self._answer(Question(id=id, kind="select", title=title, options=list(shown)))
        if answer not in shown:
            raise Declined
        return shown[str(answer)]

    def _answer(self, question: Question) -> str | bool:
        if question.id not in self.request.answers:
            question.title, question.message = map(printable, (question.title, question.message))
            raise Ask(question)
        if answer := self.request.answers[question.id]:
            return answer
        raise Declined
