"""The `share.*` methods."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import Method, Tool, ToolParams
from minerd_protocol.base import Count, Model, Params, Text
from minerd_protocol.run import Usage
from minerd_protocol.source import Problem

MAX_PAGE_BYTES = 4 * 1024 * 1024

ShareId = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$", description="From `share.load`.")]
PartName = Literal["document", "header", "entries", "entryLines", "systemPrompt", "tools"]
# A part is `stored` if the export states it, and `replayed` if rebuilt from the system messages.
Provenance = Literal["stored", "replayed", "missing"]


class LoadParams(Params):
    source: Text
    """A viewer link, a gist's URL or id, or with `allowFile` the path of an export."""
    allow_file: bool = False
    no_cache: bool = False
    """Fetch the gist even if it is cached."""


class Shared(Model):
    share_id: str
    """Names this very content in the other `share.*` methods."""
    gist_id: str | None
    path: str | None
    cached: bool
    """It was fetched earlier, and GitHub was not asked."""
    entries: int
    bytes: int
    """The size of the part `document`."""
    system_prompt: Provenance
    tools: Provenance
    damaged: int
    """Records of a JSONL file that could not be read as they were stored."""
    problems: list[Problem]
    """The first 100 of them."""


class PartParams(Params):
    share_id: ShareId
    part: PartName = "document"
    """`document` is a JSON object, and four parts are its members. `entryLines` is JSON lines."""
    offset: Annotated[int, Field(ge=0)] = 0
    """0, or the `nextOffset` of the page before."""
    limit: Annotated[int, Field(ge=4, le=MAX_PAGE_BYTES)] = 1024 * 1024
    """The most bytes in the page."""


class Part(Model):
    text: str
    """Pages end anywhere between two characters. Joined, they are the part."""
    next_offset: int | None
    """None on the last page."""
    total_bytes: int


class SummarizeParams(Params):
    share_id: ShareId
    analyst: Literal["pi", "claude", "codex"] | None = None
    """Whose model writes. By default the one of the settings, else the first that can."""
    model: Text | None = None
    """As that program names it. By default Haiku where it has that, else its own default."""
    counts_only: bool = False
    """Call no model."""


class HumanCounts(Model):
    prompts: int
    """All that the human sent, on every branch."""
    re_prompts: int
    """The prompts after the first."""
    likely_corrections: int
    """Prompts that the `signals` rules take for corrections."""
    queued_prompts: int
    """Prompts sent while the agent was at work."""
    interruptions: int
    rewinds: int
    """Times that the human went back and left a branch behind."""
    shell_commands: int
    first_prompt_words: int
    median_prompt_words: int
    assistant_messages: int
    tool_calls: int
    failed_tool_calls: int


class Overview(Model):
    session_id: str
    project: str
    started_at: datetime | None
    ended_at: datetime | None
    session_models: list[str]
    """Those that worked in the session."""
    first_prompt: str | None
    """Redacted, and shortened if it is long."""
    counts: HumanCounts


class Missing(Model):
    message: str
    hint: str = ""


class HumanSummary(Overview):
    text: str | None = None
    """The model's account. `(unverified)` follows a quote that the session does not hold."""
    model: str | None = None
    """The one that wrote `text`."""
    rounds: int = 0
    """1 if the conversation fitted into one call."""
    usage: Usage | None = None
    missing: Missing | None = None
    """Why there is no `text`, unless only counts were asked for."""


class ImportParams(Params):
    share_id: ShareId


class Imported(Model):
    outcome: Literal["added", "updated", "present"]
    """`updated` replaces a shorter import of the session. `present` found it in a source."""
    path: str
    """The file that holds the session."""
    session_id: str
    project: str


class ShareTool(ToolParams):
    link: Text
    # Every prompt pays for this schema, so the overview explains the parts.
    part: Literal["conversation", "full", "system", "tools", "summary", "import"] | None = None
    page: Count = 1
    confirmed: bool = False


SHARE_LOAD = Method("share.load", LoadParams, Shared, "Fetch or open a shared session.")
SHARE_READ = Method("share.read", PartParams, Part, "A page of a loaded session.")
SHARE_SUMMARIZE = Method(
    "share.summarize", SummarizeParams, HumanSummary, "What the human did in a shared session."
)
SHARE_IMPORT = Method(
    "share.import", ImportParams, Imported, "Add a shared session to minerd's own source."
)

MINER_SHARE = Tool(
    "miner_share",
    ShareTool,
    "Load a shared Pi session. Use it for a pasted pi.dev/session link, or its gist.",
    always=True,
)
