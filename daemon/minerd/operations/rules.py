"""Works out a project's rules in force and what was said again."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.git import git_environment
from minerd.base.timeframe import zone
from minerd.catalog.index import OnProgress
from minerd.catalog.pins import pin
from minerd.changes import reminder_jobs, rule_jobs, rule_results
from minerd.changes.reminder_jobs import Said, SearchJob
from minerd.changes.rule_book import RuleBook, Seat, Sitting, digest
from minerd.changes.rule_jobs import ReadJob
from minerd.changes.rule_notes import RuleNotes
from minerd.cut.cutter import CutOptions
from minerd.harnesses.places import folder_settings
from minerd.operations.applied import applied_findings
from minerd.operations.history import Covered
from minerd.operations.preparation import Report
from minerd.operations.services import Services
from minerd.processes.pool import Pool
from minerd_protocol import VERSION
from minerd_protocol._remedies import command, remedy
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import InvalidParams
from minerd_protocol.rules import RulesInForce, RulesParams, SkillInForce
from minerd_protocol.selection import PreviewParams, Selection


async def rules(
    services: Services,
    caller: Caller,
    params: RulesParams,
    report: Report,
    *,
    unasked: bool = False,
) -> RulesInForce:
    """`unasked`, it reads history only from the time of the first rule that minerd applied."""
    state, pool = services.state_folder, services.history.pool(params.workers)
    root, asked, covered = await _cover(services, caller, params, partial(report, "catalog"))
    sittings = await run_sync(_sittings, root, covered)
    used = rule_results.in_order(each.seat for each in sittings)
    folders = list(dict.fromkeys([root, asked, *(each.seat.folder for each in sittings)]))
    projects = {str(root), *(each.pin.project for each in sittings)}
    applied = await applied_findings(services, caller)
    environment = git_environment(caller.environment) | folder_settings(caller.environment)
    book = await pool.call(rule_jobs.read, ReadJob(folders, used, projects, applied, environment))

    notes = await run_sync(RuleNotes.read, state, root)
    notes.backdate(book.standing)
    limit = services.settings.current.max_session_line_bytes
    said = await _search(
        book, sittings, notes, pool, limit, partial(report, "rules"), unasked=unasked
    )
    listed = await run_sync(
        lambda: rule_results.rules_and_skills(book, sittings, said, zone(caller.time_zone))
    )
    counts = zip(book.standing, (each.occurrences_since for each in listed), strict=True)
    # The daemon's own environment may name fewer sources than the user's.
    notes.tally(counts, at_least_as_before=unasked)
    await run_sync(notes.write, state)
    return RulesInForce(
        project=str(root),
        harnesses=used,
        sessions=len(sittings),
        files=rule_results.files(book),
        rules=[each for each in listed if not isinstance(each, SkillInForce)],
        skills=[each for each in listed if isinstance(each, SkillInForce)],
        warnings=[*book.warnings, *await run_sync(_gaps, root, covered)],
    )


async def _cover(
    services: Services, caller: Caller, params: RulesParams, on_progress: OnProgress
) -> tuple[Path, Path, Covered]:
    """The top of the working tree, the folder that was asked for, and all of the project's history.
    A session from before any rule still tells which entries of a later one are copies."""

    async def cover(project: str) -> Covered:
        selection = Selection(projects=[project], include_ongoing=True)
        request = PreviewParams(selection=selection, workers=params.workers)
        return await services.history.cover(caller, request, on_progress, fingerprints=True)

    covered = await cover(params.project or ".")
    named = covered.selection.projects[0]
    if not await anyio.Path(named).is_dir():
        if not covered.chosen.sessions:
            hint = remedy("Name a folder, or a project that {} lists.", command("projects"))
            raise InvalidParams(f"{named} is no folder, and no session ran there.", hint)
        return Path(named), Path(named), covered
    asked = Path(await run_sync(os.path.realpath, named))
    location = await run_sync(covered.atlas.locate, str(asked))
    if not (location and location.inside and str(asked).endswith(f"/{location.inside}")):
        return asked, asked, covered
    root = asked.parents[location.inside.count("/")]
    return root, asked, await cover(str(root))


def _sittings(root: Path, covered: Covered) -> list[Sitting]:
    """Blocks. A worktree may be gone, so each session is taken to have run in this working tree."""
    listings = {each.source: each for each in covered.chosen.sessions}
    own = covered.atlas.locate(str(root))
    sittings = []
    for each in pin(covered.chosen.sessions, covered.atlas):
        is_nested = Path(each.project).is_relative_to(root) and not (
            own and own.project.path == each.project
        )
        folder = Path(os.path.normpath(Path(each.project if is_nested else root, each.inside)))
        listing = listings[each.source]
        seat = Seat(listing.harness, folder if folder.is_relative_to(root) else root)
        sittings.append(Sitting(each, seat, max(listing.starts, default=0)))
    return sittings


async def _search(
    book: RuleBook,
    sittings: Sequence[Sitting],
    notes: RuleNotes,
    pool: Pool,
    max_line_bytes: int,
    on_progress: OnProgress,
    *,
    unasked: bool,
) -> dict[str, list[Said]]:
    """By source. A session that held nothing for these very rules is not read a second time."""
    watched = [each for each in book.standing if each.finding_id or not unasked]
    if not watched:
        return {}
    start, kind = min(each.since for each in watched), "applied" if unasked else "all"

    def digests() -> dict[str, str]:
        of_rules = digest(VERSION, start, max_line_bytes, [each.meaning for each in book.standing])
        return {
            each.pin.source: digest(of_rules, each.pin, each.seat)
            for each in sittings
            if each.last > start
        }

    keys, silent = await run_sync(digests), set(notes.silent.get(kind, ()))
    said: dict[str, list[Said]] = {source: [] for source, key in keys.items() if key in silent}
    wanted = [each for each in sittings if each.pin.source in keys and each.pin.source not in said]
    done, total = 0, sum(each.pin.length for each in wanted)

    async def keep(job: SearchJob, found: dict[str, list[Said]]) -> None:
        nonlocal done
        said.update(found)
        done += sum(each.pin.length for each in job.sessions)
        on_progress(done, total)

    options = CutOptions(range(start, 1 << 62), "conversation", True, 0, max_line_bytes, "")
    jobs = reminder_jobs.batches(book.standing, options, wanted)
    await pool.each(reminder_jobs.search, jobs, keep)
    notes.silent[kind] = [keys[source] for source, found in said.items() if not found]
    if changed := len(keys) - len(said):
        book.warnings.append(f"{plural(changed, 'session')} changed while being read. Try again.")
    return said


def _gaps(root: Path, covered: Covered) -> list[str]:
    """Blocks."""
    chosen, gaps = covered.chosen, []
    if not root.is_dir():
        gaps.append(f"{root} is not on this disk, so its own rules are unknown.")
    if unread := len(chosen.unsupported):
        gaps.append(f"Not read: {plural(unread, 'session')} in a format that is not supported.")
    if damaged := chosen.damaged.records:
        gaps.append(f"Not read: {plural(damaged, 'damaged record')}.")
    return gaps
