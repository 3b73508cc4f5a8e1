"""Reads a loaded session as redacted passages, and counts what its human did. For workers."""

from dataclasses import replace
from datetime import UTC, datetime
from statistics import median_low

from minerd.catalog.pins import mask
from minerd.cut.pack import Packer
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.render import Renderer, scrubber
from minerd.cut.secrets.session import survey
from minerd.cut.text import shorten
from minerd.harnesses.entry import Entry
from minerd.share.loaded import CachedSession
from minerd_protocol._detail import Detail
from minerd_protocol.share import HumanCounts, Overview

_FIRST_PROMPT_CHARACTERS = 400
_NAME_CHARACTERS = 200
_MODELS_NAMED = 8


class Conversation:
    def __init__(self, stored: CachedSession, detail: Detail) -> None:
        with stored.open() as session:
            entries = list(session.entries(fingerprints=True))
            self._header, stretches = session.header, session.abandoned()
        abandoned = mask(stretches, len(entries))
        # An entry that was written twice counts once.
        distinct: dict[int, Entry] = {}
        for entry in entries:
            if entry.fingerprint:
                distinct.setdefault(entry.fingerprint, entry)
        self._entries = list(distinct.values())
        self._rewinds = sum(
            any(entry.kind in ("human", "assistant") for entry in entries[first : last + 1])
            for first, last in stretches
        )
        self.project = _name(self._header.project)
        reference = SessionRef("", self._header.session_id, self.project, self._header.harness)
        scrub, _ = survey(entries, lambda: entries)
        renderer = Renderer(reference, detail, scrub)
        for entry in self._entries:
            renderer.add(entry, bool(abandoned[entry.index]))
        self.passages = renderer.take(finished=True)

    def overview(self) -> Overview:
        # Only a worker gets here, and the daemon is the smaller without the rules.
        from minerd.analysts.signals.session import SessionPart

        entries = self._entries
        humans = [passage for passage in self.passages if passage.speaker == "human"]
        prompts = [passage.text for passage in humans if passage.kind == "message"]
        words = [len(prompt.split()) for prompt in prompts] or [0]
        counts = HumanCounts(
            prompts=len(prompts),
            re_prompts=len(prompts[1:]),
            likely_corrections=sum(map(bool, SessionPart(self.passages).corrections)),
            queued_prompts=sum(e.kind == "human" and e.queued and not e.in_dialog for e in entries),
            interruptions=sum(passage.kind == "interruption" for passage in humans),
            rewinds=self._rewinds,
            shell_commands=sum(passage.kind == "shell" for passage in humans),
            first_prompt_words=words[0],
            median_prompt_words=median_low(words),
            assistant_messages=sum(entry.kind == "assistant" for entry in entries),
            tool_calls=sum(len(entry.calls) for entry in entries),
            failed_tool_calls=sum(e.kind == "result" and e.outcome == "error" for e in entries),
        )
        times = [entry.time for entry in entries if entry.time]
        models = dict.fromkeys(entry.model for entry in entries if entry.model)
        return Overview(
            session_id=_name(self._header.session_id),
            project=self.project,
            started_at=_moment(min(times, default=self._header.time)),
            ended_at=_moment(max(times, default=self._header.time)),
            session_models=[_name(model) for model in list(models)[:_MODELS_NAMED]],
            first_prompt=shorten(prompts[0], _FIRST_PROMPT_CHARACTERS) if prompts else None,
            counts=counts,
        )

    def packed(self, passages: list[Passage], tokens: int) -> list[str]:
        """All of the passages, as snippets of at most that many tokens."""
        snippets: list[str] = []
        packer = Packer(tokens, lambda text, _passages, _tokens: snippets.append(text))
        packer.add_session(self.project, passages)
        packer.finish()
        return snippets


def _name(text: str) -> str:
    return shorten(" ".join(scrubber(True)(text).split()), _NAME_CHARACTERS)


def _moment(milliseconds: int) -> datetime | None:
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds else None


def overview_of(stored: CachedSession) -> Overview:
    return Conversation(stored, "standard").overview()


def dialogue_of(job: tuple[CachedSession, int]) -> tuple[Overview, list[str]]:
    """What was said, with no tool's output, in snippets of so many tokens."""
    stored, tokens = job
    conversation = Conversation(stored, "standard")
    spoken: list[Passage] = []
    last_call = None
    for passage in conversation.passages:
        if passage.kind == "call":
            last_call = passage
        # A provider's error tells why the human had to say "continue".
        elif passage.speaker == "human" or passage.kind in ("message", "provider-error"):
            # Without the call that it stopped, an interruption cannot be explained.
            if last_call and (passage.kind == "interruption" or passage.follows == "work"):
                spoken.append(replace(last_call, text=last_call.text.partition("\n")[0]))
            spoken.append(passage)
            last_call = None if passage.speaker == "human" else last_call
    return conversation.overview(), conversation.packed(spoken, tokens)
