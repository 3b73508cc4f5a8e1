"""Worker pools, with real workers."""

import os
import time
from contextlib import suppress

import anyio
import psutil
import pytest
from anyio.to_thread import run_sync

from minerd.processes.pool import Pool
from minerd_protocol.errors import InternalError, SystemFailure
from support.waiting import wait_for

pytestmark = pytest.mark.anyio


def workers():
    def is_worker(child):
        with suppress(psutil.NoSuchProcess):  # One that has just exited.
            return "minerd.app.worker" in child.cmdline()

    return list(filter(is_worker, psutil.Process().children()))


async def test_no_more_workers_run_than_the_daemon_has_slots_and_none_is_left():
    seen = set()

    async def note(job, pid):
        seen.add(pid)
        assert len(workers()) <= 2

    await Pool(anyio.CapacityLimiter(2), 5).each(os.readlink, ["/proc/self"] * 20, note)
    assert 1 <= len(seen) <= 2
    assert workers() == []


async def test_a_worker_does_its_next_job_while_a_result_is_stored(tmp_path):
    folders, stored = [tmp_path / name for name in "abc"], []

    async def store(folder, _result):
        if folder == folders[0]:
            await run_sync(wait_for, folders[1].exists)
            assert not folders[2].exists()
        stored.append(folder)

    await Pool(anyio.CapacityLimiter(1), 1).each(os.mkdir, folders, store)
    assert stored == folders


async def test_a_small_job_gets_a_turn_while_an_endless_one_has_the_only_slot():
    slots, begun = anyio.CapacityLimiter(1), anyio.Event()

    async def note(job, result):
        begun.set()

    async with anyio.create_task_group() as group:
        group.start_soon(Pool(slots, 1).each, time.sleep, [0.01] * 100_000, note)
        await begun.wait()
        assert await Pool(slots, 1).call(abs, -3) == 3
        group.cancel_scope.cancel()
    assert workers() == []


async def test_a_jobs_exception_comes_back_without_its_message():
    with pytest.raises(InternalError) as raised:
        await Pool(anyio.CapacityLimiter(1), 1).call(int, "session text")
    assert raised.value.details["exception"] == "ValueError"
    assert "session text" not in str(raised.value.to_wire())


async def test_a_system_error_keeps_its_cause():
    with pytest.raises(SystemFailure, match="No such file or directory: /nowhere"):
        await Pool(anyio.CapacityLimiter(1), 1).call(os.stat, "/nowhere")
