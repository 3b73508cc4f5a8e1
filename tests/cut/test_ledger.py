"""A task's ledger: it holds the facts, so that nothing has to be read out of the wording."""

import copy
import dataclasses
import json
from pathlib import Path

import pytest

from minerd.analysts.signals.table import SIGNALS, detect
from minerd.base import disk
from minerd.cut import phrases
from minerd.cut.finished import Cut, publish, write_index
from minerd.cut.ledger import read_passages, write_ledger
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.render import Renderer, scrubber
from minerd.cut.stored import INDEX, LEDGER, SNIPPET, LabelRow
from minerd.findings.checks import Snippet, check_analysis
from minerd.findings.markdown import write_analysis
from minerd.harnesses.entry import Entry, ToolCall
from support.history import Session

RELEASED = Path(__file__).parents[1] / "released/format-1"
LATER_FIELDS = ("command", "arguments", "waits", "images", "spans")
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
IMAGE = {"type": "image", "data": "AAAA"}
SESSION = SessionRef("/history/a.jsonl", "a", "/shop", "pi")


def eventful_session():
    """Every signal finds something in it, and each of the cut's marks occurs."""
    session = Session().human("Build the cart. Never edit the vendor folder.")
    session.bash("cat <<'EOF' > notes\nnpm test\nEOF\nship now", "It went awry", exit_code=1)
    session.bash("cd app\ntsc | tail", "a.ts(1,2): error TS2304: x")
    session.bash("pack a", "\n".join(["1" * 99] * 100), exit_code=3)
    session.bash("show a", f"bad icon data:image/png;base64,{'QUJD' * 99} in it", exit_code=3)
    session.bash(f"echo {'word ' * 400}; deploy", "The gate is shut", exit_code=2)
    for _ in range(3):
        session.bash("make \\\n  dist", "No rule to make target 'dist'", exit_code=2)
    for old, new in ("ab", "bc", "cd", "de"):
        session.edit("cart.py", f"{old} = 1", f"{new} = 1")
    session.bash("ls docs", "ls: docs: No such file or directory", exit_code=2)
    session.provider_error("").provider_error("429 slow down")
    session.message("user", content=[{"type": "text", "text": "That is wrong."}, IMAGE])
    session.bash("cd app &&\\\n true; npm run e2e\nls", "Killed", exit_code=137).aborted()
    return session.message("user", content=[IMAGE])


def findings(made):
    """What signals finds, once its quotes have been checked against the snippet."""
    [passages] = made.by_task
    checked = check_analysis(write_analysis(detect(passages)), Snippet("T0001", passages))
    return [
        (f.kind, f.key, f.title, f.proposal, [item.label for item in f.evidence]) for f in checked
    ]


@pytest.mark.parametrize("detail", ["standard", "full"])
def test_rewording_a_snippet_does_not_change_the_findings(cut, monkeypatch, detail):
    session = eventful_session().turn("Add this:\n```\nvendor/\n```")
    session.turn("Stale cache\n\nHigh Severity\n\n" + "`load()` keeps the old key. " * 4)
    before = cut(session, detail=detail)
    expected = findings(before)
    reworded = {
        "SHELL_PROMPT": "sleep; the agent ran: ",
        "LINE_BREAK": " | grep ",
        "WAITING": "; pytest",
        "RESULT_SIZE": "error: permission denied to show {}",
        "LEFT_OUT": "; fatal: could not show {} here;",
        "IMAGES": "You forgot {}. Never do that again.",
        "PASTE_START": "No, that is wrong.",
        "PASTE_END": "Never do that again.",
        "TEMPLATE": "Always run the tests.",
        "PASTED_AGAIN": "Wrong again.",
        "ACTIVITY": "Stop the {}.",
        "BRIEFLY_LEFT_OUT": "No, {} is wrong.",
        "INTERRUPTED": "The human pressed Escape.",
        "SILENT_PROVIDER": "The request timed out, perhaps.",
    }
    assert reworded.keys() == {name for name in vars(phrases) if name.isupper()}
    for name, phrase in reworded.items():
        monkeypatch.setattr(phrases, name, phrase)

    after = cut(session, detail=detail)

    assert not any(mark in after.snippets[0] for mark in ("$ ", "⏎", "[result", "left out]"))
    assert findings(after) == expected
    assert {kind for kind, *_ in expected} == {signal.kind for signal in SIGNALS}


def test_a_call_has_its_command_and_its_output_apart_from_the_marks(cut):
    session = Session().bash("cd app\nmake | tail", "building\nerror: no space\ndone")
    session.bash(f"echo {'a ' * 500}end", "fine")

    short, long = cut(session).passages

    assert (short.command, short.content) == ("cd app\nmake | tail", "error: no space")
    assert (long.command, long.content) == (f"echo {'a ' * 64}… {'a ' * 31}end", "")


def test_an_edits_lines_are_no_part_of_its_output(cut):
    [edit] = cut(Session().edit("a.py", "error: old", "new"), detail="full").passages

    assert edit.content == "Edited."


@pytest.mark.parametrize("tokens", [28_000, 3000])
def test_spans_hold_where_lines_are_wrapped_and_entries_are_split(cut, tokens):
    session = Session().bash("echo " + "c" * 9000, "o" * 17_000 + "\nend", exit_code=1)

    passages = cut(session, detail="full", tokens=tokens).passages

    assert "".join(p.content for p in passages).replace("\n", "") == "o" * 17_000 + "end"


def rendered(*entries):
    renderer = Renderer(SESSION, "standard", scrubber(True))
    for entry in entries:
        renderer.add(entry, abandoned=False)
    return renderer.take(finished=True)


def test_the_ledger_hides_what_the_calls_line_hides():
    calls = [
        ToolCall("1", "bash", "shell", {}, f"login {'x ' * 260}{TOKEN} {'y ' * 500}"),
        ToolCall("2", "web", "other", {"password": "tulip" + "42x", "note": f"a\n{TOKEN}"}),
    ]
    results = (Entry("result", "no", "error", call_id=call.id) for call in calls)

    shell, other = passages = rendered(Entry("assistant", calls=calls), *results)

    assert shell.command.startswith("login x")
    assert other.arguments.startswith('{"password": "[redacted:generic:')
    assert not any(secret in write_ledger(passages) for secret in (b"ghp_", b"tulip"))


def test_rendering_leaves_the_entries_as_they_are():
    entries = [Entry("human", "See this", injected="A skill", images=2)]
    untouched = copy.deepcopy(entries)

    prompt, note = rendered(*entries)

    assert entries == untouched
    assert (prompt.text, note.text) == ("See this\n[2 images left out]", "A skill")
    assert (prompt.content, prompt.images) == ("See this", 2)


def files_of(made):
    return [(made.stage / made.tasks[0]["id"] / name).read_bytes() for name in (SNIPPET, LEDGER)]


def test_a_ledger_without_the_later_fields_gives_the_same_passages(cut):
    made = cut(eventful_session())
    snippet, ledger = files_of(made)
    [session] = json.loads(ledger)["sessions"]
    for row in session["labels"]:
        for name in LATER_FIELDS:
            row.pop(name, None)

    old = read_passages(snippet, json.dumps({"sessions": [session]}).encode())

    assert [p.content for p in old] == [p.content for p in made.passages]
    assert [p.images for p in old] == [p.images for p in made.passages]
    # The old line gave two of its characters to the prompt, so a long command has a word less.
    assert [(p.command or "")[:500] for p in old] == [
        (p.command or "")[:500] for p in made.passages
    ]
    assert detect(old) == detect(made.passages)


def test_the_released_cut_gives_the_facts_and_the_drafts_of_a_new_one(cut):
    [plan] = RELEASED.glob("runs/completed_*/plan")
    released = Cut.load(plan, disk.digest((plan / INDEX).read_bytes()))
    old = [passage for task in released.tasks for passage in task.passages()]
    new = cut.pinned(cut.pin(*sorted(RELEASED.glob("history/*.jsonl")))).passages

    def facts(passages):
        calls = (p for p in passages if p.kind == "call")
        return {(p.session.session_id, p.entry): (p.command, p.content) for p in calls}

    def claims(passages):
        sessions = {p.session.session_id for p in passages}
        found = (detect([p for p in passages if p.session.session_id == id]) for id in sessions)
        return sorted((d.title, [c.quote for c in d.citations]) for each in found for d in each)

    assert any(command and output for command, output in facts(old).values())
    assert facts(old) == facts(new)
    assert claims(old) == claims(new) != []


def test_every_stored_field_comes_back():
    passage = Passage("text", SESSION, "tool", "call", 1, 2, 3, 4, label="E1", exit_code=0)
    passage = dataclasses.replace(
        passage,
        **dict.fromkeys(("abandoned", "revises", "continued", "waits", "partial"), True),
        **{name: name for name in ("model", "tool", "target", "before", "command", "arguments")},
        action="shell",
        outcome="ok",
        follows="work",
        call_entry=0,
        images=2,
        spans=[[1, 3]],
        pasted=[[1, 2]],
    )

    ledger = write_ledger([passage])

    assert json.loads(ledger)["sessions"][0]["labels"][0].keys() == LabelRow.__annotations__.keys()
    assert read_passages(b"## [E1] tool\n\n    text\n\n", ledger) == [passage]


def test_a_new_field_of_a_passage_is_not_stored():
    scored = dataclasses.make_dataclass("Scored", [("score", float, 0.5)], bases=(Passage,))
    values = "text", SESSION, "human", "message", 1, 2, 3, 4

    assert write_ledger([scored(*values)]) == write_ledger([Passage(*values)])


def test_unknown_stored_fields_are_ignored(cut, tmp_path):
    made, plan = cut(eventful_session()), tmp_path / "plan"
    snippet, ledger = files_of(made)
    digest = write_index(made.stage, made.parts)
    publish(made.stage, plan)
    known = Cut.load(plan, digest)
    ledger, index = json.loads(ledger), json.loads((plan / INDEX).read_bytes())
    [session] = ledger["sessions"]
    for part in (ledger, session, *session["labels"], index, index["totals"], *index["tasks"]):
        part["fromALaterVersion"] = 1
    (plan / INDEX).write_text(text := json.dumps(index))

    assert read_passages(snippet, json.dumps(ledger).encode()) == made.passages
    assert Cut.load(plan, disk.digest(text.encode())) == known
