"""A completed run as its follow-ups see it. Each part is read when it is first needed."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from minerd.catalog.projects.paths import last_name
from minerd.findings.instruction_folders import instruction_folder
from minerd.followup.comparison import Compared, compare
from minerd.followup.earlier import EarlierRunSnapshot
from minerd.followup.marks import FollowUp
from minerd.followup.notes import notes
from minerd.followup.past import Past
from minerd.followup.splits import default_splits
from minerd.followup.tracks import Track, tracks_of
from minerd.publish.cut_cycles import CutCycle, CutCycles
from minerd.publish.published import Published
from minerd.publish.report import ReportContent, write_report
from minerd.publish.rule_files import RuleFiles, only_project
from minerd.publish.run_facts import RunFacts
from minerd.tasks.outputs import Output
from minerd.tasks.rounds import Author, analysed
from minerd.tasks.stored import REVISION
from minerd_protocol.followup import Split


@dataclass
class CompletedRun:
    facts: RunFacts
    digest: str  # The digest of findings.json.
    follow_up: FollowUp
    environment: Mapping[str, str]  # As much of the caller's as git needs.
    analysis: str  # The analyst, with its model or command.
    earlier_digest: str | None  # That of earlier.json, in a repeat.

    @cached_property
    def published(self) -> Published:
        published = Published.read(self.facts.run, self.digest)
        self.follow_up.put_on(published.findings)
        return published

    @cached_property
    def cycles(self) -> CutCycles:
        return CutCycles(self.facts.cut)

    @cached_property
    def authors(self) -> dict[str, Author]:
        outputs = (
            Output(self.facts.run, task.id) for task in analysed(self.facts.run, self.facts.cut)
        )
        return {output.task_id: Author.of(output.required()) for output in outputs}

    @cached_property
    def method(self) -> str:
        return method_of(self.facts, self.analysis)

    @cached_property
    def past(self) -> Past | None:
        return past_of(self.facts, self.cycles, self.earlier_digest)

    def tracks(self) -> list[Track]:
        """They have the marks that the findings have now."""
        method = self.method if self.past else ""
        return tracks_of(
            self.published, self.cycles, self.past, method, lambda f: f.is_lower_bound(self.authors)
        )

    def write_report(self) -> None:
        # The reader's own files may not be those that the run saw. The demo's home is gone.
        files = RuleFiles((each.listed for each in self.cycles.sessions.values()), self.environment)
        for finding in self.published.findings:
            if finding.files and only_project(finding.projects) is None:
                finding.files = files.of(finding.projects)
        write_report(
            ReportContent(
                facts=self.facts,
                published=self.published,
                authors=self.authors,
                cycles=self.cycles,
                projects=self.projects,
                comparison=self.compared.comparison,
                add_intervals=self.compared.add_intervals,
                made_from=self.follow_up.report_origin(self.facts.run, self.digest),
            )
        )

    @property
    def projects(self) -> list[str]:
        """Those that the run named, then those of its sessions, the busiest first."""
        worked_in = Counter(cycle.project for cycle in self.cycles.cycles).most_common()
        return list(dict.fromkeys([*self.facts.coverage["projects"], *dict(worked_in)]))

    def repositories(self, cwd: Path | None) -> list[str]:
        """Where to look for a revision. `HEAD` means that of the working tree in which the user
        stands, if the run has sessions of it."""
        ran_in = (each.listed.get("folder") for each in self.cycles.sessions.values())
        folders = dict.fromkeys([*self.projects, *filter(None, ran_in)])
        around = [folder for folder in folders if cwd and cwd.is_relative_to(folder)]
        return [*sorted(around, key=len, reverse=True), *filter(os.path.isdir, folders)]

    @cached_property
    def compared(self) -> Compared:
        tracks = self.tracks()
        wanted = [track for track in tracks if track.is_counted and not track.is_dismissed]
        splits = self._splits(wanted)
        compared = compare(self.facts.run_id, wanted, splits, self.cycles.cycles, self.past)
        comparison = compared.comparison
        comparison.dismissed = sum(finding.is_dismissed for finding in self.published.findings)
        comparison.gone = self.past.gone_sessions(self.facts.zone) if self.past else None
        comparison.project_names = self._project_names()
        comparison.notes = list(notes(comparison, self.published.earlier))
        return compared

    def _splits(self, tracks: list[Track]) -> dict[str, Split]:
        if split := self.follow_up.split:
            return {track.id: split for track in tracks}
        sessions = self.cycles.sessions
        of_session = cache(lambda source: instruction_folder(sessions[source].listed))

        def folder_of(cycle: CutCycle) -> str:
            return of_session(cycle.source) if cycle.source in sessions else cycle.project

        named = self.facts.coverage["projects"]
        cycles = [*self.cycles.cycles, *(self.past.gone_cycles if self.past else ())]
        start = min((cycle.start for cycle in cycles), default=0)
        return default_splits(tracks, named, folder_of, self.environment, self.facts.zone, start)

    def _project_names(self) -> dict[str, str]:
        gone = self.past.gone.values() if self.past else ()
        names = {each.project: each.project_name for each in gone if each.cycles}
        for each in self.cycles.sessions.values():
            names[each.listed["project"]] = each.listed.get("projectName", "")
        return {path: name or last_name(path) or "unknown" for path, name in names.items()}


def method_of(facts: RunFacts, analysis: str) -> str:
    """Two runs with the same method find the same things, as far as a model ever does."""
    first = analysed(facts.run, facts.cut)[:1]
    revisions = (Output(facts.run, task.id).required().revision for task in first)
    return f"{analysis}, revision {next(revisions, REVISION)}"


def past_of(facts: RunFacts, cycles: CutCycles, earlier_digest: str | None) -> Past | None:
    if earlier_digest is None:
        return None
    pinned = {session["source"] for session in facts.cut.sessions()}
    return Past(EarlierRunSnapshot.read(facts.run, earlier_digest), cycles, pinned)
