"""What a worker does with a run's results: publishes them, marks them, compares them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from importlib import import_module
from itertools import islice
from pathlib import Path

from minerd.base import disk
from minerd.base.templates import markdown_environment
from minerd.base.timeframe import zone
from minerd.cut.finished import Cut
from minerd.followup.completed import CompletedRun, method_of, past_of
from minerd.followup.marks import FollowUp
from minerd.followup.notes import unanswered
from minerd.followup.splits import typed_split
from minerd.followup.stored import EARLIER
from minerd.publish.cut_cycles import CutCycles
from minerd.publish.exchanges import exchanges, in_reading_order
from minerd.publish.findings_file import FINDINGS, no_such_finding, number_in, read_findings
from minerd.publish.markup import html_environment
from minerd.publish.published import Published, PublishedFinding, stored_quote
from minerd.publish.rule_files import RuleFiles
from minerd.publish.run_facts import RunFacts
from minerd.publish.summary import SUMMARY, write_summary
from minerd.runs.cuts import cut_home, load_cut, run_facts
from minerd.runs.record import RunRecord
from minerd.tasks import tracing
from minerd.tasks.rounds import LastStep, MergedFindings
from minerd_protocol._remedies import THE_RUN, by_host, command, option, remedy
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
    """All that a worker needs to find a run and read it."""

    folder: Path
    record: RunRecord
    workdirs: list[Path]  # Where a reused cut may be.
    environment: dict[str, str]  # As much of the caller's as git and the harnesses' folders need.
    time_zone: str = ""
    cwd: Path | None = None

    def cut(self) -> Cut:
        return load_cut(cut_home(self.folder, self.record, self.workdirs), self.record)

    def facts(self) -> RunFacts:
        facts = run_facts(self.folder, self.record, self.cut())
        return replace(facts, home=self.environment.get("HOME", ""))

    def completed(self) -> CompletedRun:
        return self.as_published(
            self.facts(), self.record.digests[FINDINGS], FollowUp.read(self.folder)
        )

    def as_published(self, facts: RunFacts, digest: str, follow_up: FollowUp) -> CompletedRun:
        earlier = self.record.digests.get(EARLIER)
        return CompletedRun(facts, digest, follow_up, self.environment, self.analysis, earlier)

    @property
    def analysis(self) -> str:
        options = self.record.options
        return " ".join(filter(None, [self.record.analyst, options.model, options.command]))

    def split(self, typed: str, run: CompletedRun) -> Split:
        return typed_split(typed, run.repositories(self.cwd), self.environment, self.time_zone)

    def finding_id(self, reference: str) -> str:
        """That of the finding with this number in the ranking, or else the id as it was typed."""
        number, digest = number_in(reference), self.record.digests.get(FINDINGS)
        if number and digest:
            for stored in islice(read_findings(self.folder, digest)[1], number - 1, None):
                return stored["id"]
        return reference.strip().upper()

    def finding(self, reference: str, run: CompletedRun) -> PublishedFinding:
        """The one to act on. A task's finding stands for the one that it was merged into."""
        id, dropped = tracing.fate(self.folder, self.finding_id(reference))
        if dropped:
            message = f"{reference} was dropped in synthesis, so there is nothing to mark or apply."
            raise FindingNotFound(message)
        if finding := run.published.find(id):
            return finding
        if whole := run.published.find(id.rpartition("/C")[0]):
            raise FindingNotFound(f"{id} cannot be marked by itself.", f"Mark {whole.id}.")
        raise no_such_finding(self.record.run_id, reference)


# What `prepare_to_publish` has read, by the folder of the cut.
_cycles_read: dict[Path, CutCycles] = {}


def prepare_to_publish(handle: RunHandle) -> None:
    """Does the part of `publish` that needs no analysis."""
    import_module("minerd.analysts.signals.last_round")
    markdown_environment().get_template(f"publish/templates/{SUMMARY}.j2")
    pages = html_environment()
    for name in pages.list_templates(filter_func=lambda name: name.endswith(".html.j2")):
        pages.get_template(name)
    cut = handle.cut()
    _cycles_read[cut.folder] = CutCycles(cut)


def publish(handle: RunHandle, first: Iterable[LastStep] = ()) -> dict[str, str]:
    """Returns the digests for `run.json`."""
    facts = handle.facts()
    merged = MergedFindings.after_all_rounds(facts.run, facts.cut, _take_steps(first))
    cycles = _cycles_read.pop(facts.cut.folder, None) or CutCycles(facts.cut)
    files = RuleFiles((each.listed for each in cycles.sessions.values()), handle.environment)
    published = Published.of(merged, facts.zone, files)
    if past := past_of(facts, cycles, handle.record.digests.get(EARLIER)):
        # Only a repeat needs it, and it loads the signals, which would slow every mark.
        from minerd.followup.lineage import link_to_earlier

        link_to_earlier(published, merged, past, method_of(facts, handle.analysis), facts)
    digests = {
        FINDINGS: published.write(facts),
        SUMMARY: write_summary(facts, published, merged.authors),
    }
    run = handle.as_published(facts, digests[FINDINGS], FollowUp())
    # These are not read again.
    run.published, run.authors, run.cycles, run.past = published, merged.authors, cycles, past
    run.write_report()
    return digests


def _take_steps(steps: Iterable[LastStep]) -> MergedFindings | None:
    analysed = None
    for step in steps:
        analysed = step() or analysed
    return analysed


def rewrite_report(handle: RunHandle) -> None:
    handle.completed().write_report()


def earlier_file(handle: RunHandle) -> bytes:
    from minerd.followup.snapshot import snapshot  # It too loads the signals.

    return snapshot(handle.completed()).encode()


def context(request: ContextParams, handle: RunHandle) -> FindingContext:
    facts, id = handle.facts(), handle.finding_id(request.finding)
    latest, dropped = tracing.fate(facts.run, id)
    published = None
    if digest := handle.record.digests.get(FINDINGS):
        for number, stored in enumerate(read_findings(facts.run, digest)[1], 1):
            if stored["id"] == latest:
                published = PublishedFinding.load(stored)
                published.number = number
                break
    if published and latest == id:
        finding = published
        FollowUp.read(facts.run).put_on([finding])
    elif found := tracing.reported(facts.run, facts.cut, id):
        finding = PublishedFinding.of(found, facts.zone)
    else:
        raise no_such_finding(handle.record.run_id, request.finding)
    evidence = in_reading_order(finding.evidence)
    pages = -(-len(evidence) // _EXCHANGES_A_PAGE)
    if request.page > pages:
        raise InvalidParams(f"{id} has {plural(pages, 'page')} of quotes.", "Ask for one of those.")
    wanted = evidence[(request.page - 1) * _EXCHANGES_A_PAGE :][:_EXCHANGES_A_PAGE]
    return FindingContext.model_validate(
        {
            **finding.model_dump(),
            "evidence": list(map(stored_quote, finding.evidence)),
            "mergedInto": latest if published and latest != id else None,
            "dropped": dropped,
            "exchanges": exchanges(facts.cut, wanted),
            "page": request.page,
            "pages": pages,
        }
    )


def mark(request: MarkParams, handle: RunHandle) -> Marked:
    run = handle.completed()
    finding = handle.finding(request.finding, run)
    finding.mark = run.follow_up.marks[finding.id] = _new_mark(request, finding.mark, handle, run)
    if request.status == "applied":
        run.follow_up.split = None  # The report is to show the comparison at this date.
    run.follow_up.write(handle.folder)
    warnings = _show_in_report(run)
    return Marked(
        run_id=run.facts.run_id,
        finding=finding.id,
        title=finding.title,
        mark=finding.mark,
        warnings=warnings,
    )


def _new_mark(
    request: MarkParams, old: Mark | None, handle: RunHandle, run: CompletedRun
) -> Mark | None:
    if request.status == "open":
        if request.at:
            raise InvalidParams(
                "Taking a mark back needs no date.", remedy("Leave out {}.", option("at"))
            )
        return None
    now = datetime.now(zone(handle.time_zone))
    if request.at is None:
        # Saying it twice must not move the date that the comparison rests on.
        repeated = old and old.status == request.status
        at = datetime.fromisoformat(now.isoformat(timespec="milliseconds"))
        return old if repeated else Mark(status=request.status, at=at)
    at = handle.split(request.at, run).at
    if at > now:
        message = f"{request.at} is in the future, and a mark records what was done."
        raise InvalidParams(message, remedy("Give an earlier date, or leave out {}.", option("at")))
    return Mark(status=request.status, at=at)


def compare(request: CompareParams, handle: RunHandle) -> Comparison:
    run = handle.completed()
    shown = run.follow_up.split
    run.follow_up.split = handle.split(request.at, run) if request.at else None
    comparison = run.compared.comparison
    if comparison.unsplit and not comparison.findings:
        message = (
            f"No finding of run {run.facts.run_id} is marked applied, and git has no change to an "
            "AGENTS.md or CLAUDE.md of its projects since its first session."
        )
        raise NoSplit(
            " ".join([message, *unanswered(run.published.earlier)]),
            remedy(
                "Name the moment {}, or first use {}.",
                by_host(
                    terminal="with --at DATE or --at GIT_REV",
                    tools="in `at`, as a date or a git revision",
                ),
                command("mark", THE_RUN, "FINDING", "applied"),
            ),
        )
    run.compared.add_intervals(run.compared.tests)
    comparison.warnings = _show_in_report(run, save=run.follow_up.split != shown)
    return comparison


def _show_in_report(run: CompletedRun, *, save: bool = False) -> list[str]:
    """Returns warnings: the answer stands even where the folder cannot be written."""
    try:
        if save:
            run.follow_up.write(run.facts.run)
        run.write_report()
    except (OSError, RunDamaged) as error:
        cause = disk.failure(error) if isinstance(error, OSError) else error
        return [f"The report does not show this yet. {cause.message}"]
    return []
