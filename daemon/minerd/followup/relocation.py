"""A project may have been moved, joined or renamed since the earlier run. Its sessions that are
gone, and the keys that hold its name, would then be those of a project that nobody works on."""

from pathlib import Path

from minerd.catalog.projects.atlas import Atlas
from minerd.catalog.projects.paths import key_of, last_name
from minerd.followup.earlier import EarlierRunSnapshot
from minerd.followup.stored import EARLIER


def in_todays_projects(data: bytes, atlas: Atlas) -> bytes:
    """Takes and gives the bytes of `earlier.json`. It blocks."""
    # The daemon starts sooner without the signals.
    from minerd.analysts.signals.failures import tool_failures

    snapshot = EarlierRunSnapshot.decode(data, Path(EARLIER))
    today, renamed = {}, {}
    for path in {session.project for session in snapshot.sessions if session.project}:
        location = atlas.locate(path)
        today[path] = atlas.by_key.get(key_of(path)) or (location and location.project)
    for index, session in enumerate(snapshot.sessions):
        if project := today.get(session.project):
            renamed[index] = session.project_name or last_name(session.project), project.name
            session.project, session.project_name = project.path, project.name
    for finding in snapshot.findings:
        names = dict(renamed[index] for index, _ in finding.cycles if index in renamed)
        if finding.key and finding.kind == tool_failures.KIND:
            finding.key = tool_failures.with_project_renamed(finding.key, names)
    return snapshot.encode()
