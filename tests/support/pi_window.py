"""Real Pi in RPC mode with the extension, and a scripted assistant and user."""

import json
import queue
import re
import subprocess
import threading
from pathlib import Path

from minerd_client.cli.hosts.pi import EXTENSION
from minerd_protocol import PROMPT_MARK
from support.answers import answer_to
from support.model import Use

NAVIGATOR = Path(__file__).with_name("navigator.ts")


def assistant(stop_at=None, **confirmation):
    """A model's script that does what each tool result says, until it would call `stop_at`."""
    task = {}

    def next_move(prompt):
        if "Guide the user through the entry" in prompt:
            return Use("miner_select", allProjects=True)
        if found := re.search(r"coverageId (\w+)", prompt):
            return Use("miner_confirm", coverageId=found[1], **confirmation)
        if found := re.search(r"(\S+) \(\w+\), attempt (\d+)", prompt):
            task.update(task=found[1], attempt=int(found[2]))
            return Use("miner_read_task", **task)
        if "pass the output to miner_report_output" in prompt:
            return Use("miner_report_output", **task, text=answer_to(prompt))
        if "Next: Call miner_next_task" in prompt:
            return Use("miner_next_task")
        if "Next: Call miner_finish" in prompt:
            return Use("miner_finish", coverageVerified=True, workersFinished=True)
        return {"start miner": Use("miner_start"), "go on": Use("miner_status")}.get(prompt)

    def script(prompt, number):
        if prompt.startswith(PROMPT_MARK) and "\nNext: " not in prompt:
            return None  # The prompt of a Pi child.
        move = next_move(prompt)
        return "Noted." if move is None or move.name == stop_at else move

    return script


class Window:
    def __init__(self, home, *arguments, extension=EXTENSION):
        loaded = [word for path in (extension, NAVIGATOR) if path for word in ("-e", path)]
        self.process = home.spawn("pi", "--mode", "rpc", *loaded, *arguments, stdin=subprocess.PIPE)
        self.events = []
        # What the user answers to a dialog.
        self.user = lambda dialog: True
        self._arrived = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        self.session = self.request("get_state")["data"]

    def _read(self):
        for line in self.process.stdout:
            self._arrived.put(json.loads(line))

    def send(self, **message):
        self.process.stdin.write(json.dumps(message) + "\n")
        self.process.stdin.flush()

    def until(self, **wanted):
        while True:
            self.events.append(event := self._arrived.get(timeout=60))
            assert event["type"] != "extension_error", event
            if event.get("method") in ("confirm", "input", "select"):
                answer = self.user(event)
                field = "confirmed" if event["method"] == "confirm" else "value"
                self.send(type="extension_ui_response", id=event["id"], **{field: answer})
            if all(event.get(key) == value for key, value in wanted.items()):
                return event

    def request(self, type, **fields):
        self.send(type=type, **fields)
        return self.until(type="response", command=type)

    def say(self, message):
        """Returns the last tool result once the assistant is done."""
        self.send(type="prompt", message=message)
        self.until(type="agent_settled")
        return self.results[-1] if self.results else None

    def command(self, message):
        """Returns what the user is told."""
        self.send(type="prompt", message=message)
        return self.until(method="notify")["message"]

    @property
    def results(self):
        ended = (event for event in self.events if event["type"] == "tool_execution_end")
        return [event["result"]["content"][0]["text"] for event in ended]

    def shown(self, method):
        return [event for event in self.events if event.get("method") == method]
