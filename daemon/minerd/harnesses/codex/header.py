"""Tells a rollout from other files, and reads what its header says."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from minerd.harnesses.codex.items import to_entries
from minerd.harnesses.entry import Header
from minerd.harnesses.fields import MISSHAPEN, count, milliseconds, string
from minerd.harnesses.presence import Way
from minerd.harnesses.records import Record

_TIMED_UUID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")
_DELEGATED = ("subagent", "guardian_review", "memory_consolidation")
_WAYS: dict[str, Way] = {
    "codex_sdk_ts": "front end",
    "codex_python_sdk": "library",
    "codex_exec": "shell",
}
_FOLDER = re.compile(r"<cwd>([^<\n]+)</cwd>|^Current working directory: (.+)$", re.M)


def find_header(opening: Sequence[Record]) -> Header | None:
    record = opening[-1]
    meta = record.get("payload")
    if record.get("type") != "session_meta" or not isinstance(meta, dict):
        return None
    time = milliseconds(meta.get("timestamp")) or milliseconds(record.get("timestamp"))
    id, folder = string(meta.get("id")), string(meta.get("cwd"))
    return Header(
        "codex",
        id,
        folder,
        time,
        repository=_git(meta, "repository_url"),
        branch=_git(meta, "branch"),
        started_by=_parent_thread(meta),
    )


def _parent_thread(meta: Record) -> str:
    match meta.get("source"):
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(id)}}}:
            return id
        case {"subagent": _}:
            return string(meta.get("parent_thread_id"))
    return ""


def find_bare_header(opening: Sequence[Record]) -> Header | None:
    """The first format has no envelopes, and names its folder only in a message, if at all."""
    if not opening or not is_bare_header(opening[0]):
        return None
    if not any(each.get("record_type") == "state" or _is_prompt(each) for each in opening):
        return None
    project = ""
    for record in opening[1:]:
        try:
            context = "\n".join(e.text for e in to_entries(record) if e.kind == "system")
        except MISSHAPEN:
            continue
        if found := _FOLDER.search(context):
            project = project or found[1] or found[2]
    meta = opening[0]
    time = milliseconds(meta["timestamp"])
    return Header(
        "codex",
        meta["id"],
        project,
        time,
        repository=_git(meta, "repository_url"),
        branch=_git(meta, "branch"),
    )


def _git(meta: Record, fact: str) -> str:
    git = meta.get("git")
    return string(git.get(fact)) if isinstance(git, dict) else ""


def is_bare_header(record: Record) -> bool:
    return "type" not in record and "timestamp" in record and bool(string(record.get("id")))


def _is_prompt(record: Record) -> bool:
    match record:
        case {"type": "message", "role": "user", "content": [{"type": "input_text"}, *_]}:
            return True
    return False


def time_in(uuid: str) -> int:
    found = _TIMED_UUID.match(uuid)
    return int(found[1] + found[2], 16) if found else 0


class Thread(NamedTuple):
    """What the `session_meta` of the file's own thread says."""

    id: str = ""
    provider: str = "openai"
    delegated: bool = False
    forked: bool = False
    first_own_ordinal: int = 0
    time: int = 0
    way: Way | None = None  # It was begun without Codex's own screen.
    served: bool = False  # Another agent began it, through the MCP server.
    scheduled: bool = False
    paginated: bool = False  # Each command's end is stored.

    def is_older(self, id: str, started_at: int) -> bool | None:
        """Whether a turn began before the thread did. None if nothing tells."""
        if not self.time:
            return None
        if began := time_in(id):
            return began < self.time
        return started_at // 1000 < self.time // 1000 if started_at else None


def thread_of(meta: Record) -> Thread:
    id, source, purpose = string(meta.get("id")), meta.get("source"), meta.get("thread_source")
    internal = isinstance(source, dict) and ("subagent" in source or "internal" in source)
    program = meta.get("originator")
    unnamed = program in (None, "codex_cli_rs")
    way = _WAYS.get("codex_exec" if unnamed and source == "exec" else string(program))
    return Thread(
        id,
        string(meta.get("model_provider")) or "openai",
        internal or purpose in _DELEGATED or program == "Claude Code",
        bool(meta.get("forked_from_id") or meta.get("history_base")),
        count(meta.get("subagent_history_start_ordinal")),
        time_in(id) or milliseconds(meta.get("timestamp")),
        way,
        unnamed and source == "mcp",
        purpose == "automation",
        meta.get("history_mode") == "paginated",
    )
