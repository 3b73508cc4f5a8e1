"""Dates and revisions as people type them, and repositories that must not be trusted."""

import pytest

from minerd.base.git import blame, latest_commit
from minerd.followup.splits import typed_split
from minerd_protocol.errors import InvalidParams
from support.repository import ENVIRONMENT, commit, git


@pytest.fixture
def project(tmp_path):
    commit(tmp_path, "AGENTS.md", "2026-03-01T10:00:00Z")
    commit(tmp_path, "app.py", "2026-03-09T10:00:00Z")
    return tmp_path


def test_a_date_is_in_the_callers_zone_and_a_revision_has_its_commits_time(project):
    git(project, "tag", "1.2", "HEAD~1")
    git(project, "branch", "march-fix", "HEAD")
    head = git(project, "rev-parse", "HEAD")
    for typed, at in {
        " 2026-03-05 ": "2026-03-05T00:00:00+01:00",
        "5 March 2026": "2026-03-05T00:00:00+01:00",
        "HEAD~1": "2026-03-01T11:00:00+01:00",
        "1.2": "2026-03-01T11:00:00+01:00",
        "march-fix": "2026-03-09T11:00:00+01:00",
        head[:7]: "2026-03-09T11:00:00+01:00",
    }.items():
        split = typed_split(typed, ["/nowhere", str(project)], ENVIRONMENT, "Europe/Berlin")
        assert split.at.isoformat() == at, typed


@pytest.mark.parametrize(
    "typed", ["03/04/2026", "no-such-tag", "all", "0001", " ", "--all", "--output=x"]
)
def test_anything_else_is_refused_and_never_taken_for_an_option(project, typed):
    with pytest.raises(InvalidParams, match="neither a clear date nor a git revision"):
        typed_split(typed, [str(project)], ENVIRONMENT, "UTC")
    assert not (project / "x").exists()


def test_a_repositorys_configuration_runs_nothing(project):
    trap = project / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {project}/sprung\n")
    trap.chmod(0o755)
    signed = git(project, "cat-file", "commit", "HEAD").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n"
    )
    made = git(project, "hash-object", "-t", "commit", "-w", "--stdin", input=signed)
    git(project, "update-ref", "HEAD", made)
    (project / ".gitattributes").write_text("* filter=x diff=x\n")
    git(project, "config", "log.showSignature", "true")
    for name in (
        "gpg.program",
        "core.fsmonitor",
        "core.pager",
        "filter.x.clean",
        "diff.x.textconv",
    ):
        git(project, "config", name, str(trap))
    assert latest_commit(project, ENVIRONMENT, "HEAD").id == made
    assert latest_commit(project, ENVIRONMENT, "HEAD", "AGENTS.md").id != made
    assert latest_commit(project, ENVIRONMENT, ":AGENTS.md") is None
    assert "committer-time" in blame(project / "AGENTS.md", ENVIRONMENT)
    assert not (project / "sprung").exists()
    git(project, "log", "-1")
    assert (project / "sprung").exists()
