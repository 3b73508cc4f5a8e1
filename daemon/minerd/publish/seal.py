"""`report.html` is rewritten after its run is complete, so `run.json` cannot hold its digest: a
crash between two writes would leave them at odds. Its last line holds it instead. All of it blocks.
"""

import re
from pathlib import Path

from minerd.base import disk
from minerd.followup.marks import FollowUp
from minerd_protocol import VERSION
from minerd_protocol.errors import RunDamaged

REPORT = "report.html"

_SEAL = re.compile(rb"<!-- made from ([0-9a-f]{64}), sha256 ([0-9a-f]{64}) -->\n")


def origin(findings_digest: str, follow_up: FollowUp) -> str:
    """Changes whenever the page would."""
    return disk.digest(f"{VERSION} {findings_digest} {follow_up.model_dump_json()}".encode())


def write_sealed(run: Path, page: bytes, made_from: str) -> None:
    seal = f"<!-- made from {made_from}, sha256 {disk.digest(page)} -->\n"
    disk.write(run / REPORT, page + seal.encode())


def sealed_origin(run: Path) -> str:
    path, remedy = run / REPORT, "`miner report` writes it anew."
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise RunDamaged(f"{path} is missing. {remedy}") from None
    end = data.rfind(b"\n", 0, -1) + 1
    seal = _SEAL.fullmatch(data, end)
    if seal is None or seal[2].decode() != disk.digest(data[:end]):
        raise RunDamaged(f"{path} was changed after it was written. {remedy}")
    return seal[1].decode()
