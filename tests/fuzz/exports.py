"""An HTML export gives the entries of the session in it, to the catalog and to `miner share`."""

import base64
import io
import json

from fuzz import histories
from fuzz.inputs import alter, tear
from fuzz.sessions import entries_of, follow
from minerd.harnesses.pi.unpack import BadExport, take_apart

PAGE = b'<!DOCTYPE html>\n<script id="session-data" type="application/json">%b</script>\n'


def check(random, folder):
    records = histories.records(random, "pi")
    document = {"header": records[0], "entries": records[1:], "leafId": "00000009", "tools": []}
    lines = "".join(f"{json.dumps(record)}\n" for record in records).encode()
    harm = random.choice([None, None, "document", "data", "page", "lines"])
    if harm == "document":
        alter(random, document, histories.words_of("pi"))
    data = json.dumps(document, indent=random.choice([None, 1])).encode()
    page = PAGE % base64.b64encode(tear(random, data) if harm == "data" else data)
    page = tear(random, page) if harm == "page" else page

    (folder / "page.html").write_bytes(page)
    entries = follow(random, folder / "page.html")
    try:
        taken = take_apart(io.BytesIO(tear(random, lines) if harm == "lines" else page))
    except BadExport:
        assert harm
        return
    assert not any(b"\n" in each for each in [taken.header, *taken.entries])
    stored = [json.loads(each) for each in [taken.header, *taken.entries]]
    if not harm:
        assert stored == records
    if not harm and entries:
        (folder / "page.jsonl").write_bytes(lines)
        assert _said(entries) == _said(entries_of(folder / "page.jsonl"))


def _said(entries):
    return [(entry.kind, entry.text, entry.cycle) for entry in entries]
