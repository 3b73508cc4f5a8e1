"""Tells a Claude Code transcript by its first records, and reads where and when it began."""

import re
from collections.abc import Sequence

from minerd.harnesses.entry import Header
from minerd.harnesses.fields import milliseconds, string
from minerd.harnesses.records import Record

_OWN_WORKTREES = re.compile(r"[/\\]\.claude[/\\]worktrees[/\\]")


def is_record(value: Record) -> bool:
    return isinstance(value.get("type"), str) and (
        "sessionId" in value or "leafUuid" in value or "messageId" in value
    )


def find_header(opening: Sequence[Record]) -> Header | None:
    """There is no header record, so the first message stands in. It ends `opening`."""
    record = opening[-1]
    message, session_id = record.get("message"), string(record.get("sessionId"))
    if record.get("type") not in ("user", "assistant") or not session_id:
        return None
    if not isinstance(message, dict) or "content" not in message:
        return None
    fork = record.get("forkedFrom")
    parent = string(fork.get("sessionId")) if isinstance(fork, dict) else ""
    # A subagent's records bear its parent's id, and so may those that a fork copied.
    return Header(
        harness="claude-code",
        session_id=session_id,
        project=string(record.get("cwd")),
        time=next(filter(None, (milliseconds(each.get("timestamp")) for each in opening)), 0),
        parent=f"{parent or session_id}.jsonl",
        main_worktree=_main_worktree(opening, string(record.get("cwd"))),
        branch=string(record.get("gitBranch")),
        started_by=session_id if record.get("isSidechain") is True else "",
    )


def _main_worktree(opening: Sequence[Record], cwd: str) -> str:
    """Where the worktree that the session starts in was entered from."""
    for record in reversed(opening):
        state = record.get("worktreeSession")
        if record.get("type") == "worktree-state" and isinstance(state, dict):
            worktree = string(state.get("worktreePath"))
            if worktree and (cwd == worktree or cwd.startswith((f"{worktree}/", f"{worktree}\\"))):
                # It may have been entered from a subfolder, but Claude Code's own lie at the root.
                root, *inside = _OWN_WORKTREES.split(worktree)
                return root if inside else string(state.get("originalCwd"))
    return ""
