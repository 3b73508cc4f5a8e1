"""Each definition in docs/stats.md."""

import json
from datetime import datetime

import pytest

from minerd.stats.names import model_name
from minerd_protocol import PROMPT_MARK
from support.history import Session
from support.tallied import Tallied, usage

COUNTS = (
    *("responseCycles", "llmCalls", "toolCalls", "toolErrors"),
    *("skillActivations", "providerErrors", "recoveredErrors"),
)
HOUR = 3_600_000


def ms(moment):
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


def outcomes(tallied, **how):
    return {name: n for name, n in tallied.part("cycles", **how)["outcomes"].items() if n}


def test_every_figure_of_sessions_that_were_watched_live_matches(corpus, tallied):
    """Read in order of time, each file adds its own figures and none that it copied."""
    expected = json.loads((corpus / "pi-scripted/expected.json").read_text())
    before = dict.fromkeys(COUNTS, 0)
    later = ms("2100-01-01T00:00Z")
    for case in sorted(expected["cases"].values(), key=lambda case: case["file"].split("/")[-1]):
        after = tallied.read(corpus / "pi-scripted" / case["file"]).view(now=later)
        assert {n: after[n] - before[n] for n in COUNTS} == {n: case[n] for n in COUNTS}, case
        before = after
    assert {name: before[name] for name in COUNTS} == expected["total"]


def test_odd_files_give_the_calls_that_were_made(corpus, tmp_path):
    for name, expected in json.loads((corpus / "odd/expected.json").read_text()).items():
        tallied = Tallied(tmp_path / name).read(*(corpus / "odd" / name).rglob("*.jsonl"))
        assert tallied.view()["llmCalls"] == expected["llmCalls"], name


def test_a_cycle_includes_its_retries_tools_and_queued_prompts(tallied):
    session = Session().human("go").provider_error("429 slow down").provider_error("429 slow down")
    session.bash("ls").queued("and this").bash("false", exit_code=1).assistant("Done.")
    assert tallied.add(session).counts(*COUNTS) == (1, 3, 2, 1, 0, 2, 2)


def test_failures_that_no_answer_follows_are_one_call_and_terminal(tallied):
    session = Session().human("go").provider_error("503 Service Unavailable")
    session.provider_error("getaddrinfo ENOTFOUND").turn("again")
    session.human("more").provider_error("Rate limit reached").aborted("Well")
    (provider,) = tallied.add(session).part("providers")
    figures = ("llmCalls", "errors", "recovered", "terminal", "status429", "status5xx")
    assert [provider[name] for name in figures] == [3, 3, 0, 3, 0, 1]
    assert {row["category"] for row in provider["categories"]} == {
        "overloaded",
        "dns",
        "rate limit",
    }
    assert outcomes(tallied) == {"failed": 1, "completed": 1, "aborted": 1}


@pytest.mark.parametrize("timed", [{"durationMs": 0}, {}], ids=["timed", "older Pi"])
def test_an_abort_during_a_tool_makes_no_call(tallied, timed):
    session = Session().human("go").call("bash", "Command aborted", failed=True, command="sleep 9")
    session.assistant(stop="aborted", **timed)
    assert tallied.add(session).counts("llmCalls", "toolErrors") == (1, 1)
    assert outcomes(tallied) == {"aborted": 1}


def test_the_calls_of_a_broken_answer_are_not_tool_calls(tallied):
    block = {"type": "toolCall", "id": "half", "name": "bash", "arguments": {}}
    session = Session().human("go").assistant(blocks=[block], stop="aborted")
    assert tallied.add(session).counts("llmCalls", "toolCalls") == (1, 0)


def test_an_unsettled_cycle_is_active_until_it_is_old_and_its_agent_gone(tallied):
    session = Session(id="mine").human("go").call("bash", None, command="make")
    last = round(session.now.timestamp() * 1000)
    tallied.add(session)
    figures = "responseCycles", "activeCycles", "llmCalls", "toolCalls"
    assert tallied.counts(*figures, now=last + HOUR - 1) == (0, 1, 0, 0)
    assert tallied.counts(*figures, now=last + HOUR, live=["mine"]) == (0, 1, 0, 0)
    assert tallied.counts(*figures, now=last + HOUR, live=["other"]) == (1, 0, 1, 1)
    assert outcomes(tallied, now=last + HOUR) == {"interrupted": 1}
    tallied.add(session.human("next"))
    assert tallied.counts(*figures, now=last + 5000, live=["mine"]) == (1, 1, 1, 1)


def test_warming_summaries_and_tools_spend_tokens_but_make_no_call(tallied):
    session = Session().entry("usage", provider="p", model="warm", usage=usage(1, -5, 0.5))
    session.human("go").call("agent", None)
    session.message("toolResult", toolCallId="call_3", content=[], usage=usage(10, 0, 0.5))
    session.assistant("Done.", usage=usage(100, 7, 0.5, cacheRead=3, cacheWrite=4))
    session.entry("compaction", summary="s", usage=usage(1000, 0, 0.5))
    session.entry("branch_summary", summary="s", usage=usage(10_000, 0, 0.5))
    tokens = {"input": 11_111, "output": 7, "cacheRead": 3, "cacheWrite": 4}
    figures = "responseCycles", "llmCalls", "tokens", "cost"
    assert tallied.add(session).counts(*figures) == (1, 2, tokens, 2.5)
    assert [(row["model"], row["llmCalls"]) for row in tallied.part("models")] == [
        ("fake/m", 2),
        ("p/warm", 0),
    ]


def test_a_cost_that_is_not_recorded_is_unknown_and_not_zero(tallied):
    session = Session().human("go").assistant("Done.", usage={"input": 5})
    assert tallied.add(session).counts("cost", "unpricedTokens") == (None, 5)
    session.human("go").assistant("Done.", usage=usage(cost=0))
    assert tallied.add(session).counts("cost", "unpricedTokens") == (0, 5)


def test_calls_per_response(tallied):
    session = Session()
    for calls in [1] * 10 + [2, 3, 4, 6] + [1] * 4 + [7, 30]:
        session.human("go")
        for _ in range(calls - 1):
            session.bash("ls")
        session.assistant("Done.")
    assert tallied.add(session.human("never answered")).part("cycles")["callsPerResponse"] == {
        "mean": 3.3,
        "median": 1,
        "p95": 7,
        "buckets": {"1": 14, "2–3": 2, "4–6": 2, "7+": 2},
    }


def test_tools_are_timed_only_where_a_duration_is_known(tallied):
    session = Session().human("go")
    for duration in (10, 30, None):
        session.bash("ls").records[-1]["message"]["durationMs"] = duration
    (row,) = tallied.add(session.assistant("Done.")).part("tools")
    assert row == {
        "tool": "bash",
        "model": "fake/m",
        "calls": 3,
        "errors": 0,
        "timedCalls": 2,
        "meanDurationMs": 20,
        "maxDurationMs": 30,
    }


def skills(tallied):
    return {row["skill"]: (row["byUser"], row["byModel"]) for row in tallied.part("skills")}


def test_a_skill_counts_once_a_cycle_and_the_users_use_wins(tallied):
    path = "/home/dev/.pi/agent/skills/notes/SKILL.md"
    session = Session().human(f'<skill name="notes" location="{path}">\nBody\n</skill>\n\nfor v2')
    session.call("read", path=path).assistant("Done.")
    session.human("go").call("read", path=path).call("read", path=path).assistant("Done.")
    session.human("/skill:unknown").bash(f"cat {path}").call("read", failed=True, path=path)
    assert skills(tallied.add(session.assistant("Done."))) == {"notes": (1, 1)}


def test_where_skills_are_listed_only_those_locations_count(tallied):
    listed = {"a&amp;b": "/home/dev/skills/x/SKILL.md", "own": "/home/dev/shop/.pi/skills/own.md"}
    section = "".join(
        f"<skill>\n<name>{name}</name>\n<description>d</description>\n<location>{path}</location>"
        for name, path in listed.items()
    )
    session = Session().message("system", content="", sections={"skills": section}).human("go")
    for path in ("~/skills/x/SKILL.md", "./.pi/skills/own.md", "/elsewhere/y/SKILL.md"):
        session.call("read", path=path)
    assert skills(tallied.add(session.assistant("Done."))) == {"a&b": (0, 1), "own": (0, 1)}


def test_a_cycle_belongs_where_it_starts_and_daily_tokens_where_they_were_spent(tallied):
    session = Session(start="2026-03-10T18:10:00Z").human("go")
    session.at("2026-03-10T18:14:00Z").assistant(stop="error", usage=usage(1))
    session.at("2026-03-10T18:16:00Z").assistant(stop="error", usage=usage(10))
    tallied.add(session.at("2026-03-10T18:20:00Z").assistant("Done.", usage=usage(100)))

    def days(**how):
        return {row["date"]: row["tokens"]["input"] for row in tallied.part("daily", **how)}

    assert days(zone="Asia/Kathmandu") == {"2026-03-10": 1, "2026-03-11": 110}
    later = range(ms("2026-03-10T18:17Z"), 1 << 62)
    assert (days(window=later), tallied.view(window=later)["tokens"]["input"]) == (
        {"2026-03-10": 100},
        0,
    )
    earlier = range(ms("2026-03-10T18:17Z"))
    assert days(window=earlier) == {"2026-03-10": 11}
    assert tallied.view(window=earlier)["tokens"]["input"] == 111


def test_minerds_own_sessions_are_left_out(tallied):
    assert tallied.add(Session().turn(f"{PROMPT_MARK}\nAnalyse")).counts("llmCalls") == (0,)


@pytest.mark.parametrize(
    ("recorded", "stored"),
    [
        ("openrouter/vendor/model:free", "openrouter/vendor/model:free"),
        ("local//home/me/q", "local/q"),
        ("local/../../home/me/q", "local/q"),
        ("local/models/mine/q.gguf", "local/q.gguf"),
        ("local/\\\\nas\\share\\me\\q", "local/q"),
        ("~/models/q", "q"),
        ("C:\\Users\\me\\q", "q"),
        ("llama=http://me:secret@127.0.0.1:8080/q", "llama=127.0.0.1:8080/q"),
    ],
)
def test_a_models_name_keeps_no_path(recorded, stored):
    assert model_name(recorded) == stored


def test_what_is_spent_outside_any_cycle_is_never_held_back_as_active(tallied):
    session = Session().entry("branch_summary", summary="s", usage=usage(input=7))
    assert tallied.add(session).view(now=ms("2026-03-10T12:01Z"))["tokens"]["input"] == 7


def test_a_prompt_that_waited_out_a_retrys_pause_is_part_of_the_cycle(tallied):
    session = Session().human("go").provider_error("429").entry("context_edit")
    session.human("and this", timestamp=round(session.now.timestamp() * 1000) + 500)
    session.assistant("Done.")
    # Here the retry was aborted, and the next prompt waited for nothing.
    session.human("more").provider_error("429").entry("context_edit").turn("never mind")
    assert tallied.add(session).counts(*COUNTS) == (3, 3, 0, 0, 0, 2, 1)
