"""Whose words a record of Pi or its forks holds."""

import pytest

from support.history import Session

STORE = {"question": "Which store?", "options": ["SQLite", "Postgres"]}
PICKED, TYPED = ("Which store?", "SQLite", True), ("Which store?", "use files", False)
LISTED = [{"id": "s", "label": "Store", "prompt": "Which store?"}]
CHAT = 'Conversation info (untrusted metadata):\n```json\n{"sender": "Noor"}\n```\n\n'


@pytest.mark.parametrize(
    ("tool", "details", "expected"),
    [
        ("question", STORE | {"answer": "SQLite", "wasCustom": False}, [PICKED]),
        ("question", STORE | {"answer": "SQLite"}, [PICKED]),
        ("question", STORE | {"answer": "use files", "wasCustom": True}, [TYPED]),
        ("question", STORE | {"answer": None}, []),
        (
            "questionnaire",
            {
                "questions": LISTED,
                "answers": [{"id": "s", "value": "1", "label": "SQLite", "wasCustom": False}],
            },
            [PICKED],
        ),
        ("questionnaire", {"questions": LISTED, "answers": [], "cancelled": True}, []),
        (
            "ask",
            STORE | {"selectedOptions": ["SQLite"], "note": "for now"},
            [PICKED, ("", "for now", False)],
        ),
        ("ask", {"results": [STORE | {"customInput": "use files"}] * 2}, [TYPED, TYPED]),
        ("ask", STORE | {"selectedOptions": ["SQLite"], "timedOut": True}, []),
        ("ask", {"chatRedirect": True, "questions": ["Which store?"]}, []),
        ("ask_user", STORE | {"response": {"kind": "freeform", "text": "use files"}}, [TYPED]),
        ("ask_user", STORE | {"response": {"selections": ["SQLite"]}}, [PICKED]),
        (
            "ask_user_question",
            {"answers": [{"question": "Which store?", "kind": "option", "answer": "SQLite"}]},
            [PICKED],
        ),
        ("ask_oracle", STORE | {"answer": "a model's answer"}, []),
        ("ask", {"results": [7, {"id": [], "selected": 3}]}, []),
    ],
)
def test_an_answer_to_a_question_tool_is_the_humans(read, tool, details, expected):
    session = Session().human("Go").call(tool)
    session.records[-1]["message"]["details"] = details

    entries = read(session.assistant("Done."), everything=True)

    assert [(e.about, e.text, e.picked) for e in entries if e.in_dialog] == expected
    assert [entry.index for entry in entries] == list(range(len(entries)))
    assert {entry.cycle for entry in entries[1:]} == {1}
    assert len({entry.fingerprint for entry in entries}) == len(entries)


@pytest.mark.parametrize(
    "prefix",
    [
        '<file name="/shop/a.md">\nNever do this.\n</file>\n<file name="/shop/b.png"></file>\n',
        f"System: [2026-03-10 12:00:00 UTC] Exec completed\n\n{CHAT}",
        f"{CHAT}[Tue 2026-03-10 12:00 GMT+2] ",
    ],
)
def test_what_stands_before_the_humans_words_is_set_apart(read, prefix):
    (entry,) = read(Session().human(f"{prefix}use pnpm"))

    assert (entry.kind, entry.text, entry.injected) == ("human", "use pnpm", prefix.strip())


@pytest.mark.parametrize(
    "text",
    [
        "[cron:41 digest] Never post twice.",
        "[OpenClaw heartbeat poll]",
        "System: [2026-03-10 12:00:00 UTC] Due\n\nRead HEARTBEAT.md if it exists. Follow it.",
        '<file name="/shop/task.md">\nNever do this.\n</file>\n',
    ],
)
def test_a_prompt_with_none_of_the_humans_words_is_the_harnesss(read, text):
    assert [(entry.kind, entry.cycle) for entry in read(Session().human(text))] == [("prompt", 1)]


def test_oh_my_pis_skill_command_is_a_prompt_unless_the_harness_loaded_it(read):
    session = Session()
    skill = {"customType": "skill-prompt", "details": {"name": "ship", "args": "now"}}
    for attribution in ("user", "agent"):
        session.entry("custom_message", content="Steps.", attribution=attribution, **skill)

    assert [(e.kind, e.text, e.injected, e.skill, e.cycle) for e in read(session)] == [
        ("human", "/skill:ship now", "Steps.", "ship", 1),
        ("note", "Steps.", "", "", 1),
    ]


def test_a_slow_prompt_long_after_a_retry_that_never_came_starts_a_cycle(read):
    session = Session().human("Go").provider_error("429").entry("context_edit")
    session.at("2026-03-10T18:00:00Z").queued("Try again.")

    assert (read(session)[-1].queued, read(session)[-1].cycle) == (False, 2)
