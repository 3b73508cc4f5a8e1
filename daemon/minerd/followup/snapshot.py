"""Makes the `earlier.json` that a completed run hands to its repeat. It blocks."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from minerd.followup.completed import CompletedRun
from minerd.followup.earlier import EarlierFinding, EarlierRunSnapshot, EarlierSession
from minerd.followup.gist import gist_of
from minerd.followup.past import Past
from minerd.followup.tracks import Track
from minerd.publish.cut_cycles import CutCycles


def snapshot(run: CompletedRun) -> EarlierRunSnapshot:
    """A mark outlives a run that missed its finding."""
    cycles, past, method = run.cycles, run.past, run.method
    sessions = [*_sessions(cycles), *(_still_gone(past) if past else ())]
    indexes = {session.source: index for index, session in enumerate(sessions)}
    last_lines = {source: past.earlier.last_lines[source] for source in past.gone} if past else {}
    return EarlierRunSnapshot(
        run_id=run.facts.run_id,
        last_date=run.facts.coverage["lastDate"],
        findings=[_as_earlier(t, method, indexes) for t in run.tracks() if t.findings or t.mark],
        last_lines=last_lines | {source: s.last_line for source, s in cycles.sessions.items()},
        groups=cycles.first_tasks(),
        sessions=sessions,
        method=method,
    )


def _sessions(cycles: CutCycles) -> Iterator[EarlierSession]:
    for source, session in cycles.sessions.items():
        yield EarlierSession(
            source=source,
            session_id=session.listed["sessionId"],
            project=session.listed["project"],
            project_name=session.listed.get("projectName", ""),
            harness=session.listed["harness"],
            cycles=[(cycle.start, cycle.model) for cycle in session.cycles.values()],
        )


def _still_gone(past: Past) -> Iterator[EarlierSession]:
    cycles = defaultdict(list)
    for cycle in past.gone_cycles:
        cycles[cycle.source].append((cycle.start, cycle.model))
    for source, session in past.gone.items():
        yield session.model_copy(update={"cycles": cycles[source], "age": session.age + 1})


def _as_earlier(track: Track, method: str, indexes: dict[str, int]) -> EarlierFinding:
    known: dict[str, Any] = {
        "id": track.id,
        "mark": track.mark,
        "cycles": sorted((indexes[cycle.source], cycle.start) for cycle in track.cycles),
        "reach": track.reach,
        "lower_bound": track.lower_bound,
        "reason": track.lapse,
    }
    if not track.findings:
        assert track.ancestor is not None
        return track.ancestor.model_copy(update=known)
    first, evidence = track.findings[0], [item for f in track.findings for item in f.counted]
    occurrences = max(first.occurrences, len(track.cycles))
    gist = sorted(gist_of(evidence)) if occurrences > 1 or track.mark else []
    return EarlierFinding(
        title=track.title,
        kind=track.kind,
        occurrences=occurrences,
        last_date=max(finding.last_date for finding in track.findings),
        key=track.ancestor.key if track.ancestor else first.key,
        places=[(item.session_id, item.line, item.time) for item in evidence],
        method=method,
        gist=track.ancestor.gist if track.ancestor else gist,
        **known,
    )
