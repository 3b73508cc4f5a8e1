"""Finds the cycles that one harness imported from another's session, where both are selected."""

from array import array
from collections import defaultdict
from collections.abc import Sequence

from minerd.catalog.listing import Listing
from minerd.harnesses.entry import Entry


def pack_imported(entry: Entry) -> bytes:
    """Its position, and the second in which its cycle began."""
    return array("q", (entry.index, entry.cycle_start // 1000)).tobytes()


def imported_copies(sessions: Sequence[Listing]) -> list[list[int]]:
    """For each session, the positions of the imported entries that their original also holds.

    The original is another harness's session in that folder, whose cycles began in those seconds.
    """
    imports = [memoryview(session.imported).cast("q") for session in sessions]
    wanted = {second for packed in imports for second in packed[1::2]}
    holders: dict[int, list[Listing]] = defaultdict(list)
    for session in sessions if wanted else ():
        for second in wanted.intersection(start // 1000 for start in session.starts):
            holders[second].append(session)
    return [
        _copies(session, packed, holders) for session, packed in zip(sessions, imports, strict=True)
    ]


def _copies(session: Listing, packed: memoryview, holders: dict[int, list[Listing]]) -> list[int]:
    seconds = list(dict.fromkeys(packed[1::2]))
    shared: dict[str, list[int]] = defaultdict(list)
    for position, second in enumerate(seconds):
        for holder in holders.get(second, ()):
            if holder.harness != session.harness and holder.project == session.project:
                shared[holder.source].append(position)
    # Readers differ on which prompts begin a cycle, so an original need match only half of them.
    held = (found[-1] + 1 for found in shared.values() if 2 * len(found) > found[-1])
    copied = set(seconds[: max(held, default=0)])
    return [index for index, at in zip(packed[::2], packed[1::2], strict=True) if at in copied]
