"""A completed run as its follow-ups see it. Each part is read when it is first needed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from minerd.followup.comparison import Compared, compare
from minerd.followup.marks import FollowUp
from minerd.followup.splits import default_splits
from minerd.publish.cut_cycles import Activity
from minerd.publish.published import Published, PublishedFinding
from minerd.publish.summary import ReportJob
from minerd.tasks.outputs import Output
from minerd.tasks.rounds import Provenance
from minerd_protocol._wording.formats import plural


@dataclass
class Completed:
    job: ReportJob
    digest: str  # Of findings.json.
    follow_up: FollowUp
    environment: Mapping[str, str]  # For git.

    @cached_property
    def published(self) -> Published:
        published = Published.read(self.job.run, self.digest)
        self.follow_up.put_on(published.findings)
        return published

    @cached_property
    def activity(self) -> Activity:
        return Activity(self.job.cut)

    @cached_property
    def analysts(self) -> dict[str, Provenance]:
        outputs = (Output(self.job.run, task.id) for task in self.job.cut.tasks)
        return {output.task_id: Provenance.of(output.required()) for output in outputs}

    def is_lower_bound(self, finding: PublishedFinding) -> bool:
        """A rule cites all that it finds. A model may cite only some."""
        return any(self.analysts[item.task].analyst != "signals" for item in finding.evidence)

    @property
    def projects(self) -> list[str]:
        """Those that the run named, then the folders of its sessions, the busiest first."""
        worked_in = Counter(cycle.project for cycle in self.activity.cycles).most_common()
        return list(dict.fromkeys([*self.job.coverage["projects"], *dict(worked_in)]))

    @cached_property
    def compared(self) -> Compared:
        findings = self.published.findings
        if split := self.follow_up.split:
            splits = {finding.id: split for finding in findings}
        else:
            wanted = (finding for finding in findings if not finding.is_dismissed)
            named = self.job.coverage["projects"]
            splits = default_splits(wanted, named, self.environment, self.job.zone)
        compared = compare(self.job.run_id, findings, splits, self.activity, self.is_lower_bound)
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
