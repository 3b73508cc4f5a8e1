"""The narrowing job: writes a cut at detail `prompts` from a wider one, whose tasks it keeps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise
from pathlib import Path

from minerd.base import disk
from minerd.catalog.pins import stretches
from minerd.cut.cutter import CutOptions, CutPart, task_writer
from minerd.cut.finished import Cut, CutTask, write_index
from minerd.cut.narrow.exchanges import exchanges, without_repeats
from minerd.cut.pack import Packer, untimed_tokens
from minerd.cut.passage import Passage
from minerd.cut.render import scrubber
from minerd.cut.spans import without
from minerd.cut.stored import OMISSION_REASONS, IndexedTask, SessionAccount

# A task that is fuller than this may end early, at a long pause between two sessions.
_FULL_ENOUGH = 0.75


@dataclass(slots=True)
class NarrowJob:
    wide: Cut
    options: CutOptions
    stage: Path
    # The first task of each session in an earlier cut. They keep that company.
    earlier: Mapping[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class _Session:
    name: str  # Its project's, for the heading.
    passages: list[Passage]
    tokens: int


def narrow(job: NarrowJob) -> str:
    """Returns the digest of the new cut's index."""
    part, room = CutPart(), job.options.snippet_tokens
    accounts = {account["source"]: account for account in job.wide.sessions()}
    packer = Packer(room, task_writer(job.stage, "narrow", job.options, part), timed=False)
    lines_shown: dict[str, set[int]] = defaultdict(set)

    def sessions() -> Iterator[_Session]:
        passages = chain.from_iterable(task.passages() for task in job.wide.tasks)
        for source, own in groupby(passages, lambda passage: passage.session.source):
            if kept := exchanges(_noting_lines(own, lines_shown[source])):
                session = kept[0].session
                name = scrubber(job.options.redact)(session.project_name or session.project)
                # Each task was read apart, and the packer tells sessions apart by identity.
                kept = [replace(passage, session=session) for passage in kept]
                yield _Session(name, kept, untimed_tokens(name, without_repeats(kept, set())))

    for group in _groups(sessions(), room, job.earlier):
        seen: set[str] = set()
        for session in group:
            shown = list(without_repeats(session.passages, seen))
            source = shown[0].session.source
            accounts[source] = _account(accounts[source], lines_shown.pop(source), shown)
            packer.add_session(session.name, shown)
        packer.finish()
    for source, lines in lines_shown.items():
        accounts[source] = _account(accounts[source], lines, [])
    part.sessions = list(accounts.values())
    return write_index(job.stage, [part], [_copy(task, job.stage) for task in job.wide.tasks])


def _noting_lines(passages: Iterable[Passage], lines: set[int]) -> Iterator[Passage]:
    for passage in passages:
        lines.add(passage.line)
        yield passage


def _groups(
    sessions: Iterable[_Session], room: int, earlier: Mapping[str, int]
) -> Iterator[list[_Session]]:
    """The sessions of each task. A later session changes only the last of them. Since tasks end
    at pauses, a change to an older one seldom moves the ends of those that follow."""
    kept: dict[int, list[_Session]] = defaultdict(list)
    fresh: list[list[_Session]] = [[]]
    for session in sessions:
        if (task := earlier.get(session.passages[0].session.source)) is not None:
            kept[task].append(session)
            continue
        fresh[-1].append(session)
        while len(last := fresh[-1]) > 1 and sum(each.tokens for each in last) > room:
            end = _best_end(last, room)
            fresh[-1:] = last[:end], last[end:]
        while len(fresh) > 1 and not earlier:
            yield fresh.pop(0)
    yield from (kept[task] for task in sorted(kept))
    yield from fresh


def _best_end(sessions: Sequence[_Session], room: int) -> int:
    """All but the last of them fit, or else the first alone fills a task."""
    pauses: dict[int, tuple[bool, int]] = {}
    tokens = 0
    for end, (before, after) in enumerate(pairwise(sessions), 1):
        tokens += before.tokens
        if tokens > room and pauses:
            break
        pause = abs(after.passages[0].time - before.passages[0].time)
        pauses[end] = (True, pause) if tokens >= room * _FULL_ENOUGH else (False, end)
    return max(pauses, key=pauses.__getitem__)


def _account(wide: SessionAccount, wide_lines: set[int], shown: list[Passage]) -> SessionAccount:
    """What the wider cut showed and this one does not is below the detail level."""
    entries = {entry for p in shown for entry in (p.entry, p.call_entry) if entry is not None}
    omitted = dict(wide["omitted"])
    if more := wide["shown"] - len(entries):
        below = omitted.get("belowDetail", {"entries": 0, "lines": []})
        lines = {passage.line for passage in shown}
        # A ledger does not give the line on which a call was made. It is one that no list names.
        named = chain(*(each["lines"] for each in omitted.values()), ([n, n] for n in lines))
        unnamed = without([(1, max(wide_lines) + 1)], sorted((a, b + 1) for a, b in named))
        found = {n for a, b in below["lines"] for n in range(a, b + 1)} | (wide_lines - lines)
        found.update(n for a, b in unnamed for n in range(a, b))
        omitted["belowDetail"] = {
            "entries": below["entries"] + more,
            "lines": stretches(sorted(found)),
        }
    in_order = {reason: omitted[reason] for reason in OMISSION_REASONS if reason in omitted}
    return {**wide, "shown": len(entries), "omitted": in_order}


def _copy(task: CutTask, stage: Path) -> IndexedTask:
    (folder := stage / f"wide-{task.id}").mkdir(0o700)
    for name in task.digests:
        disk.write_staged(folder / name, task.read(name))
    return {"id": folder.name, "tokens": task.tokens, "digests": task.digests}
