"""The jobs of the `signals` analyst. It writes Markdown and is checked like any other.

The daemon imports this to name the jobs, so the rules are imported only where they run.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from minerd.cut.finished import CutTask
from minerd.cut.passage import Passage
from minerd.findings.checks import Snippet, check_analysis, check_synthesis
from minerd.findings.finding import Draft, Finding, Merge, Synthesis
from minerd.findings.markdown import write_analysis, write_synthesis
from minerd.tasks.outputs import Accepted, Output, commit_together
from minerd.tasks.rounds import MergedFindings, Round
from minerd_protocol.errors import OutputRefused

NAME = "signals"


@dataclass(slots=True)
class SignalsJob:
    run: Path
    tasks: Sequence[CutTask]


def detect(passages: Sequence[Passage]) -> list[Draft]:
    from minerd.analysts.signals import table

    return table.detect(passages)


def analyse(job: SignalsJob) -> int:
    """Returns how many citations it had to withdraw, which is none unless a rule is at fault."""
    withdrawn, checked = 0, []
    for task in job.tasks:
        passages = task.passages()
        snippet, drafts = Snippet(task.id, passages), detect(passages)
        output = Output(job.run, task.id)
        accepted = Accepted(output.last_attempt() + 1, NAME, "proven", task.digests)
        try:
            accepted.findings = check_analysis(text := _write(drafts), snippet)
        except OutputRefused:
            # A rule that misquotes some unforeseen text must not block the whole run.
            withdrawn += sum(_withdraw_misquotes(draft, snippet) for draft in drafts)
            accepted.findings = check_analysis(text := _write(drafts), snippet)
        checked.append((output, text, accepted))
    commit_together(checked)
    return withdrawn


def _write(drafts: Sequence[Draft]) -> str:
    return write_analysis([d for d in drafts if not all(c.context for c in d.citations)])


def _withdraw_misquotes(draft: Draft, snippet: Snippet) -> int:
    cited = draft.citations
    draft.citations = [c for c in cited if not isinstance(snippet.evidence(c, draft.kind), str)]
    return len(cited) - len(draft.citations)


def synthesise(job: SignalsJob) -> None:
    """One round of one task, since code has no context to run out of."""
    standing = MergedFindings.after_analysis(job.run, (task.id for task in job.tasks))
    findings = standing.findings
    output = Output(job.run, "R1/S0001")
    planned = Round(1, True, {output.task_id: list(findings)})
    planned.save(job.run)
    text = write_synthesis(_merge(standing))
    accepted = Accepted(output.next_attempt(), NAME, "proven", planned.digests(findings))
    accepted.synthesis = check_synthesis(text, findings)
    output.commit(text, accepted)


def _merge(standing: MergedFindings) -> Synthesis:
    from minerd.analysts.signals import table

    whole = Synthesis()
    own: list[Finding] = []
    for f in standing.findings.values():
        if standing.analysts[f.id.partition("/")[0]].analyst == NAME:
            own.append(f)
        else:  # Another analyst's finding has no key to be merged by.
            whole.merges.append(Merge(f.title, f.kind, f.prose, f.proposal, f.key, [f.id]))
    part = table.merge(own)
    whole.merges += part.merges
    whole.dropped += part.dropped
    return whole
