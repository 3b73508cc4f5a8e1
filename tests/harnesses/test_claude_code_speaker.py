"""Whose words a Claude Code record holds."""

import pytest

from support.harnesses import REJECTED, ClaudeCode

PLAN = "Implement the following plan:\n\n# Cache\nNever skip the tests."
PLAN_END = "\n\nIf you need specific details from before exiting plan mode (like code), read it."
HUMAN = {"origin": {"kind": "human"}}
TYPED = HUMAN | {"promptSource": "typed"}
STORE = {"question": "Which store?", "options": [{"label": "SQLite"}, {"label": "No"}]}
CHECKS = {
    "question": 'Which "checks"?',
    "options": [{"label": "Lint, strict"}, {"label": "Types"}],
    "multiSelect": True,
}


def said(entries):
    return [entry.text for entry in entries if entry.kind == "human"]


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("Operation stopped by hook: Commit first.", {}),
        ("UserPromptSubmit operation blocked by hook:\nno secrets", {}),
        ("TaskCompleted hook feedback:\nrun the tests", {}),
        ('<scheduled-task name="daily">Never post.</scheduled-task>', HUMAN),
        ("\n<task-notification>done</task-notification>", {}),
        ("Check the build.", {"scheduledTaskId": "88"}),
        ("Check the build.", {"turnOrigin": "scheduled"}),
        ("Check the build.", {"promptSource": "system"}),
        ("Check the build.", {"rowSource": "harness"}),
        ("The skill's text.", {"turnCompanion": True}),
        ('<channel source="ci">Build failed</channel>', {"origin": {"kind": "channel"}}),
        (PLAN, {}),
        (PLAN, HUMAN | {"planContent": "# Cache"}),
        (f"Implement the following plan:\nAdd a cache.{PLAN_END}", {}),
    ],
)
def test_a_prompt_that_no_person_wrote_starts_no_cycle(read, content, fields):
    last = read(ClaudeCode().turn("Go").human(content, **fields))[-1]
    assert (last.kind, last.cycle) == ("note", 1)


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        (PLAN, TYPED),
        ("Implement the following plan:\n1. add a cache", {}),
        ("Operation stopped by hook, why?", TYPED),
        ("Go on.", {"promptSource": "sdk", "turnOrigin": "sdk", "entrypoint": "claude-vscode"}),
        ("Go on.", {"promptSource": "sdk", "entrypoint": "claude-desktop"}),
    ],
)
def test_a_persons_prompt_that_resembles_one_stays_theirs(read, content, fields):
    assert said(read(ClaudeCode().human(content, **fields))) == [content]


def test_of_an_approved_plan_only_the_feedback_is_the_humans(read):
    entries = read(ClaudeCode().turn(f"{PLAN}{PLAN_END}\n\nUser feedback on this plan: be brief"))
    assert [(e.kind, e.cycle) for e in entries] == [("prompt", 1), ("human", 1), ("assistant", 1)]
    assert said(entries) == ["be brief"]


def test_a_notice_after_an_approved_plan_stays_in_its_cycle(read):
    assert read(ClaudeCode().turn(PLAN).human("<task-notification>done"))[-1].cycle == 1


def test_a_command_that_a_schedule_repeats_is_the_humans_only_once(read):
    command = "<command-message>loop</command-message><command-args>poll CI</command-args>"
    session = ClaudeCode().turn(command).add("system", subtype="scheduled_task_fire")
    assert said(read(session.turn(command).turn("Stop."))) == ["/loop poll CI", "Stop."]


def test_a_chat_message_is_its_writers(read):
    message = '<channel source="chat" chat_id="1" user="noor">\nuse <b>pnpm</b>\n</channel>'
    session = ClaudeCode().human(message, isMeta=True, origin={"kind": "channel"})
    assert said(read(session)) == ["use <b>pnpm</b>"]


def test_an_accepted_suggestion_was_picked(read):
    (entry,) = read(ClaudeCode().human("run the tests", promptSource="suggestion_accepted"))
    assert (entry.kind, entry.picked) == ("human", True)


@pytest.mark.parametrize("id", [' id="81f6"', ""])
def test_pastes_lose_their_tags_and_keep_their_places(read, id):
    paste = f"<pasted_content{id}>\n{{}}\n</pasted_content{id}>".format
    (entry,) = read(ClaudeCode().human(f"sum up {paste('Dear Noor')} and {paste('ok')}, briefly"))
    assert entry.text == "sum up Dear Noor and ok, briefly"
    assert [entry.text[start:end] for start, end in entry.pasted] == ["Dear Noor", "ok"]


def test_a_paste_is_marked_in_a_commands_arguments_and_an_open_tag_is_no_paste(read):
    arguments = '<pasted_content id="1">\nlog\n</pasted_content id="1"> <pasted_content id="2">'
    command = f"<command-message>fix</command-message><command-args>{arguments}</command-args>"
    (entry,) = read(ClaudeCode().human(command))
    assert (entry.text, entry.pasted) == ('/fix log <pasted_content id="2">', [(5, 8)])


@pytest.mark.parametrize("entrypoint", ["sdk-py", "sdk-ts", "sdk-cli", "claude-code-github-action"])
def test_a_programs_prompt_is_no_humans_and_counts_as_before(read, entrypoint):
    session = ClaudeCode().turn("Label it.").human("<task-notification>done").assistant("Ok.")
    before = read(session)
    for record in session.records:
        record["entrypoint"] = entrypoint
    entries = read(session)
    assert [entry.kind for entry in entries] == ["prompt", "assistant", "note", "assistant"]
    assert [(e.fingerprint, e.cycle) for e in entries] == [(e.fingerprint, e.cycle) for e in before]


def waiting(session):
    """Six seconds pass before the next prompt."""
    return session.add("system", subtype="turn_duration")


@pytest.mark.parametrize(
    ("entrypoint", "go_on", "expected"),
    [
        ("sdk-ts", lambda s: s.turn("No, undo it."), ["Go", "No, undo it."]),
        ("sdk-py", lambda s: waiting(s).turn("No, undo it."), ["Go", "No, undo it."]),
        ("sdk-py", lambda s: s.turn("Next ticket."), []),
        ("sdk-ts", lambda s: s.turn("Go 2"), []),
        ("sdk-ts", lambda s: s.human("[Request interrupted by user]"), ["Go"]),
        ("sdk-cli", lambda s: s.human("[Request interrupted by user]"), []),
        ("sdk-cli", lambda s: waiting(s).turn("Go"), []),
        ("sdk-py", lambda s: s.human("More.", **HUMAN), ["Go", "More."]),
        ("sdk-ts", lambda s: s.human("Why?", entrypoint="cli"), ["Why?"]),
        (
            "sdk-py",
            lambda s: s.call("Edit", f"{REJECTED} the user said:\nask first", failed=True),
            ["Go", "ask first"],
        ),
    ],
)
def test_prompts_through_the_sdk_are_a_persons_once_one_shows(read, entrypoint, go_on, expected):
    assert said(read(go_on(ClaudeCode(entrypoint=entrypoint).turn("Go")))) == expected


@pytest.mark.parametrize(
    ("prompt", "is_a_persons"),
    [
        ("can you mend the total", True),
        ("where is the tax added?", True),
        ("The total is off, i think it rounds twice", True),
        ("mend the lint errors", False),
        ("Is this mail spam?", False),
        ("Sort this mail: hi, i think my order is lost", False),
        ("Sort this mail.\n\nhi, i think my order is lost", False),
    ],
)
def test_a_lone_prompt_is_a_persons_if_it_is_typed_like_chat(read, prompt, is_a_persons):
    assert said(read(ClaudeCode(entrypoint="sdk-cli").turn(prompt))) == [prompt] * is_a_persons


def test_a_front_ends_wrapper_shows_a_person(read):
    prompt = "<system_instruction>You are in a workspace.</system_instruction>\nUse pnpm."
    assert said(read(ClaudeCode(entrypoint="sdk-ts").turn(prompt))) == [prompt]


def refusal(source):
    return {"permissionDecision": {"decision": "reject", "source": source}}


@pytest.mark.parametrize(
    ("entrypoint", "text", "marks", "expected"),
    [
        ("sdk-cli", "Needs approval.", refusal("config"), [("error", "Needs approval.")]),
        ("sdk-cli", "Needs approval.", {}, [("error", "Needs approval.")]),
        ("cli", "Denied by hook.", refusal("hook"), [("error", "Denied by hook.")]),
        ("cli", REJECTED, refusal("config"), [("error", REJECTED)]),
        ("cli", REJECTED, {"toolDenialUnanswered": True}, [("error", REJECTED)]),
        ("cli", REJECTED, refusal("user_reject"), [("aborted", "")] * 2),
        ("sdk-ts", REJECTED, {"toolDenialByPerson": True}, [("aborted", "")] * 2),
        ("sdk-ts", "Not here.", refusal("user_reject"), [("error", "Not here."), ("aborted", "")]),
    ],
)
def test_only_a_persons_denial_is_an_interruption(read, entrypoint, text, marks, expected):
    marks = marks | {"toolDenialKind": "user-rejected"}
    session = ClaudeCode(entrypoint=entrypoint).human("Go")
    entries = read(session.call("Bash", text, failed=True, beside=marks, command="rm x"))
    assert [(entry.outcome, entry.text) for entry in entries[2:]] == expected


def asked(read, text="", outcome=None, tool="AskUserQuestion", failed=False):
    questions = [STORE, CHECKS]
    beside = outcome and {"toolUseResult": {"questions": questions, **outcome}}
    session = ClaudeCode().human("Go")
    session.call(tool, text, failed=failed, beside=beside, questions=questions)
    entries = [entry for entry in read(session)[1:] if entry.kind == "human"]
    assert {entry.cycle for entry in entries} <= {1}
    assert len({entry.fingerprint for entry in entries}) == len(entries)
    return [(entry.about, entry.text, entry.picked) for entry in entries]


BOTH = [
    ("Which store?", "No, use files", False),
    ('Which "checks"?', "Lint, strict, Types", True),
    ("", "never mock, ever", False),
]


@pytest.mark.parametrize(
    "checks",
    [
        "Lint, strict, Types, never mock, ever",
        '"Lint, strict", Types, "never mock, ever"',
        ["never mock, ever", "Lint, strict", "Types"],
    ],
)
def test_an_answer_is_what_was_picked_and_what_was_typed(read, checks):
    answers = {"Which store?": "No, use files", 'Which "checks"?': checks}
    assert asked(read, outcome={"answers": answers}) == BOTH


@pytest.mark.parametrize(
    ("tool", "text", "failed"),
    [
        (
            "AskUserQuestion",
            'User has answered your questions: "Which store?"="No, use files", "Which "checks"?"='
            '"Lint, strict, Types" user notes: never mock, ever. You can now continue.',
            False,
        ),
        (
            "AskUserQuestion",
            'The user answered: "Which store?"="No, use files", "Which "checks"?"=""Lint, strict",'
            ' Types, "never mock, ever"". Read the answers carefully.',
            False,
        ),
        (
            "mcp__host__AskUserQuestion",
            "User responses:\n1. No, use files\n2. Lint, strict, Types, never mock, ever",
            False,
        ),
        (
            "AskUserQuestion",
            f"{REJECTED} the user said:\nThe user wants to clarify these questions.\n"
            '- "Which store?"\n  Answer: No, use files\n'
            '- "Which "checks"?"\n  Answer: Lint, strict, Types\n  User notes: never mock, ever',
            True,
        ),
    ],
)
def test_answers_are_found_where_only_the_results_text_has_them(read, tool, text, failed):
    assert asked(read, text, tool=tool, failed=failed) == BOTH


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ({"answers": {}, "afkTimeoutMs": 60000}, []),
        ({"answers": {"Which store?": "[No preference]"}}, []),
        (
            {
                "answers": {"Which store?": "Closed"},
                "annotations": {"Which store?": {"unanswered": "dismissed"}},
            },
            [],
        ),
        (
            {
                "answers": {"Which store?": "(notes only)"},
                "annotations": {"Which store?": {"notes": "ask Tove"}},
            },
            [("Which store?", "ask Tove", False)],
        ),
        (
            {"answers": {}, "response": "neither"},
            [('Which store?\nWhich "checks"?', "neither", False)],
        ),
        (
            {"answers": {"Which store?": "later", 'Which "checks"?': "later"}},
            [("Which store?", "later", False), ('Which "checks"?', "later", False)],
        ),
    ],
)
def test_only_what_the_human_gave_is_an_answer(read, outcome, expected):
    assert asked(read, outcome=outcome) == expected


def test_leaving_the_dialog_to_talk_puts_no_words_in_the_humans_mouth(read):
    reason = 'The user wants to clarify these questions.\n- "Which store?"\n  (No answer provided)'
    assert asked(read, f"{REJECTED} the user said:\n{reason}", failed=True) == []
