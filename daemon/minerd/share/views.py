"""A loaded session as pages of redacted text, for an agent to read. For workers."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from minerd.base.paging import paginate
from minerd.cut import snippet
from minerd.cut.call_text import Scrub, call_line
from minerd.cut.secrets.session import survey
from minerd.harnesses.entry import Entry, ToolCall
from minerd.harnesses.fields import string
from minerd.share.cache import Cache
from minerd.share.conversation import Conversation
from minerd.share.loaded import CachedSession
from minerd_protocol.errors import InvalidParams

PageKind = Literal["conversation", "full", "system", "tools"]


@dataclass(frozen=True)
class PageJob:
    cache: Cache
    share_id: str
    stored: CachedSession
    view: PageKind
    page: int


def page_of(job: PageJob) -> tuple[str, int]:
    """The page, and how many there are. All of the session's own text is indented."""
    if job.view == "system":
        prompt = _member(job, "systemPrompt") or ""
        text = _indented(_scrubber(job, prompt)(prompt))
    elif job.view == "tools":
        scrub = _scrubber(job)
        text = _indented("\n".join(_tool_line(tool, scrub) for tool in _member(job, "tools")))
    else:
        passages = Conversation(job.stored, "full" if job.view == "full" else "standard").passages
        text = "".join(f"## {snippet.block(passage)}" for passage in passages)
    pages = paginate(text)
    if job.page > len(pages):
        raise InvalidParams(f"There is no page {job.page}.", f"The last is {len(pages)}.")
    page = pages[job.page - 1]
    # A page that starts within a long line must not start like a heading.
    continues = job.page > 1 and not pages[job.page - 2].endswith("\n")
    return f"{'    ' * continues}{page}".rstrip(), len(pages)


def _member(job: PageJob, part: str) -> Any:
    length = job.cache.open(job.share_id).parts[part][2]
    return json.loads(job.cache.read(job.share_id, part, 0, length)[0])


def _tool_line(tool: Any, scrub: Scrub) -> str:
    """Its name and the rest as JSON, like a call, whose strings are scrubbed before escaping."""
    declared = tool if isinstance(tool, dict) else {"declaration": tool}
    name = string(declared.pop("name", ""))
    return call_line(ToolCall("", name, "other", declared), scrub, None).text


def _scrubber(job: PageJob, prompt: str = "") -> Scrub:
    """It knows the secrets of the session's entries, and of its system prompt."""
    with job.stored.open() as session:
        entries = [*session.entries(), Entry("system", _encodable(prompt))]
    scrub, _ = survey(entries, lambda: entries)
    return lambda text: scrub(_encodable(text))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _indented(text: str) -> str:
    return "".join(f"    {line}\n" for line in text.splitlines())
