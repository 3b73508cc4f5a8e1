"""`miner sessions`."""

from support.harnesses import ClaudeCode, Codex
from support.history import Session

KEY = "sk-ant-api03-" + "Zx9Qw7Lm" * 11
LOG = "\n".join(f"  at handler (/srv/app/file{n}.js:{n}:7)" for n in range(12))


def listed(home, *arguments):
    return home.json("sessions", "--all-projects", *arguments)


def prompts(home, *arguments):
    return [each["firstPrompt"] for each in listed(home, *arguments)["sessions"]]


def test_the_latest_prompt_comes_first_and_pages_hold_each_session_once(home):
    for day in range(1, 6):
        home.add(Session(start=f"2026-03-0{day}T12:00:00Z").turn(f"Day {day}"))
    old = Session(start="2026-01-01T12:00:00Z").turn("Begun long ago")
    home.add(old.at("2026-03-09T08:00:00Z").turn("and taken up again"))
    assert prompts(home, "--limit", 3) == ["Begun long ago", "Day 5", "Day 4"]
    assert prompts(home, "--limit", 3, "--offset", 3) == ["Day 3", "Day 2", "Day 1"]
    assert prompts(home, "--since", "2026-03-03", "--until", "2026-03-04") == ["Day 4", "Day 3"]
    printed = home.miner("sessions", "--all-projects", "--limit", 3).stdout
    assert "1 to 3 of 6 sessions. --offset 3 lists the next." in printed
    assert "past the last of 6" in home.miner("sessions", "--all-projects", "--offset", 6).stdout
    assert "--all-projects" in home.miner("sessions", "--project", "/elsewhere").stdout
    with home.client() as client:
        page = client.session_list(selection={"projects": ["/home/dev/shop"]}, offset=4)
    assert (page.total, page.next_offset, len(page.sessions)) == (6, None, 2)


def test_a_session_goes_by_the_first_words_that_the_human_typed(home):
    day = "2026-03-0{}T12:00:00Z".format
    cleared = ClaudeCode(start=day(5)).human("<command-name>/clear</command-name>")
    home.add(cleared.turn("<system-reminder>Be brief.</system-reminder>\nFix the cart"), "a.jsonl")
    codex = Codex(start=day(4)).user("# AGENTS.md instructions for /home/dev/shop\n\nUse pnpm.")
    home.add(codex.turn("Why is\n\n  checkout slow?"), "b.jsonl")
    home.add(Session(start=day(3)).turn(f"TypeError: x is undefined\n{LOG}\n\nwhat is this?"))
    home.add(Session(start=day(2)).turn(f"TypeError: x is undefined\n{LOG}").turn("see above"))
    home.add(Session(start=day(1)).turn("word " * 500))
    *short, long = prompts(home)
    assert short == ["Fix the cart", "Why is checkout slow?", "what is this?", "see above"]
    assert (len(long), long[-5:]) == (300, "word…")


def test_secrets_and_escapes_reach_neither_the_terminal_nor_the_catalog(home):
    home.configure("search_index = false")
    session = Session().turn(f"\x1b]0;title\x07 zebra {KEY} and log in with Tr0ub4dor-77x")
    home.add(session.bash("export DB_PASSWORD=Tr0ub4dor-77x"))
    printed = home.miner("sessions", "--all-projects", env={"COLUMNS": "300"}).stdout
    assert printed.count("[redacted:") == 2
    assert [each for each in (KEY, "Tr0ub4dor", "\x1b", "\x07") if each in printed] == []
    home.miner("daemon", "stop")
    kept = [path for path in home.minerd.rglob("*") if path.is_file()]
    assert [path for path in kept if b"zebra" in path.read_bytes()] == []


def test_subagents_are_counted_and_listed_on_request(home):
    parent = ClaudeCode().turn("Review the cart")
    id = parent.envelope["sessionId"]
    home.add(parent, f"{id}.jsonl")
    child = ClaudeCode(start="2026-03-10T13:00:00Z", sessionId=id, isSidechain=True)
    home.add(child.turn("Read cart.py"), f"{id}/subagents/agent-a1b2c3d4e5.jsonl")
    assert prompts(home) == ["Review the cart"]
    assert "--unattended adds 1 session" in home.miner("sessions", "--all-projects").stdout
    assert prompts(home, "--unattended") == ["Read cart.py", "Review the cart"]


def test_each_listed_reference_leads_to_its_own_session(home):
    names = {"a.jsonl": "same", "b.jsonl": "same", "x/s.jsonl": "twin", "y/s.jsonl": "twin"}
    names |= {"c.jsonl": "0123456789-a", "d.jsonl": "0123456789-b", "e f.jsonl": "--help"}
    names |= {"g.jsonl": "short", "h.jsonl": "shorter"}
    for name, id in names.items():
        home.add(Session(id=id).turn(f"In {name}"), name)
    with home.client() as client:
        sessions = client.session_list(selection={"allProjects": True}).sessions
        found = {
            each.first_prompt: client.session_read(session=each.reference) for each in sessions
        }
    assert {prompt: page.passages[0].text for prompt, page in found.items()} == {
        f"In {name}": f"In {name}" for name in names
    }
    assert found["In c.jsonl"].session.reference == "0123456789-a"
    assert f"  {home.source}/x/s.jsonl\n" in home.miner("sessions", "--all-projects").stdout
