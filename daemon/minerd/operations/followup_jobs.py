"""What a worker does with a run's results: publishes them, marks them, compares them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from minerd.base import disk
from minerd.base.timeframe import zone
from minerd.followup.completed import Completed
from minerd.followup.lineage import snapshot
from minerd.followup.marks import FollowUp
from minerd.followup.splits import typed_split
from minerd.publish import summary
from minerd.publish.exchanges import exchanges, in_reading_order
from minerd.publish.findings_file import FINDINGS, read_document
from minerd.publish.published import PublishedFinding
from minerd.publish.report import write_page
from minerd.runs.cuts import cut_home, load_cut, report_job
from minerd.runs.record import RunRecord
from minerd.tasks import tracing
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import FindingNotFound, InvalidParams, NoSplit, RunDamaged
from minerd_protocol.findings import Mark
from minerd_protocol.followup import (
    CompareParams,
    Comparison,
    ContextParams,
    FindingContext,
    Marked,
    MarkParams,
    Split,
)

_EXCHANGES_A_PAGE = 5


@dataclass
class RunHandle:
    folder: Path
    record: RunRecord
    workdirs: list[Path]  # Where a reused cut may be.
    environment: dict[str, str]  # As much of the caller's as git needs.
    time_zone: str = ""
    cwd: Path | None = None

    def job(self) -> summary.ReportJob:
        cut = load_cut(cut_home(self.folder, self.record, self.workdirs), self.record)
        return report_job(self.folder, self.record, cut)

    def completed(self) -> Completed:
        digest = self.record.digests[FINDINGS]
        return Completed(self.job(), digest, FollowUp.read(self.folder), self.environment)

    def split(self, typed: str, run: Completed) -> Split:
        # `HEAD` means that of the project in which the user stands, if it is one of the run's.
        projects = sorted(run.projects, key=lambda p: not (self.cwd and self.cwd.is_relative_to(p)))
        return typed_split(typed, projects, self.environment, self.time_zone)

    def not_found(self, id: str) -> FindingNotFound:
        return FindingNotFound(f"Run {self.record.run_id} has no finding {id}.")


def publish(subject: RunHandle) -> dict[str, str]:
    """Returns the digests for `run.json`."""
    job = subject.job()
    standing = summary.final_findings(job.run, job.cut)
    published = summary.results(job, standing)
    digests = summary.write_report(job, published, standing.analysts)
    run = Completed(job, digests[FINDINGS], FollowUp(), subject.environment)
    run.published, run.analysts = published, standing.analysts  # So that neither is read back.
    write_page(run)
    return digests


def rewrite_page(subject: RunHandle) -> None:
    write_page(subject.completed())


def heritage(subject: RunHandle) -> bytes:
    run = subject.completed()
    last_date = run.job.coverage["lastDate"]
    left = snapshot(run.job.run_id, last_date, run.published, run.activity, run.job.heritage)
    return f"{left.model_dump_json()}\n".encode()


def context(request: ContextParams, subject: RunHandle) -> FindingContext:
    job, id = subject.job(), request.finding.strip().upper()
    latest, dropped = tracing.fate(job.run, id)
    published = None
    if digest := subject.record.digests.get(FINDINGS):
        stored = (f for f in read_document(job.run, digest)["findings"] if f["id"] == latest)
        published = next(map(PublishedFinding.from_json, stored), None)
    if published and latest == id:
        finding = published
        FollowUp.read(job.run).put_on([finding])
    elif found := tracing.reported(job.run, job.cut, id):
        finding = PublishedFinding.of(found, job.zone)
    else:
        raise subject.not_found(request.finding)
    evidence = in_reading_order(finding.evidence)
    pages = -(-len(evidence) // _EXCHANGES_A_PAGE)
    if request.page > pages:
        raise InvalidParams(f"{id} has {plural(pages, 'page')} of quotes.", "Ask for one of those.")
    wanted = evidence[(request.page - 1) * _EXCHANGES_A_PAGE :][:_EXCHANGES_A_PAGE]
    return FindingContext(
        **finding.as_json(),
        merged_into=latest if published and latest != id else None,
        dropped=dropped,
        exchanges=exchanges(job.cut, wanted),
        page=request.page,
        pages=pages,
    )


def mark(request: MarkParams, subject: RunHandle) -> Marked:
    run = subject.completed()
    id, dropped = tracing.fate(subject.folder, request.finding.strip().upper())
    if dropped:
        message = f"{request.finding} was dropped in synthesis, so there is nothing to mark."
        raise FindingNotFound(message)
    if (finding := run.published.find(id)) is None:
        raise subject.not_found(request.finding)
    finding.mark = run.follow_up.marks[id] = _new_mark(request, finding.mark, subject, run)
    if request.status == "applied":
        run.follow_up.split = None  # The report is to show the comparison at this date.
    run.follow_up.write(subject.folder)
    warnings = _show_in_report(run)
    return Marked(
        run_id=run.job.run_id, finding=id, title=finding.title, mark=finding.mark, warnings=warnings
    )


def _new_mark(
    request: MarkParams, old: Mark | None, subject: RunHandle, run: Completed
) -> Mark | None:
    if request.status == "open":
        if request.at:
            raise InvalidParams("Taking a mark back needs no date.", "Leave out --at.")
        return None
    now = datetime.now(zone(subject.time_zone))
    if request.at is None:
        # Saying it twice must not move the date that the comparison rests on.
        repeated = old and old.status == request.status
        at = datetime.fromisoformat(now.isoformat(timespec="milliseconds"))
        return old if repeated else Mark(status=request.status, at=at)
    at = subject.split(request.at, run).at
    if at > now:
        message = f"{request.at} is in the future, and a mark records what was done."
        raise InvalidParams(message, "Give an earlier date, or leave out --at.")
    return Mark(status=request.status, at=at)


def compare(request: CompareParams, subject: RunHandle) -> Comparison:
    run = subject.completed()
    shown = run.follow_up.split
    run.follow_up.split = subject.split(request.at, run) if request.at else None
    comparison = run.compared.comparison
    if comparison.unsplit and not comparison.findings:
        message = (
            f"No finding of run {run.job.run_id} is marked applied, and git has no change to an "
            "AGENTS.md or CLAUDE.md of its projects."
        )
        raise NoSplit(
            " ".join([message, *run.unanswered]),
            "Name the moment with --at DATE or --at GIT_REV, or first use "
            "`miner mark RUN FINDING applied`.",
        )
    run.compared.add_intervals(run.compared.tests)
    comparison.warnings = _show_in_report(run, save=run.follow_up.split != shown)
    return comparison


def _show_in_report(run: Completed, *, save: bool = False) -> list[str]:
    """Returns warnings: the answer stands even where the folder cannot be written."""
    try:
        if save:
            run.follow_up.write(run.job.run)
        write_page(run)
    except (OSError, RunDamaged) as error:
        cause = disk.failure(error) if isinstance(error, OSError) else error
        return [f"The report does not show this yet. {cause.message}"]
    return []
