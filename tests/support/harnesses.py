"""Builds Claude Code transcripts and Codex rollouts for tests, in the shapes that they write."""

import copy
import json
import uuid
from datetime import datetime, timedelta

from support.history import Session

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class _Log:
    encode, write, _stamp = Session.encode, Session.write, Session._stamp

    def __init__(self, cwd, start):
        self.cwd, self.now, self.records = cwd, datetime.fromisoformat(start), []

    def _tick(self):
        self.now += timedelta(seconds=3)
        return self._stamp()

    def turn(self, prompt, answer="Done."):
        return self.human(prompt).assistant(answer)


def _unique(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


class ClaudeCode(_Log):
    """Each method appends records, a few seconds apart, and returns self."""

    def __init__(self, cwd="/home/dev/shop", start="2026-03-10T12:00:00Z", **envelope):
        super().__init__(cwd, start)
        self.leaf = None
        self.envelope = {"sessionId": str(uuid.uuid4()), "version": "2.1.140", **envelope}

    def add(self, type, **fields):
        links = {"parentUuid": self.leaf, "uuid": str(uuid.uuid4()), "timestamp": self._tick()}
        self.records.append({"type": type, "cwd": self.cwd, **links, **self.envelope, **fields})
        self.leaf = self.records[-1]["uuid"]
        return self

    def human(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def response(self, *blocks, output=20, model="claude-opus-4", used=(), **fields):
        """A record for each block. Only the last has the whole count of output tokens."""
        id = _unique("msg")
        for block in blocks:
            usage = {"input_tokens": 5, "cache_read_input_tokens": 100}
            usage["output_tokens"] = output if block is blocks[-1] else 1
            usage |= dict(used)
            message = {"id": id, "model": model, "content": [block], "usage": usage}
            self.add("assistant", message=message, **fields)
        return self

    def assistant(self, text, **fields):
        return self.response({"type": "text", "text": text}, **fields)

    @staticmethod
    def use(name, **input):
        return {"type": "tool_use", "id": _unique("toolu"), "name": name, "input": input}

    def result(self, use, output, failed=False, **fields):
        block = {"type": "tool_result", "tool_use_id": use["id"], "content": output}
        return self.human([block | {"is_error": failed}], **fields)

    def call(self, name, output="ok", *, failed=False, beside=None, **input):
        use = self.use(name, **input)
        return self.response(use).result(use, output, failed, **beside or {})

    def bash(self, command, output="", exit_code=0):
        output = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.call("Bash", output, failed=bool(exit_code), command=command)

    def aborted(self):
        return self.human([{"type": "text", "text": "[Request interrupted by user]"}])

    def queued(self, text, mode="prompt"):
        attachment = {"type": "queued_command", "prompt": text, "commandMode": mode}
        return self.add("attachment", attachment=attachment)

    def queue(self, operation, **fields):
        record = {"type": "queue-operation", "operation": operation, "timestamp": self._tick()}
        self.records.append({**record, "sessionId": self.envelope["sessionId"], **fields})
        return self

    def compacted(self):
        self.add("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=self.leaf)
        return self.human("What happened so far.", isCompactSummary=True)

    def fork(self):
        fork = ClaudeCode(self.cwd, self._stamp(), version=self.envelope["version"])
        fork.records, fork.leaf = copy.deepcopy(self.records), self.leaf
        return fork


class Codex(_Log):
    """Without `turn_ids`, as versions wrote before they stored the start and end of a turn."""

    def __init__(self, cwd="/home/dev/shop", start="2026-03-10T12:00:00Z", turn_ids=True, **meta):
        super().__init__(cwd, start)
        self.turn_ids, self.turn_id, self.responses = turn_ids, None, 0
        self.id = self._timed_id()
        self.add("session_meta", id=self.id, timestamp=self._stamp(), cwd=cwd, **meta)

    def _timed_id(self):
        time = f"{int(self.now.timestamp() * 1000):012x}"
        return str(uuid.UUID(f"{time}7{uuid.uuid4().hex[13:]}"))

    def add(self, kind, **payload):
        self.records.append({"timestamp": self._tick(), "type": kind, "payload": payload})
        return self

    def event(self, type, **fields):
        return self.add("event_msg", type=type, **fields)

    def item(self, type, **fields):
        return self.add("response_item", type=type, **fields)

    def user(self, *texts, **fields):
        content = [{"type": "input_text", "text": text} for text in texts]
        return self.item("message", role="user", content=content, **fields)

    def begin(self, **fields):
        if self.turn_ids:
            self.turn_id = fields.pop("turn_id", None) or self._timed_id()
            self.event("task_started", turn_id=self.turn_id, **fields)
        return self.add("turn_context", model="gpt-5", effort="high")

    def human(self, text):
        return self.begin().queued(text)

    def queued(self, text):
        return self.user(text).event("user_message", message=text)

    def tokens(self, *, new=True):
        """Each response reads 100 tokens, 60 of them from the cache, and writes 20."""
        self.responses += new
        last = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 20}
        total = {name: count * self.responses for name, count in last.items()}
        return self.event(
            "token_count", info={"total_token_usage": total, "last_token_usage": last}
        )

    def assistant(self, text):
        self.event("agent_message", message=text)
        self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])
        self.tokens().tokens(new=False)
        return self.event("task_complete") if self.turn_ids else self

    def call(self, name, output, given, *, ends=()):
        """Text is the input of a custom tool. `ends` are the items of calls within a script."""
        id, custom = _unique("call"), isinstance(given, str)
        kind = "custom_tool_call" if custom else "function_call"
        input = {"input": given} if custom else {"arguments": json.dumps(given)}
        self.item(kind, call_id=id, name=name, **input).tokens()
        for item in ends:
            item = {"id": f"exec-{uuid.uuid4()}", **item}
            self.event("item_completed", turn_id=self.turn_id, item=item)
        return self.item(f"{kind}_output", call_id=id, output=output)

    def script(self, source, *printed, ends=(), error=None):
        texts = [f"Script {'failed' if error else 'completed'}\nWall time 0.1 seconds\nOutput:\n"]
        texts += [each if isinstance(each, str) else json.dumps(each) for each in printed]
        texts += [f"Script error:\n{error}"] if error else []
        output = [{"type": "input_text", "text": text} for text in texts]
        return self.call("exec", output, source, ends=ends)

    def imported(self, prompt, *answers, began):
        """A turn of another harness, whose prompt has the time `began`."""
        turns = sum(record["payload"].get("type") == "task_started" for record in self.records)
        id = f"external-import-turn-{turns + 1}"
        seconds = int(datetime.fromisoformat(began).timestamp())
        self.event("task_started", turn_id=id, started_at=seconds)
        self.event("user_message", message=prompt).user(prompt)
        for text in answers:
            self.event("agent_message", message=text)
            self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])
        return self.event("task_complete", turn_id=id)

    def bash(self, command, output="", exit_code=0):
        header = f"Wall time: 1.5 seconds\nProcess exited with code {exit_code}\nOutput:\n"
        return self.call("exec_command", header + output, {"cmd": command})

    def aborted(self):
        self.user("<turn_aborted>\nThe user interrupted the previous turn.\n</turn_aborted>")
        return self.event("turn_aborted", reason="interrupted")

    def fork(self, **meta):
        """A day later. Its copies bear the time at which they were made."""
        later = (self.now + timedelta(days=1)).isoformat()
        fork = Codex(self.cwd, later, self.turn_ids, forked_from_id=self.id, **meta)
        fork.records += [record | {"timestamp": fork._stamp()} for record in self.records]
        fork.responses = self.responses
        return fork
