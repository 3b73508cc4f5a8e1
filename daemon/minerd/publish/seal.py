"""`report.html` is rewritten after its run is complete, so `run.json` cannot hold its digest: a
crash between two writes would leave them at odds. Its last line holds it instead. All of it blocks.
"""

import re
from pathlib import Path

from minerd.base import disk
from minerd_protocol.errors import RunDamaged

REPORT = "report.html"

_SEAL = re.compile(rb"<!-- made from ([0-9a-f]{64}), sha256 ([0-9a-f]{64}) -->\n")


def write_sealed(run: Path, page: bytes, made_from: str) -> None:
    seal = f"<!-- made from {made_from}, sha256 {disk.digest(page)} -->\n"
    disk.write(run / REPORT, page + seal.encode())


def sealed_origin(run: Path) -> str:
    path, hint = run / REPORT, "`miner report` writes it anew."
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise RunDamaged(f"{path} is missing. {hint}") from None
    end = data.rfind(b"\n", 0, -1) + 1
    seal = _SEAL.fullmatch(data, end)
    if seal is None or seal[2].decode() != disk.digest(data[:end]):
        raise RunDamaged(f"{path} was changed after it was written. {hint}")
    return seal[1].decode()
