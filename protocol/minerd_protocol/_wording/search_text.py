"""What is said of a search, alike in the terminal and to an agent."""

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import describe_timeframe, plural

BUILT = (
    "Built the search index. It holds redacted text, stays on this machine and keeps itself "
    "current. search_index = false in config.toml deletes it."
)
_KINDS = {"paste": "pasted", "command": "command", "file": "file", "call": "call", "error": "error"}


def speaker(hit: dicts.Hit) -> str:
    kind = _KINDS.get(hit["kind"])
    return f"{hit['speaker']} ({kind})" if kind else hit["speaker"]


def tally(found: dicts.SearchResult, only_speaker: str | None = None) -> str:
    """How much was found, and where minerd looked."""
    coverage, shown = found["coverage"], len(found["hits"])
    if not found["words"]:
        return "No hits: only letters and digits are searched, and the query has none."
    searched = plural(coverage["sessions"], "session")
    searched += f" of {', '.join(coverage['projects']) or 'all projects'}"
    if coverage["timeframe"]["start"] or coverage["timeframe"]["end"]:
        searched += f", {describe_timeframe(coverage['timeframe'])}"
    whose = f" by the {only_speaker}" if only_speaker else ""
    if not found["total"]:
        absent = ", ".join(found["absent"]) if len(found["words"]) > 1 else ""
        why = f" Found nowhere: {absent}." if absent else ""
        if not found["absent"]:
            why = " No one passage has all the words."
        return f"No hits{whose} in the {searched}.{why}"
    hits, best = plural(found["total"], "hit") + whose, f"The best {shown:,} of "
    if found["capped"]:
        return f"{best}the newest {hits}; there are more. Searched {searched}."
    where = plural(found["sessions"], "session")
    return f"{best * (shown < found['total'])}{hits}, in {where}. Searched {searched}."
