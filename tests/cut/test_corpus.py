"""Reading, copies and the cut together, on real sessions."""

import json
from collections import Counter

import pytest

from minerd.catalog.pins import mask, pin
from minerd.catalog.scan import scan
from minerd.cut.tokens import estimate_tokens
from minerd.harnesses.file import open_session

LIMIT = 1 << 26


def owned_entries(pinned):
    copies = mask(pinned.copies, pinned.entries)
    with open_session(pinned.file, LIMIT) as session:
        return [entry for entry in session.entries() if not copies[entry.index]]


def test_every_pi_file_is_read_without_damage(corpus):
    listings = [scan(str(path), None, LIMIT) for path in corpus.glob("pi-*/**/*.jsonl")]

    assert {(listing.status, listing.damaged) for listing in listings} == {("session", 0)}


def test_cycles_are_those_that_pi_settled(corpus, cut):
    folder = corpus / "pi-scripted"
    cases = json.loads((folder / "expected.json").read_text())["cases"].values()

    accounts = cut.pinned(cut.pin(*folder.rglob("*.jsonl"))).accounts

    assert {account["source"]: account["cycles"] for account in accounts} == {
        str(folder / case["file"]): case["responseCycles"] for case in cases
    }


def test_each_odd_source_gives_the_coverage_that_is_expected(corpus):
    for name, expected in json.loads((corpus / "odd/expected.json").read_text()).items():
        listings = [scan(str(p), None, LIMIT) for p in (corpus / "odd" / name).rglob("*.jsonl")]
        statuses = Counter(listing.status for listing in listings)
        pins = pin([listing for listing in listings if listing.status == "session"])

        assert expected == {
            "about": expected["about"],
            "sessions": statuses["session"],
            "llmCalls": sum(e.kind == "assistant" for p in pins for e in owned_entries(p)),
            "damagedFiles": statuses["unusable"] + sum(item.damaged > 0 for item in listings),
            "unsupportedSessions": statuses["unsupported"],
        }


@pytest.mark.parametrize("detail", ["conversation", "standard", "full"])
def test_labels_and_omissions_add_up_to_the_entries_read(corpus, cut, detail):
    pins = cut.pin(*corpus.glob("pi-*/**/*.jsonl"))

    made = cut.pinned(pins, detail, tokens=8000)

    labelled = {(p.session.source, e) for p in made.passages for e in (p.entry, p.call_entry)}
    counted = Counter(source for source, entry in labelled if entry is not None)
    for account in made.accounts:
        assert counted[account["source"]] == account["shown"]
        counted[account["source"]] += sum(r["entries"] for r in account["omitted"].values())
    assert counted == {pinned.source: pinned.entries for pinned in pins}
    assert max(map(estimate_tokens, made.snippets)) <= 8000
