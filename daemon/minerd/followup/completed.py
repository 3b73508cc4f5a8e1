"""A completed run as its follow-ups see it. Each part is read when it is first needed."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from minerd.findings.instruction_folders import instruction_folder
from minerd.followup.comparison import Compared, compare
from minerd.followup.marks import FollowUp
from minerd.followup.splits import default_splits
from minerd.publish.cut_cycles import CutCycles
from minerd.publish.published import Published
from minerd.publish.report import ReportContent, write_report
from minerd.publish.run_facts import RunFacts
from minerd.tasks.outputs import Output
from minerd.tasks.rounds import Author, analysed
from minerd_protocol._wording.formats import plural


@dataclass
class CompletedRun:
    facts: RunFacts
    digest: str  # The digest of findings.json.
    follow_up: FollowUp
    environment: Mapping[str, str]  # As much of the caller's as git needs.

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

    def write_report(self) -> None:
        write_report(
            ReportContent(
                facts=self.facts,
                published=self.published,
                authors=self.authors,
                cycles=self.cycles,
                projects=self.projects,
                comparison=self.compared.comparison,
                add_intervals=self.compared.add_intervals,
                made_from=self.follow_up.report_origin(self.digest),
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

    def _folder_of(self, source: str) -> str:
        return instruction_folder(self.cycles.sessions[source].listed)

    @cached_property
    def compared(self) -> Compared:
        findings = self.published.findings
        if split := self.follow_up.split:
            splits = {finding.id: split for finding in findings}
        else:
            wanted = (finding for finding in findings if not finding.is_dismissed)
            named = self.facts.coverage["projects"]
            splits = default_splits(
                wanted, named, cache(self._folder_of), self.environment, self.facts.zone
            )
        compared = compare(
            self.facts.run_id,
            findings,
            splits,
            self.cycles,
            lambda f: f.is_lower_bound(self.authors),
        )
        compared.comparison.notes += self.unanswered
        return compared

    @property
    def unanswered(self) -> list[str]:
        """The user waits to hear about what they applied, so its absence needs a word."""
        lapsed = self.published.earlier.lapsed if self.published.earlier else []
        count = sum(1 for each in lapsed if each.mark and each.mark.status == "applied")
        note = (
            f"There are no rates for {plural(count, 'applied finding')} of an earlier run that "
            "this one did not find again, not even in the older history."
        )
        return [note] if count else []
