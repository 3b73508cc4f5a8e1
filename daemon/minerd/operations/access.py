"""Which history an agent's tools may read, and the user's approvals that decide it."""

import os
from collections.abc import Collection
from dataclasses import dataclass

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.catalog.index import OnProgress
from minerd.catalog.listing import Listing
from minerd.catalog.projects.atlas import Project
from minerd.catalog.projects.matching import Match
from minerd.operations.history import Covered
from minerd.operations.services import Services
from minerd.sessions.approvals import Approval
from minerd_protocol._remedies import by_host, remedy
from minerd_protocol._wording import access_text
from minerd_protocol.access import AllowParams, ApprovalList, ProjectApproval, RevokeParams
from minerd_protocol.errors import ConfirmationNeeded, InvalidParams, NoSessions
from minerd_protocol.selection import PreviewParams, Selection


@dataclass
class Reach:
    """The sessions of some projects, and of none that merely lie in their folders."""

    projects: Collection[Project]

    def sessions(self, covered: Covered) -> list[Listing]:
        # Each query may have an atlas of its own, so projects are compared by path.
        paths, locations = {each.path for each in self.projects}, covered.atlas.locations
        return [s for s in covered.chosen.sessions if locations[s.place].project.path in paths]


async def cover(
    services: Services, caller: Caller, selection: Selection, on_progress: OnProgress
) -> Covered:
    """With the sessions that other agents are still writing, and without the caller's own."""
    ongoing = selection.model_copy(update={"include_ongoing": True})
    return await services.history.cover(caller, PreviewParams(selection=ongoing), on_progress)


async def approved(services: Services, covered: Covered) -> Reach:
    return Reach(await run_sync(services.approvals.among, covered.atlas.projects))


async def project_of(covered: Covered) -> Project | None:
    """The one that the selection's folder is in. None if minerd knows of none there."""
    project = await run_sync(lambda: Match(covered.atlas, covered.selection.projects[0]).project)
    return project if project and project.path else None


async def allow(
    services: Services, caller: Caller, params: AllowParams, on_progress: OnProgress
) -> ProjectApproval:
    covered = await cover(services, caller, _selection(params.project), on_progress)
    folder = covered.selection.projects[0]
    if not (project := await project_of(covered)):
        if not await run_sync(os.path.isdir, folder):
            hint = "`miner projects` lists the projects that have history."
            raise NoSessions(f"{folder} is neither a folder nor a project.", hint)
        project = Project(path=await run_sync(os.path.realpath, folder))  # Its history is to come.
    if not params.confirmed:
        question, terms = access_text.question(project.path, str(caller.home))
        hint = remedy("{}.", by_host(terminal="To agree, pass --yes", tools="Only the user can"))
        raise ConfirmationNeeded(f"{question}\n{terms}", hint, project=project.path)
    return _shown(await run_sync(services.approvals.add, project))


async def revoke(
    services: Services, caller: Caller, params: RevokeParams, on_progress: OnProgress
) -> ApprovalList:
    if params.all_projects:
        if params.project:
            raise InvalidParams("A project was named along with all.", "Give one of the two.")
        return listed(await run_sync(services.approvals.remove, lambda _: True))
    # By the stored path first, which needs no history and works for a project that is gone.
    typed = caller.project(params.project or ".")
    paths = {typed, await run_sync(os.path.realpath, typed)}
    removed = await run_sync(services.approvals.remove, lambda each: each.project in paths)
    if not removed:
        covered = await cover(services, caller, _selection(params.project), on_progress)
        if not (project := await project_of(covered)):
            if not await run_sync(os.path.isdir, typed):
                hint = "`miner access` lists the approvals."
                raise NoSessions(f"{typed} is neither a folder nor a project.", hint)
        else:
            path = project.path
            removed = await run_sync(services.approvals.remove, lambda each: each.project == path)
    return listed(removed)


def listed(approvals: list[Approval]) -> ApprovalList:
    return ApprovalList(approvals=list(map(_shown, approvals)))


def _selection(project: str | None) -> Selection:
    return Selection(projects=[project or "."])


def _shown(approval: Approval) -> ProjectApproval:
    return ProjectApproval(project=approval.project, approved_at=approval.time)
