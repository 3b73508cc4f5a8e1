"""Builds Pi session files for tests."""

import json
import uuid
from datetime import UTC, datetime, timedelta


class Session:
    """A format 3 session. Each method appends entries, a few seconds apart, and returns self."""

    def __init__(self, cwd="/home/dev/shop", start="2026-03-10T12:00:00Z", **header):
        self.now = datetime.fromisoformat(start).astimezone(UTC)
        self.leaf = None
        defaults = {"type": "session", "version": 3, "id": str(uuid.uuid4()), "cwd": cwd}
        self.records = [{**defaults, "timestamp": self._stamp(), **header}]

    def _stamp(self):
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def at(self, moment):
        self.now = datetime.fromisoformat(moment).astimezone(UTC)
        return self

    def entry(self, type, **fields):
        self.now += timedelta(seconds=3)
        id = f"{len(self.records):08x}"
        envelope = {"type": type, "id": id, "parentId": self.leaf, "timestamp": self._stamp()}
        self.records.append({**envelope, **fields})
        self.leaf = id
        return self

    def message(self, role, **fields):
        sent = int(self.now.timestamp() * 1000) + 3000
        return self.entry("message", message={"role": role, "timestamp": sent, **fields})

    def human(self, text, **fields):
        return self.message("user", content=[{"type": "text", "text": text}], **fields)

    def queued(self, text):
        """A prompt typed while the previous entry was still being made."""
        return self.human(text, timestamp=int(self.now.timestamp() * 1000) - 1000)

    def assistant(self, text="", *, blocks=(), stop="stop", **fields):
        content = [{"type": "text", "text": text}] if text else []
        return self.message(
            "assistant",
            content=[*content, *blocks],
            provider="fake",
            model="m",
            stopReason=stop,
            **fields,
        )

    def call(self, tool, output="ok", *, failed=False, **arguments):
        """A tool call, and its result unless `output` is None."""
        id = f"call_{len(self.records)}"
        block = {"type": "toolCall", "id": id, "name": tool, "arguments": arguments}
        self.assistant(blocks=[block], stop="toolUse")
        if output is None:
            return self
        content = [{"type": "text", "text": output}]
        return self.message(
            "toolResult", toolCallId=id, toolName=tool, content=content, isError=failed
        )

    def script(self, *calls, error=None):
        """A script that made these calls, each a tool, its arguments and its error or None."""
        output = f"Script failed\nScript error:\nError: {error}" if error else "Script completed"
        result = self.call("codemode", output, failed=bool(error), code="…").records[-1]["message"]
        made = [
            {"id": f"{result['toolCallId']}/{number}", "name": tool, "arguments": arguments}
            | ({"status": "error", "error": failure} if failure else {"status": "ok"})
            for number, (tool, arguments, failure) in enumerate(calls, 1)
        ]
        result["nestedCalls"] = {"calls": made, "complete": True}
        return self

    def bash(self, command, output="", exit_code=0):
        if exit_code:
            output = f"{output or '(no output)'}\n\nCommand exited with code {exit_code}"
        return self.call("bash", output, failed=bool(exit_code), command=command)

    def edit(self, path, old="a", new="b", error=None):
        edits = [{"oldText": old, "newText": new}]
        return self.call("edit", error or "Edited.", failed=bool(error), path=path, edits=edits)

    def aborted(self, text=""):
        return self.assistant(text, stop="aborted", errorMessage="Request was aborted.")

    def provider_error(self, text):
        return self.assistant(stop="error", errorMessage=text)

    def turn(self, prompt, answer="Done."):
        return self.human(prompt).assistant(answer)

    def fork(self, **header):
        """A new session that starts with copies of this one's entries."""
        fork = Session(self.records[0]["cwd"], self._stamp(), **header)
        fork.records += self.records[1:]
        fork.leaf = self.leaf
        return fork

    def encode(self):
        lines = (json.dumps(r, ensure_ascii=False, separators=(",", ":")) for r in self.records)
        return "".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace")

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.encode())
        return path
