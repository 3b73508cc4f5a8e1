"""However a cycle is seen, however often and in whatever order, it counts once."""

import copy
import itertools
import random

import pytest

from minerd.harnesses.digest import BLOCK_BYTES
from support.history import Session
from support.tallied import Tallied, usage

FIGURES = "responseCycles", "llmCalls", "toolCalls"


def worked(**header):
    return Session(**header).human("go").bash("ls").assistant("Done.", usage=usage())


def without_ids(records):
    """As format 1 had them."""
    dropped = [("version",), *[("id", "parentId")] * len(records)]
    return [
        {k: v for k, v in r.items() if k not in d} for r, d in zip(records, dropped, strict=False)
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_fork_adds_only_its_own_and_the_copies_stay_with_the_parents_project(tallied, order):
    parent = worked(cwd="/home/dev/shop")
    fork = parent.fork(parentSession="parent.jsonl").turn("more")
    fork.records[0]["cwd"] = "/home/dev/blog"
    for name, session in [("parent.jsonl", parent), ("fork.jsonl", fork)][::order]:
        tallied.add(session, name)
    assert [(row["project"], row["llmCalls"]) for row in tallied.part("projects")] == [
        ("shop", 2),
        ("blog", 1),
    ]


def test_a_file_that_is_migrated_edited_or_moved_is_not_counted_again(tallied):
    session, old = worked(), Session()
    old.records = without_ids(session.records)
    before = tallied.add(old).everything()
    assert tallied.add(session).everything() == before
    for record in session.records[1:]:
        record["message"]["content"].append({"type": "text", "text": "[a secret, removed]"})
    edited = tallied.add(session).everything()
    assert edited[1] == before[1]  # Of the facts, the sizes of results are new.
    assert tallied.add(session, "elsewhere/renamed.jsonl").everything() == edited


def test_sessions_that_only_look_alike_are_counted_apart(tallied):
    tallied.add(Session(id="same").turn("one"), "a.jsonl")
    tallied.add(Session(id="same").turn("two"), "b.jsonl")
    hasty = Session().turn("one more").human("another").provider_error("500").assistant("At last.")
    for record in hasty.records:
        record["timestamp"] = hasty.records[-1]["timestamp"]
        record.get("message", {}).pop("timestamp", None)
    assert tallied.add(hasty).counts(*FIGURES, "recoveredErrors") == (4, 4, 0, 1)


def live_report(session, file):
    times = [record["message"]["timestamp"] for record in session.records[1:]]
    call = {"id": session.records[3]["message"]["toolCallId"], "name": "bash"}
    steps = [
        {"kind": "prompt"},
        {"kind": "response", "model": "fake/m", "statuses": [429, 503, 200], "calls": [call]},
        {"kind": "result", "callId": call["id"], "tool": "bash", "durationMs": 41.5},
        {
            "kind": "response",
            "model": "fake/m",
            "usage": {"input": 100, "output": 10, "cost": 0.25},
        },
    ]
    return {
        "session_id": session.records[0]["id"],
        "session_file": file,
        "cwd": session.records[0]["cwd"],
        "steps": [step | {"time": time} for step, time in zip(steps, times, strict=True)],
        "outcome": "completed",
    }


def test_a_live_report_a_file_and_a_fork_merge_in_any_order(tmp_path):
    session = worked()
    arrivals = [
        lambda tallied: tallied.report(
            **live_report(session, str(tallied.folder / "history/s.jsonl"))
        ),
        lambda tallied: tallied.add(session, "s.jsonl"),
        lambda tallied: tallied.add(session.fork(id="fork"), "fork.jsonl"),
    ]
    results = []
    for number, order in enumerate(itertools.permutations(arrivals)):
        tallied = Tallied(tmp_path / str(number))
        for arrive in (*order, order[0]):
            arrive(tallied)
        results.append(tallied.everything())
    assert all(result == results[0] for result in results)
    assert tallied.counts(*FIGURES, "providerErrors", "recoveredErrors", "cost") == (
        *(1, 2, 1),
        *(2, 2, 0.25),
    )
    assert tallied.part("tools")[0]["meanDurationMs"] == 41


def test_a_later_export_of_a_session_that_had_no_file_adds_nothing(tallied):
    session = worked()
    assert tallied.report(**live_report(session, None)).counts(*FIGURES) == (1, 2, 1)
    assert tallied.add(session, "export.jsonl").counts(*FIGURES) == (1, 2, 1)


def test_a_reported_status_completes_an_error_that_the_file_shows(tallied):
    session = Session().human("go").provider_error("Something went wrong")
    prompt, response = (record["message"]["timestamp"] for record in session.records[1:])
    failed = {"kind": "response", "time": response, "outcome": "error", "statuses": [500, 429]}
    tallied.add(session).report(
        session_id=session.records[0]["id"],
        session_file=str(tallied.folder / "history/s.jsonl"),
        cwd="/home/dev/shop",
        steps=[{"kind": "prompt", "time": prompt}, failed],
        outcome="failed",
    )
    (provider,) = tallied.part("providers")
    assert [provider[n] for n in ("llmCalls", "terminal", "status429", "status5xx")] == [1, 2, 1, 1]
    assert {row["category"] for row in provider["categories"]} == {"rate limit", "other"}


def test_an_append_reads_only_the_new_part(tallied):
    session = Session().human("first").assistant("Early.").human("go").bash("ls", "x" * BLOCK_BYTES)
    session.bash("ls", "y" * BLOCK_BYTES).human("pad").bash("ls", "z" * BLOCK_BYTES)
    path = session.call("bash", None, command="make").write(tallied.folder / "s.jsonl")
    tallied.read(path)
    session.message("toolResult", toolCallId=f"call_{len(session.records) - 1}", isError=True)
    # Were this part read again, it would show as damage.
    data = session.assistant("Done.").encode().replace(b'x"}],"isError"', b'x"}], isError"')
    path.write_bytes(data)
    assert tallied.read(path).counts(*FIGURES, "toolErrors") == (3, 6, 4, 1)
    assert tallied.listings[path].damaged == 0


def eventful(chance, session):
    def branch():
        session.leaf = chance.choice(session.records[1:])["id"]
        session.human("another way")

    steps = [
        lambda: session.human("go"),
        lambda: session.queued("and this"),
        lambda: session.assistant("Done.", usage=usage(chance.randrange(999))),
        lambda: session.bash("make", exit_code=chance.randrange(2)),
        lambda: session.call("read", path=f"/skills/{chance.randrange(2)}/SKILL.md"),
        lambda: session.provider_error(chance.choice(["429", "terminated", "500"])),
        lambda: session.aborted(),
        lambda: session.entry("compaction", summary="s", usage=usage()),
        lambda: session.entry("thinking_level_change", thinkingLevel=chance.choice(["low", "off"])),
        lambda: session.records.append(chance.choice(session.records[2:])),
        branch,
    ]
    for step in chance.choices(steps, [4, 1, 4, 4, 2, 2, 1, 1, 1, 0.3, 0.5], k=chance.randrange(8)):
        step()
    return session


@pytest.mark.parametrize("seed", range(12))
def test_a_store_kept_up_over_appends_migrations_and_restarts_equals_a_fresh_one(tmp_path, seed):
    chance, kept = random.Random(seed), Tallied(tmp_path / "kept")
    first = Session().human("go").bash("ls", "x" * BLOCK_BYTES)
    old = copy.copy(first)
    old.records = without_ids(first.records)
    sessions, written = {tmp_path / "0.jsonl": first}, {}
    kept.read(old.write(tmp_path / "0.jsonl"))
    for _ in range(16):
        path, session = chance.choice(list(sessions.items()))
        if chance.random() < 0.15:
            fork = session.fork().at(f"2026-04-{len(sessions):02}T00:00Z").human("forked")
            sessions[tmp_path / f"{len(sessions)}.jsonl"] = fork
        if chance.random() < 0.15:
            kept = Tallied(kept.folder)  # With the catalog lost, too.
        data = eventful(chance, session).encode()
        # A write may stop anywhere, even within a record.
        written[path] = chance.randint(written.get(path, BLOCK_BYTES), len(data))
        path.write_bytes(data[: written[path]])
        kept.read(path)
    paths = [session.write(path) for path, session in sessions.items()]
    fresh = Tallied(tmp_path / "fresh").read(*reversed(paths))
    assert kept.read(*paths).everything() == fresh.everything()
    assert fresh.view()["llmCalls"] > 1


def test_a_report_on_a_file_that_is_not_read_counts_nothing(tallied):
    tallied.report(**live_report(worked(), "/in/no/source.jsonl"))
    assert tallied.counts(*FIGURES, "providerErrors", "harnesses") == (0, 0, 0, 0, [])


def test_a_long_session_that_is_packed_as_it_is_read_gives_the_same(tmp_path, monkeypatch):
    session = worked()
    middle = session.records[3]["id"]
    for _ in range(4):
        session.human("go").bash("ls").provider_error("429").assistant("Done.", usage=usage())
    session.leaf = middle
    session.assistant("Another ending of the first cycle.", usage=usage()).turn("and on")
    whole = Tallied(tmp_path / "whole").read(session.write(tmp_path / "s.jsonl"))
    monkeypatch.setattr("minerd.stats.sink._ENTRIES_IN_A_PART", 3)
    assert (
        Tallied(tmp_path / "packed").read(tmp_path / "s.jsonl").everything() == whole.everything()
    )
