"""A scratch user: a home folder, a history, and the real `miner` and `minerd` to run in it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path

import pexpect
import psutil

from minerd_client import Client
from minerd_client.cli.daemon import stop_daemon
from minerd_protocol.daemon import AttachParams
from minerd_protocol.errors import DaemonUnavailable
from support.history import Session
from support.preloaded import preloader
from support.raw import Raw
from support.waiting import wait_for

BIN = Path(sys.executable).parent
TESTS = Path(__file__).parents[1]


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _may_be_on_path(folder):
    """No test is to find the developer's own Claude Code or Codex, but all need the shell."""
    return Path(folder, "sh").exists() or not any(
        Path(folder, name).exists() for name in ("claude", "codex")
    )


class Home:
    def __init__(self, path=None, *, preloaded=False):
        """`preloaded` makes forks of its daemon, its workers and the commands of `miner()`."""
        # pytest's own folders can be too deep for a socket's path.
        self.path = path or Path(tempfile.mkdtemp(prefix="minerd-test-", dir="/tmp")).resolve()
        self.minerd = self.path / "minerd"
        self.source = self.path / ".pi/agent/sessions"
        self.workdir = self.path / "llm_session_analyze"
        self.socket = self.minerd / "minerd.sock"
        self.env = {
            "PATH": os.pathsep.join([str(BIN), *filter(_may_be_on_path, os.get_exec_path())]),
            "HOME": str(self.path),
            "MINERD_HOME": str(self.minerd),
            "PYTHONPATH": os.pathsep.join(map(str, [TESTS / "support/startup", TESTS])),
            "TZ": "UTC",
            "LANG": "C.UTF-8",
        }
        if preloaded and sys.platform == "linux" and "COLD_STARTS" not in os.environ:
            self.env["PRELOADED_DAEMON"] = preloader("daemon", "")
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # First those that could start the daemon again.
        for process in self._started:
            process.kill()
            process.wait()
        with suppress(DaemonUnavailable):
            stop_daemon(self.env)
        for process in self._started:
            with suppress(BrokenPipeError), process:
                pass
        shutil.rmtree(self.path)

    def add(self, session, name=None):
        return session.write(self.source / (name or f"{session.records[0]['id']}.jsonl"))

    def add_corrections(self, sessions=3, cwd="/home/dev/shop"):
        """Sessions a week apart, in each of which the changelog is forgotten."""
        for week in range(sessions):
            session = Session(cwd, f"2026-03-{2 + 7 * week:02}T12:00:00Z", id=f"week-{week}")
            session.human(f"Release version 1.{week}").bash(f"git tag v1.{week}")
            session.assistant(f"Tagged v1.{week} and pushed.")
            session.turn("you forgot to update the changelog again", "Sorry. It is updated now.")
            self.add(session, f"{Path(cwd).name}/week-{week}.jsonl")

    def configure(self, text):
        self.minerd.mkdir(0o700, exist_ok=True)
        (self.minerd / "config.toml").write_text(text)

    def miner(self, *arguments, status=0, env=None, cwd=None):
        env = self.env | (env or {})
        if "PRELOADED_DAEMON" in env:
            env["PRELOADED_COMMAND"] = preloader("client", "")
        done = subprocess.run(
            [BIN / "miner", *map(str, arguments)],
            env=env,
            cwd=cwd or self.path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **how):
        return json.loads(self.miner(*arguments, "--json", **how).stdout)

    def refusal(self, *arguments, status=1, **how):
        return self.json(*arguments, status=status, **how)["error"]

    def mine(self, *arguments, **how):
        """Returns the run's folder."""
        return Path(self.json("mine", "--all-projects", "--yes", *arguments, **how)["path"])

    def spawn(self, program, *arguments, env=None, **how):
        how = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        } | how
        command = [program, *map(str, arguments)]
        process = subprocess.Popen(
            command, env=self.env | (env or {}), cwd=self.path, text=True, **how
        )
        self._started.append(process)
        return process

    def terminal(self, *arguments, cwd=None):
        return pexpect.spawn(
            str(BIN / "miner"),
            list(map(str, arguments)),
            env=self.env | {"TERM": "xterm"},
            cwd=str(cwd or self.path),
            encoding="utf-8",
            dimensions=(40, 160),
        )

    def client(self, agent=None, pid=None, **how):
        attach = AttachParams(agent_id=agent, pid=pid) if agent else None
        return Client(environment=self.env, cwd=str(self.path), agent=attach, **how)

    def raw(self):
        return Raw(self.socket)

    def daemon(self):
        with self.client() as client:
            return psutil.Process(client.daemon_status().daemon.pid)

    def hold_next_worker(self, *, of_a_run=True):
        """The next worker suspends itself, which holds its work where it is."""
        (self.path / ("hold-next-worker" if of_a_run else "hold-any-worker")).touch()

    def held_worker(self):
        daemon = self.daemon()

        def suspended():
            with suppress(psutil.Error):
                return [c for c in daemon.children() if c.status() == psutil.STATUS_STOPPED]
            return []

        return wait_for(suspended)[0]

    def kill_daemon(self):
        daemon = self.daemon()
        daemon.kill()
        wait_for(lambda: not is_running(daemon))

    def log(self):
        """A thread writes it. Wait for an event, or stop the daemon to be sure of having all."""
        lines = (self.minerd / "state/minerd.log").read_text().split("\n")[:-1]
        return list(map(json.loads, lines))

    def whole_log(self):
        self.miner("daemon", "stop")
        return self.log()

    def customize(self, code):
        """Has the daemon and its workers run `code` first. A running daemon is stopped."""
        with suppress(DaemonUnavailable):
            stop_daemon(self.env)
        self.env["CUSTOM_CODE"] = code = textwrap.dedent(code)
        if "PRELOADED_DAEMON" in self.env:
            self.env["PRELOADED_DAEMON"] = preloader("daemon", code)


def confirmed(client, **options):
    """Takes a run over all projects through its intake."""
    run = client.run_open().run_id
    selected = client.run_select(run=run, selection={"allProjects": True})
    return client.run_confirm(run=run, coverage_id=selected.coverage_id, **options)


def findings(folder):
    return json.loads((Path(folder) / "findings.json").read_text())["findings"]


def record(folder):
    return json.loads((Path(folder) / "run.json").read_text())


def edit_lease(folder, **daemon):
    stored = record(folder)
    stored["lease"]["daemon"] |= daemon
    (Path(folder) / "run.json").write_text(json.dumps(stored))


def marked_processes(run_id):
    def is_marked(process):
        with suppress(psutil.Error):
            return process.environ().get("MINERD_RUN", "").startswith(run_id)
        return False

    return list(filter(is_marked, psutil.process_iter()))


def idle_process(home, **how):
    """A process that does nothing until it is ended."""
    process = home.spawn("sh", "-c", "echo ready; read line", stdin=subprocess.PIPE, **how)
    assert process.stdout.readline() == "ready\n"
    return process
