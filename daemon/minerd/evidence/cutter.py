"""The cutting job: reads pinned sessions, checks their bytes, and writes their tasks to a stage."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minerd import disk
from minerd.catalog.pins import Pin, members, stretches
from minerd.catalog.walk import identity_of
from minerd.evidence import snippet
from minerd.evidence.pack import Packer
from minerd.evidence.passage import Passage, SessionRef
from minerd.evidence.redact import placeholders
from minerd.evidence.render import Detail, Renderer, scrubber
from minerd.sessions.file import NotASession, SessionFile, Unusable, open_session
from minerd_protocol.errors import SourceChanged

REASONS = ("copy", "outsideTimeframe", "belowDetail", "bookkeeping", "damaged")
SNIPPET, LEDGER, INSTRUCTIONS = "snippet.md", "ledger.json", "README.md"

_WEEK = 7 * 86_400_000
_FIRST_MONDAY = 4 * 86_400_000
# A larger session is cut on its own, so that one busy week still spreads over the workers.
_GROUP_BYTES = 4_000_000
_JOB_BYTES = 4_000_000


@dataclass(slots=True, frozen=True)
class CutOptions:
    window: range
    detail: Detail
    redact: bool
    snippet_tokens: int
    max_line_bytes: int
    instructions: str


@dataclass(slots=True)
class CutJob:
    number: int
    groups: list[list[Pin]]  # Sessions share tasks only within a group.
    options: CutOptions
    stage: Path

    @property
    def size(self) -> int:
        return sum(pin.length for group in self.groups for pin in group)


@dataclass(slots=True)
class CutPart:
    """What one job made. Its tasks lie in the stage under provisional ids."""

    tasks: list[dict[str, Any]] = field(default_factory=list)
    sessions: list[dict[str, Any]] = field(default_factory=list)
    secrets: Counter[str] = field(default_factory=Counter)


def plan_jobs(pins: Iterable[Pin], options: CutOptions, stage: Path) -> list[CutJob]:
    """In order of time. Where jobs begin and end has no effect on any snippet."""
    weeks: dict[tuple[int, str], list[list[Pin]]] = {}
    filled: Counter[tuple[int, str]] = Counter()
    for pin in sorted(pins, key=lambda pin: (pin.start, pin.path)):
        key = (pin.start - _FIRST_MONDAY) // _WEEK, pin.project
        if key not in weeks or filled[key] + pin.length > _GROUP_BYTES:
            weeks.setdefault(key, []).append([])
            filled[key] = 0
        weeks[key][-1].append(pin)
        filled[key] += pin.length
    jobs: list[CutJob] = []
    size = _JOB_BYTES
    for key in sorted(weeks):
        for group in weeks[key]:
            if size >= _JOB_BYTES:
                jobs.append(CutJob(len(jobs), [], options, stage))
                size = 0
            jobs[-1].groups.append(group)
            size += sum(pin.length for pin in group)
    return jobs


def cut_sessions(job: CutJob) -> CutPart:
    """Raises SourceChanged if a file is not what was pinned, but for appends."""
    part, options = CutPart(), job.options

    def write_task(text: str, passages: list[Passage], tokens: int) -> None:
        folder = job.stage / f"{job.number}-{len(part.tasks)}"
        folder.mkdir(0o700)
        files = {
            INSTRUCTIONS: options.instructions.encode(),
            SNIPPET: text.encode(),
            LEDGER: snippet.encode_ledger(passages),
        }
        digests = {name: disk.write_staged(folder / name, data) for name, data in files.items()}
        part.tasks.append({"id": folder.name, "tokens": tokens, "digests": digests})
        if options.redact:
            part.secrets.update(placeholders(text))

    packer = Packer(options.snippet_tokens, write_task)
    for group in job.groups:
        for pin in group:
            try:
                with open_session(pin.path, options.max_line_bytes, pin.length) as session:
                    project = scrubber(options.redact)(session.header.project)
                    packer.add_session(project, _passages(session, pin, options, part))
            except FileNotFoundError as error:
                if error.filename != pin.path:
                    raise
                raise _changed(pin, "was deleted") from None
            except (NotASession, Unusable):
                raise _changed(pin, "was rewritten") from None
        packer.finish()
    return part


def _changed(pin: Pin, how: str) -> SourceChanged:
    return SourceChanged(
        f"{pin.path} {how} after the selection was confirmed.",
        "Confirm the selection again as it is now: `miner resume RUN`.",
        path=pin.path,
    )


def _passages(
    session: SessionFile, pin: Pin, options: CutOptions, part: CutPart
) -> Iterator[Passage]:
    """Once exhausted, it has checked the bytes and added the session's account to `part`."""
    if identity_of(session.stat) != pin.identity:
        raise _changed(pin, "was replaced")
    header, window = session.header, options.window
    reference = SessionRef(pin.path, header.session_id, header.project, header.harness)
    renderer = Renderer(reference, options.detail, options.redact)
    copies, abandoned = members(pin.copies), members(pin.abandoned)
    omitted: dict[str, list[int]] = {reason: [] for reason in REASONS}
    damage: list[dict[str, object]] = []
    unshown: dict[int, int] = {}  # The line of each entry that no passage stands for yet.
    cycles: set[int] = set()
    entries = 0

    def account(passages: Iterable[Passage]) -> Iterator[Passage]:
        for passage in passages:
            unshown.pop(passage.entry, None)
            if passage.call_entry is not None:
                unshown.pop(passage.call_entry, None)
            cycles.add(passage.cycle)
            yield passage

    for entry in session.entries():
        entries += 1
        if entry.kind == "bookkeeping":
            omitted["bookkeeping"].append(entry.line)
        elif entry.kind == "damaged":
            omitted["damaged"].append(entry.line)
            damage.append({"line": entry.line, "reason": entry.text})
        elif entry.index in copies or entry.cycle_start not in window:
            omitted["copy" if entry.index in copies else "outsideTimeframe"].append(entry.line)
            renderer.skip(entry)
        else:
            unshown[entry.index] = entry.line
            renderer.add(entry, entry.index in abandoned)
            if not entries % 64:
                yield from account(renderer.take())
    yield from account(renderer.take(finished=True))
    if (session.length, session.digest) != (pin.length, pin.digest):
        raise _changed(pin, "was rewritten")
    omitted["belowDetail"] = list(unshown.values())
    part.sessions.append(
        {
            "source": pin.path,
            "entries": entries,
            "shown": entries - sum(map(len, omitted.values())),
            "cycles": len(cycles - {0}),
            "omitted": {
                reason: {"entries": len(lines), "lines": stretches(lines)}
                for reason, lines in omitted.items()
                if lines
            },
            "damage": damage,
        }
    )
