"""One question, from its first child to the removal of its scratch folder."""

import math
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.llm.pi import usage_of_answers
from minerd.research.child import Researcher
from minerd.research.scratch import Scratch
from minerd.research.transcript import Transcript, one_line
from minerd_protocol.errors import MinerError, ResearchCancelled, ResearchFailed, ResearchTimedOut
from minerd_protocol.research import Activity, Answer, AskParams, ResearchInfo
from minerd_protocol.run import Usage


class Research:
    outcome: Answer | MinerError  # Known once it has ended.

    def __init__(
        self, id: str, caller: Caller, params: AskParams, notify: Callable[[Activity], None]
    ) -> None:
        self.params = params
        self.info = ResearchInfo(
            research_id=id,
            query=one_line(params.query),
            cwd=str(caller.cwd),
            agent_id=caller.agent_id,
            started_at=datetime.now(UTC),
            tool_calls=0,
            activity="",
        )
        self.ended = anyio.Event()
        self._caller = caller
        self._notify = notify
        self._began = anyio.current_time()
        self._scope = anyio.CancelScope(deadline=self._began + (params.timeout_seconds or math.inf))
        self._cancellation: ResearchCancelled | None = None

    def cancel(self, why: ResearchCancelled) -> None:
        self._cancellation = self._cancellation or why
        self._scope.cancel()

    async def carry_out(
        self, root: Path, settings: SettingsFile, turns: anyio.CapacityLimiter
    ) -> Answer:
        """However it ends, its processes and its scratch folder are gone by then."""
        self._note("starting", False)
        with self._scope:
            researcher = await run_sync(Researcher.find, self._caller, self.params.model, settings)
            scratch = await run_sync(Scratch.make, root, self.info.research_id)
            try:
                if not turns.available_tokens:
                    self._note("waiting for other research to end", False)
                async with turns:
                    return await self._answer(researcher, scratch)
            finally:
                with anyio.CancelScope(shield=True):
                    await run_sync(scratch.clear_away)
        raise self._cancellation or ResearchTimedOut(
            f"The research had no answer after {self.params.timeout_seconds:g} seconds.",
            "Allow it more time, or ask a narrower question.",
        )

    async def _answer(self, researcher: Researcher, scratch: Scratch) -> Answer:
        query = self.params.query.strip()
        transcripts = [await researcher.ask(query, scratch, self._note, retry=False)]
        if not transcripts[0].text.strip():
            self._note("the answer was empty; asking once more", False)
            transcripts.append(await researcher.ask(query, scratch, self._note, retry=True))
        final = transcripts[-1]
        if not final.text.strip():
            hint = "Reword the question, or use another model."
            raise ResearchFailed("The model's answer was empty, twice.", hint)
        return Answer(
            research_id=self.info.research_id,
            answer=final.text,
            model=str(final.model),
            attempts=len(transcripts),
            tool_calls=self.info.tool_calls,
            seconds=round(anyio.current_time() - self._began, 3),
            usage=_usage(transcripts),
            warnings=list(_warnings(final, researcher.expected_model)),
        )

    def _note(self, activity: str, is_tool_call: bool) -> None:
        self.info.activity = activity
        self.info.tool_calls += is_tool_call
        self._notify(
            Activity(
                phase="research",
                done=self.info.tool_calls,
                total=0,
                research_id=self.info.research_id,
                request_key=self.params.request_key,
                activity=activity,
            )
        )


def _usage(transcripts: list[Transcript]) -> Usage:
    answers = [answer for each in transcripts for answer in each.answers]
    return usage_of_answers(answers, calls=len(answers))


def _warnings(final: Transcript, expected: str | None) -> Iterator[str]:
    model = f"{final.last.get('provider')}/{final.last.get('model')}"
    # Pi quietly returns a default whose provider it does not have.
    if expected not in (None, model):
        yield (
            f"{model} answered, not Pi's default, {expected}. If an extension supplies that "
            "provider, add its path to pi_extensions in config.toml."
        )
    if final.compacted_after is not None and final.compacted_after < len(final.answers):
        yield "The child's context filled up, so it went on from a summary of what it had read."
