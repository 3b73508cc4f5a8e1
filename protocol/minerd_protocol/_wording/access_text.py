"""What the user is asked before agents may read a project's history."""

from minerd_protocol._wording.formats import from_home


def question(project: str, home: str) -> tuple[str, str]:
    """The question, and its terms. Claude Code shows no more of a dialog than these two lines."""
    shown = " ".join(from_home(project, home).split())
    return (
        f"Let your agents search and read the past sessions of {shown}?",
        "What they read goes to their model, secrets redacted, until `miner access revoke`.",
    )
