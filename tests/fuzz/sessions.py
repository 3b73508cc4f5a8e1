"""Any file is passed over with a reason, or read, counted and cut, with no entry lost."""

import json
import shutil

import orjson

from fuzz import histories
from fuzz.inputs import sometimes, tear
from minerd.catalog.consumer import JobSinks
from minerd.catalog.pins import pin
from minerd.catalog.scan import scan
from minerd.cut.cutter import CutOptions, cut_sessions, plan_jobs
from minerd.cut.ledger import read_passages
from minerd.cut.stored import LEDGER, SNIPPET
from minerd.harnesses.file import open_session
from minerd.stats.sink import StatsSink

MAX_LINE_BYTES = 1 << 20
TASK_TOKENS = 1000


def check(random, folder):
    records = histories.records(random, random.choice(histories.HARNESSES))
    data = "".join(f"{json.dumps(record)}\n" for record in records).encode()
    path, torn = folder / "session.jsonl", sometimes(random, 4)
    path.write_bytes(tear(random, data) if torn else data)
    if (entries := follow(random, path)) is None or torn:
        return
    assert {entry.line for entry in entries} == set(range(1, len(records) + 1))
    path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert entries_of(path) == entries


def entries_of(path):
    with open_session(str(path), MAX_LINE_BYTES) as session:
        return list(session.entries(fingerprints=True))


def follow(random, path):
    """Takes the file through the catalog, the tally and the cut. Returns its entries, if any."""
    sink = StatsSink("epoch", "/imports/")
    sinks = JobSinks({"stats": sink})
    listing = scan(str(path), None, MAX_LINE_BYTES, sinks)
    assert not sinks.failures
    if listing.status != "session":
        assert listing.reason or listing.status == "other"
        return None
    entries = entries_of(path)
    assert [entry.index for entry in entries] == list(range(listing.entries))
    assert sum(entry.kind == "damaged" for entry in entries) == listing.damaged
    _check_tally(sink.batch, entries)
    if entries:
        _check_cut(random, listing, entries, path.with_name("stage"))
    return entries


def _check_tally(batch, entries):
    assert len(batch.cycles) <= len({entry.cycle for entry in entries})
    spent = 0
    for _, _, rows in batch.cycles:
        for row in [rows.cycles, *rows.spend, *rows.tools, *rows.errors, *rows.skills]:
            orjson.dumps(tuple(row))  # Refuses the text that SQLite would.
            assert all(0 <= cell < 2**63 for cell in row if isinstance(cell, int | float))
        spent += sum(sum(row[4:8]) for row in rows.spend)
    assert spent <= sum(sum(entry.usage[:4]) for entry in entries if entry.usage)


def _check_cut(random, listing, entries, stage):
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir()
    detail = random.choice(["standard", "full", "conversation"])
    options = CutOptions(range(1 << 62), detail, True, TASK_TOKENS, MAX_LINE_BYTES, "")
    (job,) = plan_jobs(pin([listing]), options, stage)
    part = cut_sessions(job)
    (account,) = part.sessions
    shown = set()
    for task in part.tasks:
        assert task["tokens"] <= TASK_TOKENS
        files = ((stage / task["id"] / name).read_bytes() for name in (SNIPPET, LEDGER))
        for number, passage in enumerate(read_passages(*files), 1):
            entry = entries[passage.entry]
            assert (passage.label, passage.line) == (f"E{number}", entry.line)
            shown |= {passage.entry, passage.call_entry} - {None}
    omitted = sum(each["entries"] for each in account["omitted"].values())
    assert (account["shown"], omitted) == (len(shown), len(entries) - len(shown))
    prompts = {e.fingerprint for e in entries if e.kind == "human" and e.text.strip()}
    assert prompts <= {entries[index].fingerprint for index in shown}
