"""Which words in a Codex rollout are the human's."""

import json
from datetime import timedelta

import pytest

from support.harnesses import Codex

REQUEST = "\n## My request:\nGo on"
NOTES = json.dumps([{"text": "It polls.", "annotation": "why?"}, {"text": "It waits."}])
SIDE = "Side conversation boundary.\n\nOnly read, and avoid disrupting the main thread."
REPLY = "send_user_message_question_reply"


def last(read, *texts, **fields):
    return read(Codex().begin().user(*texts, **fields))[-1]


@pytest.mark.parametrize(
    ("text", "own", "about"),
    [
        (
            "\n# Response annotations:\nHeed each.\n"
            f"<response-annotations>\n{NOTES}\n</response-annotations>\n{REQUEST}",
            "why?\n\nGo on",
            "It polls.\n\nIt waits.",
        ),
        (f"# Response annotations:\n<response-annotations>[{{{REQUEST}", "Go on", ""),
        (f"\n# Selected text:\n\n## Selection 1\n# Title\nIt.{REQUEST}", "Go on", "# Title\nIt."),
        (
            "# Diff comments:\n\n## User Comment 1\nFile: a\nComment:\nRename it.\n\n"
            "# Browser comments:\n\n## Comment 2\nTarget: b\nComment:\nToo wide.\n\n"
            f"# In app browser:\n- Current URL: c\n{REQUEST}",
            "Rename it.\n\nToo wide.\n\nGo on",
            "File: a\n\nTarget: b",
        ),
        (
            "# Diff comments:\n## User Comment 1\nPull request: a\nComment:\nA bot's.\n"
            f"Additional user guidance:\nMine.\n{REQUEST}",
            "Mine.\n\nGo on",
            "Pull request: a\nComment:\nA bot's.",
        ),
        (f"# Files pasted by the user:\n\n## 'a log': /a.txt\n{REQUEST}", "Go on", ""),
        (f"\n# Something newer:\nHeed it.\n{REQUEST}", "Go on", ""),
        (f"<in-app-browser-context a>\nOpen.\n</in-app-browser-context>\n{REQUEST}", "Go on", ""),
        ("<recommended_plugins>a</recommended_plugins>\nGo on", "Go on", ""),
        (f"{SIDE}\n\nGo on", "Go on", ""),
        ("<realtime_delegation><input>a &amp; b</input></realtime_delegation>", "a & b", ""),
        (
            "<realtime_delegation><input>Do</input>"
            "<transcript_delta>assistant: Yes?\nuser: Go on</transcript_delta>"
            "</realtime_delegation>",
            "Go on",
            "",
        ),
        ("Generate a file named AGENTS.md that serves as a contributor guide. Be so.", "/init", ""),
    ],
)
def test_the_humans_sentences_are_kept_apart_from_their_subject(read, text, own, about):
    entry = last(read, text)
    assert (entry.kind, entry.text, entry.about, entry.picked) == ("human", own, about, False)


@pytest.mark.parametrize(
    "text",
    [
        f"# Background\nIt is slow.\n{REQUEST}",
        "# Selected text: is the heading that I want",
        "<app-context>a</app-context> is shown twice",
        "Automation: let us have some",
        "The next image shows the bug.",
        f"<{REPLY}>no JSON</{REPLY}>",
    ],
)
def test_what_only_resembles_a_wrapper_stays_whole(read, text):
    entry = last(read, text)
    assert (entry.kind, entry.text) == ("human", text)


def test_the_caption_of_a_screenshot_is_the_apps(read):
    entry = last(read, "Go", "The next image was attached by the user as context for Comment 1.")
    assert (entry.text, entry.injected[:14]) == ("Go", "The next image")


@pytest.mark.parametrize(
    "text",
    [
        SIDE,
        "Automation: Nightly\nAutomation ID: nightly\n\nNever skip a test.",
        "<heartbeat><instructions>Look again.</instructions></heartbeat>",
        "<realtime_delegation><source>tail</source><input>Ended.</input></realtime_delegation>",
    ],
)
def test_nobody_wrote_these(read, text):
    assert last(read, text).kind != "human"


@pytest.mark.parametrize(
    "opening", ["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below."]
)
def test_an_approved_plan_is_a_choice_that_begins_a_cycle(read, opening):
    entry = read(Codex().turn("Plan it").human(f"{opening}\n- Never guess."))[-1]
    assert (entry.text, entry.picked, entry.cycle) == ("[approved the plan]", True, 2)
    assert entry.injected.endswith("Never guess.")


def test_each_part_of_a_message_has_its_own_source(read):
    facts = {
        "content_item_kinds": ["hooks.context", "unknown", "user.text"],
        "content_item_metadata": [{}, {"provenance": {"type": "harness"}}, {}],
    }
    entry = last(read, "A.", "B.", "Go", internal_chat_message_metadata_passthrough=facts)
    assert (entry.text, entry.injected) == ("Go", "A.\nB.")


@pytest.mark.parametrize(
    ("meta", "triggers", "humans"),
    [
        ({"originator": "codex_exec", "source": "exec"}, ["exec", "exec", "user"], "c"),
        ({"originator": "codex_exec", "source": "exec"}, [None, None], "b"),
        ({"originator": "codex_sdk_ts", "source": "exec"}, ["exec", None], "ab"),
        ({"originator": "codex_sdk_ts", "source": "exec"}, ["exec"], ""),
        ({"originator": "codex_cli_rs", "source": "mcp"}, [None], ""),
        ({"originator": "an editor", "source": "mcp"}, [None], "a"),
        ({"originator": "Claude Code", "source": "vscode"}, [None, None], ""),
        ({"thread_source": "automation"}, [None, None], "b"),
        ({}, ["composer", "automation_heartbeat_scheduled", "novelty"], "ac"),
    ],
)
def test_a_programs_prompt_is_not_the_humans(read, meta, triggers, humans):
    session = Codex(**meta)
    for text, trigger in zip("abc", triggers, strict=False):
        session.begin(turn_attribution={"turn_trigger": trigger}).queued(text).assistant("Done.")
    assert "".join(entry.text for entry in read(session) if entry.kind == "human") == humans


def test_an_older_script_that_resumes_its_thread_still_asks_for_no_approval(read):
    session = Codex(originator="codex_exec").turn("a").begin()
    session.add("turn_context", approval_policy="never").queued("b")
    assert [(e.kind, e.cycle) for e in read(session)[::2]] == [("prompt", 1), ("prompt", 2)]


@pytest.mark.parametrize(
    ("prompts", "are_a_persons"),
    [
        (["Add a cart.", "No, undo it."], True),
        (["why is the total wrong?"], True),
        (["<system_instruction>Stay here.</system_instruction>\nAdd a cart."], True),
        (["Sort mail 1.", "Sort mail 2."], False),
        (["Add a cart."], False),
    ],
)
@pytest.mark.parametrize("originator", ["codex_exec", "codex_sdk_ts"])
def test_prompts_without_a_screen_are_a_persons_once_one_shows(
    read, originator, prompts, are_a_persons
):
    session = Codex(originator=originator)
    for text in prompts:
        session.now += timedelta(minutes=1)
        session.begin(turn_attribution={"turn_trigger": "exec"}).queued(text).assistant("Done.")
    heard = [(e.kind, e.text, e.cycle) for e in read(session) if e.kind != "assistant"]
    kind = "human" if are_a_persons else "prompt"
    assert heard == [(kind, text, cycle) for cycle, text in enumerate(prompts, 1)]


def test_the_human_can_steer_a_scheduled_turn(read):
    session = Codex().begin(turn_attribution={"turn_trigger": "automation_cron_scheduled"})
    assert [entry.kind for entry in read(session.queued("a").queued("b"))] == ["prompt", "human"]


@pytest.mark.parametrize(
    ("answers", "secret", "expected"),
    [
        (["Tabs"], False, [("Tabs", True, "Which?")]),
        (["Tabs", "user_note: always"], False, [("Tabs", True, "Which?"), ("always", False, "")]),
        (["None of the above", "user_note: Both"], False, [("Both", False, "Which?")]),
        (["Both"], False, [("Both", False, "Which?")]),
        ([], False, []),
        (["user_note: hunter2"], True, []),
    ],
)
def test_an_answer_to_a_question_is_the_humans(read, answers, secret, expected):
    question = {"id": "q", "question": "Which?", "options": [{"label": "Tabs"}], "isSecret": secret}
    output = json.dumps({"answers": {"q": {"answers": answers}}})
    entries = read(
        Codex().human("Go").call("request_user_input", output, {"questions": [question]})
    )
    assert [(entry.text, entry.picked, entry.about) for entry in entries[3:]] == expected
    assert {entry.cycle for entry in entries} == {1}


@pytest.mark.parametrize(("answer", "picked"), [("Tabs", True), ("Both", False)])
def test_so_is_one_that_comes_later(read, answer, picked):
    asked = {"questions": [{"title": "Which?", "options": ["Tabs"]}]}
    reply = json.dumps([{"question": "Which?", "answer": answer}])
    session = Codex().human("Go").call("request_user_input_async", "", asked)
    entry = read(session.queued(f"<{REPLY}>{reply}</{REPLY}>"))[-1]
    assert (entry.text, entry.picked, entry.about) == (answer, picked, "Which?")
