"""The daemon's research children. They belong to a request, so they take no agent's slot."""

import secrets
from collections import deque
from collections.abc import Callable
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.concurrency import cancel_on_disconnect
from minerd.base.exceptions import as_error
from minerd.base.logs import log
from minerd.base.settings import SettingsFile
from minerd.processes.children import MARKER_VARIABLE
from minerd.research.research import Research
from minerd.research.scratch import MARKER_PREFIX, Scratch
from minerd_protocol._places import Places
from minerd_protocol.errors import InvalidParams, MinerError, ResearchCancelled, ResearchFailed
from minerd_protocol.research import Activity, Answer, AskParams, Cancelled, CancelResearchParams

_ID_LENGTH = 12
# Each Pi takes over 100 MB, and a model can ask any number of questions in one message.
MOST_CHILDREN = 8
_CANCELLATIONS_REMEMBERED = 1000


class Researchers:
    def __init__(self, places: Places, settings: SettingsFile) -> None:
        self.at_work: dict[str, Research] = {}
        self._root = Path(places.state, "research")
        self._settings = settings
        # A client repeats a request whose reply it lost. That must not start these again.
        self._crashed: set[str] = set()
        self._cancelled: deque[str] = deque(maxlen=_CANCELLATIONS_REMEMBERED)
        self._turns = anyio.CapacityLimiter(MOST_CHILDREN)
        self._closing = False

    async def ask(
        self,
        caller: Caller,
        params: AskParams,
        caller_gone: anyio.Event,
        notify: Callable[[Activity], None],
    ) -> Answer:
        id = _id(caller, params.request_key or secrets.token_hex(16))
        self._admit(id, caller, params)
        if research := self.at_work.get(id):
            if research.params != params:
                raise InvalidParams("Another research has that requestKey.", "Use a new one.")
            await research.ended.wait()
        else:
            research = self.at_work[id] = Research(id, caller, params, notify)
            try:
                await self._supervise(research, caller_gone)
            finally:
                del self.at_work[id]
                research.ended.set()
        if isinstance(research.outcome, MinerError):
            raise research.outcome
        return research.outcome

    def _admit(self, id: str, caller: Caller, params: AskParams) -> None:
        if not params.query.strip():
            raise InvalidParams("The query is empty.", "Say what you want to know.")
        if caller.environment.get(MARKER_VARIABLE, "").startswith(MARKER_PREFIX):
            message = "A research child cannot start another."
            raise ResearchFailed(message, "Do the research yourself, with read and bash.")
        if id in self._crashed:
            message = "The daemon died during the research, and its child has been ended."
            raise ResearchCancelled(message, "Ask again. `miner daemon logs` may say why.")
        if id in self._cancelled:
            raise _cancelled()
        if self._closing:
            raise _stopped()
        self._settings.check()

    async def _supervise(self, research: Research, caller_gone: anyio.Event) -> None:
        def end_with_caller() -> None:
            research.cancel(ResearchCancelled("The caller disconnected.", "Ask again."))

        info = research.info
        log.info("research.started", research_id=info.research_id)
        async with cancel_on_disconnect(caller_gone, end_with_caller):
            try:
                research.outcome = await research.carry_out(self._root, self._settings, self._turns)
            except Exception as exception:
                research.outcome = as_error(exception)
        how = research.outcome.kind if isinstance(research.outcome, MinerError) else "answered"
        log.info(
            "research.ended", research_id=info.research_id, outcome=how, tool_calls=info.tool_calls
        )

    async def cancel(self, caller: Caller, params: CancelResearchParams) -> Cancelled:
        id = params.research_id or _id(caller, params.request_key or "")
        research = self.at_work.get(id)
        if research or params.request_key:  # A cancellation can overtake its request.
            self._cancelled.append(id)
        if research:
            research.cancel(_cancelled())
            await research.ended.wait()
        return Cancelled(research_id=id, cancelled=research is not None)

    async def recover(self) -> None:
        """Before the first request, when every scratch folder is a dead daemon's."""
        async with anyio.create_task_group() as group:
            for scratch in await run_sync(Scratch.left_in, self._root):
                self._crashed.add(scratch.research_id)
                log.info("research.recovered", research_id=scratch.research_id)
                group.start_soon(run_sync, scratch.clear_away)

    async def shut_down(self) -> None:
        self._closing = True
        stopping = list(self.at_work.values())
        for research in stopping:
            research.cancel(_stopped())
        for research in stopping:
            await research.ended.wait()


def _id(caller: Caller, request_key: str) -> str:
    """Made from the key, so that the next daemon knows a repeat by a scratch folder's name."""
    return disk.digest(repr((caller.agent_id, request_key)).encode())[:_ID_LENGTH]


def _cancelled() -> ResearchCancelled:
    return ResearchCancelled("The research was cancelled.")


def _stopped() -> ResearchCancelled:
    return ResearchCancelled("The daemon was stopped during the research.", "Ask again.")
