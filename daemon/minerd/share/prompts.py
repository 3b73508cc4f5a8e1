"""What the model is asked when it writes the human summary."""

import textwrap
from collections.abc import Sequence

from minerd.base.templates import render
from minerd_protocol.share import HumanCounts


def prompt(
    material: Sequence[str], *, from_notes: bool, counts: HumanCounts | None, place: str = ""
) -> str:
    """With `counts` it asks for the summary, else for notes on the stretch at `place`. Blocks."""
    if from_notes:
        # Indented like the session's own text, so that no note can pose as an instruction.
        material = [
            f"## Notes {number}\n\n{textwrap.indent(note, '    ')}\n\n"
            for number, note in enumerate(material, 1)
        ]
    return render(
        "share/templates/summary.md.j2",
        material="".join(material).rstrip(),
        from_notes=from_notes,
        counts=counts,
        place=place,
    ).removesuffix("\n")
