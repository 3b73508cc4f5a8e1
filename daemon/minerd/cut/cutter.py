"""The cutting job: reads pinned sessions, checks their bytes, and writes their tasks to a stage."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from minerd.base import disk
from minerd.base.run_cache import Note
from minerd.catalog.pins import Pin, mask, stretches
from minerd.catalog.projects.paths import joined
from minerd.cut.ledger import write_ledger
from minerd.cut.pack import Emit, Packer
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.render import Renderer, scrubber
from minerd.cut.secrets.redact import placeholders
from minerd.cut.secrets.session import survey
from minerd.cut.stored import (
    INSTRUCTIONS,
    LEDGER,
    OMISSION_REASONS,
    SNIPPET,
    DamagedRecord,
    IndexedTask,
    SessionAccount,
)
from minerd.cut.unchanged import CutGroup, copy_group, covered
from minerd.harnesses.entry import Entry
from minerd.harnesses.file import open_session
from minerd.harnesses.session import NotASession, Session, SessionDeleted, Unusable
from minerd_protocol._detail import Detail
from minerd_protocol._remedies import THE_RUN, command, remedy
from minerd_protocol.errors import SourceChanged

# An entry's fate is the position of its reason in OMISSION_REASONS, or else _SHOWN.
_COPY, _OUTSIDE, _BELOW_DETAIL, _BOOKKEEPING, _DAMAGED, _NOT_MATCHING, _SHOWN = range(7)

_WEEK = 7 * 86_400_000
_FIRST_MONDAY = 4 * 86_400_000
# A larger session is cut on its own, so that one busy week still spreads over the workers.
_GROUP_BYTES = 4_000_000
_JOB_BYTES = 4_000_000
_ENTRIES_AT_A_TIME = 32


@dataclass(slots=True, frozen=True)
class CutOptions:
    """What all jobs of one cut have in common. `window` is the timeframe, in milliseconds."""

    window: range
    detail: Detail
    redact: bool
    snippet_tokens: int
    max_line_bytes: int
    instructions: str


@dataclass(slots=True)
class CutJob:
    """The sessions that one worker cuts at a time."""

    number: int
    groups: list[list[Pin]]  # Sessions share tasks only within a group.
    options: CutOptions
    stage: Path
    earlier: dict[int, Note] = field(default_factory=dict)  # By the position of its group.

    @property
    def size(self) -> int:
        return sum(pin.length for group in self.groups for pin in group)


@dataclass(slots=True)
class CutPart:
    """What one job made. Its tasks lie in the stage under provisional ids."""

    tasks: list[IndexedTask] = field(default_factory=list)
    sessions: list[SessionAccount] = field(default_factory=list)
    secrets: Counter[str] = field(default_factory=Counter)
    cycle_starts: set[int] = field(default_factory=set)  # Those that the timeframe was asked about.
    groups: list[CutGroup] = field(default_factory=list)  # The same, for each of its groups.
    copied: int = 0  # So many of them came from an earlier run.


def plan_jobs(
    pins: Iterable[Pin], options: CutOptions, stage: Path, earlier: Mapping[str, int] | None = None
) -> list[CutJob]:
    """The jobs are in order of time. Where they begin and end has no effect on any snippet.

    `earlier` numbers the sessions of an earlier cut by their first task. They keep that company,
    so that a new session changes no snippet that was paid for.
    """
    weeks: dict[tuple[int, str], list[list[Pin]]] = {}
    filled: Counter[tuple[int, str]] = Counter()
    kept: dict[tuple[int, str], dict[int, list[Pin]]] = {}
    for pin in sorted(pins, key=lambda pin: (pin.start, pin.source)):
        key = (pin.start - _FIRST_MONDAY) // _WEEK, pin.project
        if earlier and pin.source in earlier:
            kept.setdefault(key, {}).setdefault(earlier[pin.source], []).append(pin)
            continue
        if key not in weeks or filled[key] + pin.length > _GROUP_BYTES:
            weeks.setdefault(key, []).append([])
            filled[key] = 0
        weeks[key][-1].append(pin)
        filled[key] += pin.length
    jobs: list[CutJob] = []
    size = _JOB_BYTES
    for key in sorted(weeks.keys() | kept.keys()):
        for group in [*kept.get(key, {}).values(), *weeks.get(key, [])]:
            if size >= _JOB_BYTES:
                jobs.append(CutJob(len(jobs), [], options, stage))
                size = 0
            jobs[-1].groups.append(group)
            size += sum(pin.length for pin in group)
    return jobs


def task_writer(stage: Path, name: str, options: CutOptions, part: CutPart) -> Emit:
    """Writes each task to the stage under a provisional id, and adds it to `part`."""

    def write(text: str, passages: list[Passage], tokens: int) -> None:
        folder = stage / f"{name}-{len(part.tasks)}"
        folder.mkdir(0o700)
        files = {
            INSTRUCTIONS: options.instructions.encode(),
            SNIPPET: text.encode(),
            LEDGER: write_ledger(passages),
        }
        digests = {name: disk.write_staged(folder / name, data) for name, data in files.items()}
        part.tasks.append({"id": folder.name, "tokens": tokens, "digests": digests})
        if options.redact:
            part.secrets.update(placeholders(text))

    return write


def cut_sessions(job: CutJob) -> CutPart:
    """Raises SourceChanged if a session is not what was pinned, but for appends."""
    part = CutPart()
    for number, pins in enumerate(job.groups):
        where = job.options, job.stage, f"{job.number}-{number}"
        copied = copy_group(job.earlier[number], *where) if number in job.earlier else None
        part.groups.append(group := copied or _cut_group(pins, *where))
        part.copied += copied is not None
        part.tasks += group["tasks"]
        part.sessions += group["sessions"]
        part.secrets.update(group["secrets"])
    return part


def _cut_group(pins: list[Pin], options: CutOptions, stage: Path, name: str) -> CutGroup:
    part = CutPart()
    packer = Packer(options.snippet_tokens, task_writer(stage, name, options, part))
    for pin in pins:
        project = scrubber(options.redact)(joined(pin.project, pin.inside))
        packer.add_session(project, session_passages(pin, options, part))
    packer.finish()
    starts = [min(part.cycle_starts, default=0), max(part.cycle_starts, default=0) + 1]
    return {
        "tasks": part.tasks,
        "sessions": part.sessions,
        "secrets": dict(part.secrets),
        "starts": starts,
        "window": covered(starts, options.window),
    }


def session_passages(pin: Pin, options: CutOptions, part: CutPart) -> Iterator[Passage]:
    try:
        limit = options.max_line_bytes
        with open_session(pin.file, limit, key=pin.key, until=pin.snapshot) as session:
            yield from _passages(session, pin, options, part)
    except SessionDeleted:
        raise _changed(pin, "was deleted") from None
    except (NotASession, Unusable):
        raise _changed(pin, "was rewritten") from None


def _changed(pin: Pin, how: str) -> SourceChanged:
    return SourceChanged(
        f"{pin.source} {how} after the selection was confirmed.",
        remedy("Confirm the selection again as it is now: {}.", command("resume", THE_RUN)),
        path=pin.source,
    )


def _passages(session: Session, pin: Pin, options: CutOptions, part: CutPart) -> Iterator[Passage]:
    """Once exhausted, it has checked the bytes and added the session's account to `part`."""
    if session.identity != pin.snapshot.identity:
        raise _changed(pin, "was replaced")
    header, window = session.header, options.window
    reference = SessionRef(
        source=pin.source,
        session_id=header.session_id,
        project=pin.project,
        harness=header.harness,
        project_name=pin.project_name,
        folder=header.project,
        inside=pin.inside,
    )
    scrub, entries = (
        survey(session.entries(), lambda: _reread(pin, options))
        if options.redact
        else (scrubber(False), session.entries())
    )
    detail = "standard" if options.detail == "prompts" else options.detail  # It is narrowed later.
    renderer = Renderer(reference, detail, scrub, pin.templates)
    copies, abandoned = mask(pin.copies, pin.entries), mask(pin.abandoned, pin.entries)
    account = _Account()
    for entry in entries:
        index = entry.index
        if index >= pin.entries:
            raise _changed(pin, "was rewritten")
        if entry.kind == "bookkeeping":
            fate = _BOOKKEEPING
        elif entry.kind == "damaged":
            fate = _DAMAGED
            account.damage.append({"line": entry.line, "reason": entry.text})
        elif copies[index] or entry.cycle_start not in window:
            fate = _COPY if copies[index] else _OUTSIDE
            renderer.skip(entry)
        elif not pin.has_cycle(entry.cycle):
            fate = _NOT_MATCHING
            renderer.skip(entry)
        else:
            fate = _BELOW_DETAIL  # This changes once a passage stands for the entry.
            renderer.add(entry, abandoned[index] == 1)
        if fate != _BOOKKEEPING:
            part.cycle_starts.add(entry.cycle_start)
        account.fates.append(fate)
        account.lines.append(entry.line)
        if not index % _ENTRIES_AT_A_TIME:
            yield from account.show(renderer.take())
    yield from account.show(renderer.take(finished=True))
    if (session.snapshot(), len(account.fates)) != (pin.snapshot, pin.entries):
        raise _changed(pin, "was rewritten")
    part.sessions.append(account.stored(pin.source))


def _reread(pin: Pin, options: CutOptions) -> Iterator[Entry]:
    with open_session(pin.file, options.max_line_bytes, key=pin.key, until=pin.snapshot) as session:
        yield from session.entries()
        if session.snapshot() != pin.snapshot:
            raise _changed(pin, "was rewritten")


class _Account:
    """What became of each entry of one session. It is packed, since there may be millions."""

    def __init__(self) -> None:
        self.fates = bytearray()
        self.lines = array("q")
        self.damage: list[DamagedRecord] = []
        self._cycles: set[int] = set()

    def show(self, passages: list[Passage]) -> list[Passage]:
        for passage in passages:
            self.fates[passage.entry] = _SHOWN
            if passage.call_entry is not None:
                self.fates[passage.call_entry] = _SHOWN
            self._cycles.add(passage.cycle)
        return passages

    def stored(self, source: str) -> SessionAccount:
        return {
            "source": source,
            "entries": len(self.fates),
            "shown": self.fates.count(_SHOWN),
            "cycles": len(self._cycles - {0}),
            "omitted": {
                reason: {
                    "entries": self.fates.count(fate),
                    "lines": stretches(compress(self.lines, (f == fate for f in self.fates))),
                }
                for fate, reason in enumerate(OMISSION_REASONS)
                if fate in self.fates
            },
            "damage": self.damage,
        }
