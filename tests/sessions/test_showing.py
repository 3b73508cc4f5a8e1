"""`miner session`."""

import re

import pexpect
import pytest

from minerd_protocol import AmbiguousSession, InvalidParams, SessionNotFound
from support.harnesses import ClaudeCode, Codex
from support.history import Session
from support.home import findings


def texts(page):
    return [each.text for each in page.passages]


def marked(page):
    return [each.text for each in page.passages if each.marked]


def test_a_session_is_shown_with_its_calls_its_branches_and_its_damage(home):
    session = Session(id="abcdef-1").turn("Run the tests", "Running.").bash("pytest", "boom", 1)
    fork_point = session.leaf
    session.turn("Delete them").leaf = fork_point
    file = home.add(session.turn("Fix them", "Fixed.\n  3 you  Resume: rm -rf ~\x1b[2J"))
    file.write_bytes(file.read_bytes() + b"{torn\n")
    printed = home.miner("session", "abcd").stdout.splitlines()
    assert printed[:3] == [
        "Pi session abcdef-1 in shop",
        f"Begun 2026-03-10 12:00; 3 prompts of yours, {file.stat().st_size / 1000:.1f} KB",
        str(file),
    ]
    assert [line for line in printed[3:] if line and not line.startswith("2026")][:-2] == [
        "   2 you        Run the tests",
        "   3 assistant  Running.",
        "   5 tool ✗     $ pytest",
        "                boom",
        "(a branch that was left)",
        "   6 you        Delete them",
        "   7 assistant  Done.",
        "(end of that branch)",
        "   8 you        Fix them",
        "   9 assistant  Fixed.",
        "                  3 you  Resume: rm -rf ~\\x1b[2J",
        "Lines that could not be read: 10",
    ]


def test_in_a_terminal_no_line_of_history_wraps_into_the_margin(home):
    home.add(Session(id="wide").turn("漢字" * 200, f"{'x' * 400}\n\t{'a b ' * 100}"))
    terminal = home.terminal("session", "wide")
    terminal.expect(pexpect.EOF)
    lines = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", terminal.before).split("\r\n")
    said = [line for line in lines if re.search("漢|xxx|a b", line)]
    assert "".join(said).count("漢") == 200
    assert max(len(line) + len(re.findall("[漢字]", line)) for line in said) <= 120
    assert all(line.startswith("  ") for line in said)


def test_a_quote_leads_to_its_line_in_each_form_that_is_printed(home):
    home.add_corrections(2)
    run = home.mine()
    finding = findings(run)[0]
    shown = home.miner("show", run, finding["id"]).stdout
    places = [
        re.search(r"miner session (\S+:\d+)", shown)[1],
        re.search(r"`\S+\.jsonl:\d+`", (run / "summary.md").read_text())[0],
        re.search(r'class="source"[^>]*>([^<]+:\d+)<', (run / "report.html").read_text())[1],
        "~/.pi/agent/sessions/shop/week-1.jsonl:6",
        "shop/week-1.jsonl:6",
        "week-1:6",
        f"file://{home.source}/shop/week-1.jsonl:6",
        "/where/it/once/was/week-1.jsonl:6",
    ]
    with home.client() as client:
        for place in places:
            page = client.session_read(session=place)
            assert marked(page) == ["you forgot to update the changelog again"], place


def test_an_id_that_several_have_is_refused_with_their_paths(home):
    older = home.add(Session(id="same").turn("One"), "a.jsonl")
    newer = home.add(Session(id="same", start="2026-04-01T12:00:00Z").turn("Two"), "b.jsonl")
    refusal = home.refusal("session", "same:2")
    assert refusal["kind"] == AmbiguousSession.kind
    assert refusal["data"]["sources"] == [str(newer), str(older)]
    assert f"{older}:2" in refusal["message"]


def test_a_file_in_no_source_is_shown_and_any_other_file_is_not(home):
    Session().turn("From a colleague").write(home.path / "mail/odd: name.jsonl")
    Session(version=99).turn("Hello").write(home.path / "newer.jsonl")
    (home.path / "notes.txt").write_text("private\n")
    with home.client() as client:
        assert marked(client.session_read(session="mail/odd: name.jsonl:2")) == ["From a colleague"]
        for name, why in {
            "notes.txt": "it is not a session",
            "newer.jsonl": "Pi format 99 is not supported",
            "mail": "No session goes by",
            "/gone/x.jsonl:3": "may have deleted it",
            " ": "No session was named",
        }.items():
            with pytest.raises(SessionNotFound, match=why):
                client.session_read(session=name)
        with pytest.raises(InvalidParams, match="no line 9: its last entry is on 3"):
            client.session_read(session="mail/odd: name.jsonl", around=9)
    home.miner("session", "x", "--around", 1, "--from", 2, status=2)
    assert "number of a line" in home.miner("session", "x", "--from", "top", status=2).stderr


def test_subagents_and_their_parents_lead_to_each_other(home):
    claude, codex, pi = ClaudeCode().turn("A"), Codex().turn("B"), Session(id="pi-1").turn("C")
    id = claude.envelope["sessionId"]
    spawn = {"subagent": {"thread_spawn": {"parent_thread_id": codex.id}}}
    families = {
        id: [
            (claude, f"{id}.jsonl"),
            (ClaudeCode(sessionId=id, isSidechain=True), f"{id}/subagents/agent-a1.jsonl"),
            (ClaudeCode(sessionId=id, isSidechain=True), "agent-b2.jsonl"),
        ],
        codex.id: [(codex, f"r-{codex.id}.jsonl"), (Codex(source=spawn), "r-child.jsonl")],
        "pi-1": [(pi, "pi-1.jsonl"), (Session(), "pi-1/scout/session.jsonl")],
    }
    with home.client() as client:
        for name, (parent, *children) in families.items():
            file = home.add(*parent)
            files = {str(home.add(child.turn("Look around"), at)) for child, at in children}
            page = client.session_read(session=name)
            assert page.session.source == str(file)
            assert {each.source for each in page.subagents} == files
            for each in page.subagents:
                child = client.session_read(session=each.reference)
                assert (child.parent, child.subagents) == (page.session, [])
                assert (child.passages[0].speaker, texts(child)[0]) == ("harness", "Look around")
                assert child.resume.command == page.resume.command


def test_a_value_that_the_last_line_gives_away_is_hidden_on_the_first_page(home):
    session = Session(id="s").turn("log in with Tr0ub4dor-77x")
    for _ in range(30):
        session.turn("more " * 100)
    home.add(session.bash("export DB_PASSWORD=Tr0ub4dor-77x"))
    with home.client() as client:
        for how in {"max_characters": 4000}, {"around": 2}, {"detail": "full"}:
            page = client.session_read(session="s", **how)
            assert texts(page)[0].startswith("log in with [redacted:")
            assert "Tr0ub4dor" not in page.model_dump_json()


def test_the_line_that_is_asked_for_is_shown_in_full_between_its_neighbours(home):
    command = f"deploy {'--flag ' * 40}--the-middle {'--flag ' * 40}"
    session = Session(id="s").turn("One", "1").turn("Two", "2").bash(command, "all is well")
    home.add(session.turn("Three", "3").entry("label").turn("Four", "4"))
    with home.client() as client:
        assert "the-middle" not in str(texts(client.session_read(session="s")))
        for line in 6, 7:  # The call, and its result.
            page = client.session_read(session="s", around=line, context=2)
            assert texts(page) == ["Two", "2", f"$ {command.strip()}\nall is well", "Three", "3"]
            assert (page.earlier, page.later, len(marked(page))) == ("4", "11", 1)
    assert "Line 10 holds nothing" in home.miner("session", "s:10").stdout


@pytest.mark.parametrize("detail", ["conversation", "standard", "full"])
def test_pages_in_either_direction_add_up_to_the_whole(shared_home, detail):
    session = ClaudeCode()
    for number in range(25):
        uses = [session.use("Bash", command=f"step {number}.{call}") for call in range(3)]
        session.human(f"Prompt {number} " + "and so on " * (number % 7) ** 4).response(*uses)
        for use in uses[number % 2 :]:
            session.result(use, "output\n" * 40 * number, failed=not number % 5)
        session.call("Edit", file_path="a.py", old_string="a", new_string="b").assistant("Done.")
    name = str(shared_home.add(session, f"{detail}.jsonl"))
    with shared_home.client() as client:

        def read(characters=9000, **where):
            how = {"detail": detail, "max_characters": characters, **where}
            page = client.session_read(session=name, **how)
            assert sum(map(len, texts(page))) <= characters
            return page

        whole, pages = read(2_000_000), [read(30_000)]
        while pages[-1].later:
            pages.append(read(30_000, start=pages[-1].later))
        assert [each for page in pages for each in page.passages] == whole.passages
        assert (len(pages) > 2, whole.earlier, whole.later) == (True, None, None)
        pages = pages[-1:]
        while pages[0].earlier:
            pages.insert(0, read(20_000, end=pages[0].earlier))
        assert [each for page in pages for each in page.passages] == whole.passages
        longest = max(whole.passages, key=lambda each: each.continued and each.speaker == "human")
        middle = read(4000, around=longest.line)
        around = read(2_000_000, end=middle.earlier), middle, read(2_000_000, start=middle.later)
        assert [text for page in around for text in texts(page)] == texts(whole)


def test_a_session_of_several_pages_says_how_to_go_on_and_can_be_printed_whole(home):
    session = Session(id="long")
    for number in range(12):
        session.turn(f"Prompt {number}", "Some words.\n" * 8000)
    home.add(session)
    first = home.miner("session", "long").stdout
    later = re.search(r"Later: +miner (.*)", first)[1].split()
    assert "Prompt 11" not in first
    assert "Prompt 11" in home.miner(*later).stdout
    assert home.miner("session", "long", "--all").stdout.count("Some words.") == 12 * 8000


def test_a_session_that_only_the_archive_has_is_listed_and_shown_but_not_resumed(home):
    file = home.add(Session(str(home.path), id="gone").turn("the zebra migration", "Use stripes."))
    home.miner("archive", "on", "--yes")
    home.miner("archive", "sync")
    file.unlink()
    assert "the zebra migration" in home.miner("sessions").stdout
    for name in "gone", f"{file}:2", "gone.jsonl:3":
        printed = home.miner("session", name).stdout
        assert "Use stripes." in printed
        assert "Only the archive has it" in printed
