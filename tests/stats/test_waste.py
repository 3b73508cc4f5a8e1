"""Each kind of waste, worked out by hand at Sonnet's prices."""

import pytest

from support.harnesses import REJECTED, Codex
from support.history import Session
from support.spending import SONNET, Spender
from support.tallied import usage

TEXT = "a line of the file\n" * 1000
FILE = {"file_path": "/a"}


@pytest.fixture
def waste(tallied):
    """Gives the count, the tokens and the millionths of a dollar of each kind that occurs."""

    def of(*sessions):
        for number, session in enumerate(sessions):
            tallied.add(session, f"{number}.jsonl")
        return {
            row["kind"]: (row["count"], row["tokens"], round(row["estimatedCost"] * 1e6))
            for row in tallied.part("waste")
            if row["count"]
        }

    return of


def test_a_lost_cache_costs_what_writing_it_costs_more_than_reading_it(waste):
    session = Spender().ask(write=50_000).pause(6).ask(read=10_000, write=41_000)
    assert waste(session) == {"lostCaches": (1, 40_000, 40_000 * (3.75 - 0.3))}


@pytest.mark.parametrize(
    ("first", "minutes", "second"),
    [
        ({"write": 50_000}, 4, {"write": 51_000}),
        ({"hour": 50_000}, 50, {"hour": 51_000}),
        ({"write": 50_000}, 90, {"read": 40_000, "write": 11_000}),
        ({"write": 50_000}, 90, {"write": 51_000, "model": "claude-haiku-4-5"}),
        ({"new": 50_000}, 90, {"new": 51_000}),
    ],
    ids=["no pause", "kept for an hour", "mostly read", "another model", "never cached"],
)
def test_other_misses_are_not_blamed_on_a_pause(waste, first, minutes, second):
    assert waste(Spender().ask(**first).pause(minutes).ask(**second)) == {}


def test_a_subagent_has_a_context_of_its_own(waste):
    parent = Spender().ask(write=50_000).pause(9)
    assert waste(parent, parent.subagent().ask(write=30_000)) == {}


def test_a_long_context_costs_its_excess_and_the_dearer_tier(waste):
    flat = Spender().ask(read=150_000).ask(read=170_000, write=10_000)
    assert waste(flat) == {"longContexts": (1, 30_000, 9000)}
    tiered = Spender().ask(read=250_000, out=1000, model="claude-sonnet-4-5")
    more = 250_000 * 0.6 + 1000 * 22.5 - 150_000 * 0.3 - 1000 * 15
    assert waste(flat, tiered) == {"longContexts": (2, 130_000, 9000 + more)}


def test_a_compaction_costs_the_new_context_and_is_no_lost_cache(waste):
    session = Spender().ask(write=100_000).pause(9).compacted().ask(read=10_000, write=8000)
    assert waste(session.ask(read=18_000, write=400)) == {"compactions": (1, 8000, 30_000)}


def test_pi_records_what_a_summary_cost_and_a_branchs_is_no_compaction(waste):
    session = Session().turn("go").entry("compaction", summary="S", usage=usage(900, 100, 0.25))
    session.entry("branch_summary", summary="B", usage=usage(900, 100, 0.5))
    assert waste(session) == {"compactions": (1, 1000, 250_000)}


def test_a_huge_result_is_paid_by_every_call_until_it_leaves_the_context(waste, tallied):
    session = Spender().human("go").tool("Grep", "…", write=1000, out=500)
    session.spend(read=1000, write=30_500).ask(read=31_500, write=100)
    session.ask(read=16_600).ask(read=10_000).ask(read=10_000)

    carried = 20_000 + 5000
    assert waste(session) == {"hugeResults": (1, 20_000 + carried, 20_000 * 3.75 + carried * 0.3)}
    assert tallied.part("waste")[0]["topTool"] == "Grep"


def test_what_the_model_wrote_or_the_human_pasted_is_no_result(waste):
    session = Spender().human("go").tool("Write", "ok", write=1000, out=30_000)
    session.tool("Grep", "ok", read=1000, write=30_100).queued("Here is the whole log.")
    assert waste(session.spend(read=31_100, write=50_000).ask(read=81_100, write=50_000)) == {}


def reading(second, between=lambda session: session):
    session = Spender().human("go").tool("Read", TEXT, given=FILE, write=1000)
    between(session.spend(read=1000, write=5000)).human("again")
    session.tool("Read", second, given=FILE, read=6000)
    return session.spend(read=6000, write=5000).ask(read=11_000)


def test_a_file_that_is_read_again_is_paid_like_a_huge_result(waste):
    assert waste(reading(TEXT)) == {"repeatedReads": (1, 10_000, 5000 * (3.75 + 0.3))}


@pytest.mark.parametrize(
    "session",
    [
        reading(f"{TEXT}changed"),
        reading(TEXT, Spender.compacted),
        reading(TEXT, lambda session: session.ask(read=2000)),
    ],
    ids=["changed", "compacted", "trimmed"],
)
def test_a_read_that_may_be_needed_does_not_count(waste, session):
    assert "repeatedReads" not in waste(session)


def test_codex_reads_through_its_shell_and_a_fork_changes_nothing(waste):
    session = Codex().human("go").bash("sed -n 1,9p a", TEXT).bash("make", TEXT)
    session.bash("cat a", TEXT).assistant("Done.")
    counts = [r["payload"]["info"] for r in session.records if "info" in r["payload"]]
    for info in counts:
        more = info["total_token_usage"]["input_tokens"] * 50
        info["last_token_usage"]["input_tokens"] = more

    alone = waste(session)

    assert alone["repeatedReads"][:2] == (1, 5000 - 20)
    assert waste(session, session.fork()) == alone


def test_a_call_is_lost_only_if_its_tools_could_do_nothing(waste):
    session, tokens = Spender().human("go"), {"read": 10_000, "out": 100}
    session.tool("Edit", "String not found", failed=True, **tokens)
    session.tool("Bash", "1 test failed", failed=True, given={"command": "make"}, **tokens)
    bad, good = session.use("Edit"), session.use("Grep")
    session.spend(bad, good, **tokens).result(bad, "No.", True).result(good, "x")
    session.tool("Edit", REJECTED, failed=True, **tokens)

    assert waste(session) == {"failedCalls": (1, 10_100, 10_000 * 0.3 + 100 * 15)}


def test_a_recorded_cost_is_split_in_the_lists_proportions(waste):
    session = Session(start="2026-04-10T12:00:00Z").human("go")
    session.assistant("Done.", usage=usage(0, 0, 0.03, cacheRead=200_000))
    session.records[-1]["message"]["model"] = SONNET
    assert waste(session) == {"longContexts": (1, 50_000, 7500)}


def test_without_a_price_there_are_only_tokens(tallied):
    rows = tallied.add(Spender().ask(read=200_000, model="home-made")).part("waste")
    assert (rows[0]["tokens"], rows[0]["estimatedCost"]) == (50_000, None)
