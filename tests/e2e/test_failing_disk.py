"""Whichever write, flush or rename fails, the run is as before or as after, and can go on."""

import errno
import json
import os
from pathlib import Path

import pytest

from minerd.operations.verify import verify
from minerd_protocol.errors import SystemFailure
from support.home import findings

SHARDS = 4
NEVER = 10**6


def carry_out(client, run):
    """From intake or from any stop, as far as it goes."""
    info = client.run_show(run=run)
    if info.state in ("blocked", "interrupted"):
        info = client.run_resume(run=run)
    if info.state == "intake":
        selected = client.run_select(run=run, selection={"allProjects": True})
        info = client.run_confirm(run=run, coverage_id=selected.coverage_id)
    warnings = info.warnings
    if info.state == "confirmed":
        client.run_prepare(run=run)
    return client.run_watch(run=run), warnings


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("shard", "code", "lasting"),
    [*((shard, errno.ENOSPC, False) for shard in range(SHARDS)), (1, errno.EIO, True)],
)
def test_every_operation_of_a_small_run_may_fail(home, shard, code, lasting):
    plan = home.path / "plan.json"
    home.env["FAILING_DISK"] = str(plan)
    home.customize("import support.failing_disk")

    def fail_at(n):
        plan.write_text(json.dumps({"left": n, "errno": code, "lasting": lasting}))

    home.add_corrections(1)
    fail_at(NEVER)
    with home.client() as client:
        expected = findings(carry_out(client, client.run_open().run_id)[0].path)
        fail_at(NEVER)
        carry_out(client, client.run_open().run_id)
        operations = NEVER - json.loads(plan.read_text())["left"]
        assert operations > 50
        for n in range(1 + shard, operations + 1, SHARDS + lasting):
            run = client.run_open().run_id
            fail_at(n)
            try:
                info, warnings = carry_out(client, run)
                said = info.failure.message if info.failure else " ".join(warnings)
            except SystemFailure as error:
                info, said = client.run_show(run=run), error.message
            assert json.loads(plan.read_text())["left"] <= 0
            # Only the release of a completed run fails in silence: its free lock says the same.
            assert os.strerror(code) in said or (info.state, said) == ("completed", ""), n
            fail_at(NEVER)
            assert client.run_list().broken == []
            info, _ = carry_out(client, run)
            assert (info.state, findings(info.path)) == ("completed", expected), n
            assert verify(Path(info.path)).problems == [], n
    assert not list(home.workdir.rglob("*.tmp"))
