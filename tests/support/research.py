"""Scripts for a research child, and a look at what it leaves."""

import json
from contextlib import suppress

import psutil

from minerd_protocol import PROMPT_MARK
from support.home import is_running
from support.model import Handler, Model, Use
from support.waiting import wait_for

# A plain job, one in a session of its own, and one that has no environment either.
_JOBS = "".join(
    f"{how} sleep 600 >/dev/null 2>&1 & echo $! >> jobs.tmp; "
    for how in ("", "setsid", "env -i setsid")
)
LEAVES_JOBS = Use("bash", command=f"{_JOBS}mv jobs.tmp jobs; until [ -e go ]; do sleep 0.02; done")


def in_turn(*replies):
    """A script that gives these replies, and then the last one again."""
    left = list(replies)
    return lambda prompt, number: left.pop(0) if len(left) > 1 else left[0]


def with_child(child, host):
    """A script for a model that both a research child and its host ask."""
    return lambda prompt, number: child if prompt.startswith(PROMPT_MARK) else host(prompt, number)


def put_first_on_path(home, tmp_path, script):
    (tmp_path / "pi").write_text(script)
    (tmp_path / "pi").chmod(0o755)
    home.env["PATH"] = f"{tmp_path}:{home.env['PATH']}"


def scratch_folders(home):
    return list((home.minerd / "state/research").glob("*"))


def all_started(home):
    """Once the child is at `LEAVES_JOBS`: its processes, and the jobs that it has left."""
    jobs = home.path / "jobs"
    wait_for(jobs.exists)
    started = [psutil.Process(int(pid)) for pid in jobs.read_text().split()]
    jobs.unlink()
    (folder,) = scratch_folders(home)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("MINERD_RUN", "").endswith(folder.name):
                started.append(process)
    return started


def nothing_is_left(home, started):
    return not any(map(is_running, started)) and not scratch_folders(home)


class ParallelModel(Model):
    """A call whose one argument is `each`, a list, stands for several calls in one message."""

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _Fanning


class _Fanning(Handler):
    def answer(self, status, kind, body):
        first, gap, rest = body.partition("\n\n")
        if '{\\"each\\"' in first:
            chunk = json.loads(first.removeprefix("data: "))
            calls = chunk["choices"][0]["delta"]["tool_calls"]
            call = calls.pop()
            for index, arguments in enumerate(json.loads(call["function"]["arguments"])["each"]):
                function = call["function"] | {"arguments": json.dumps(arguments)}
                calls.append(call | {"index": index, "id": f"call{index}", "function": function})
            first = f"data: {json.dumps(chunk)}"
        super().answer(status, kind, first + gap + rest)
