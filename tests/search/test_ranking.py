"""Which hit comes first, and which part of it is shown."""

import pytest

from support.history import Session

LOG = "\n".join(f"2026-03-10 12:00:{n:02} WARN worker[{n}] deadlock at 0x{n:04x}" for n in range(9))


@pytest.fixture(scope="module")
def client(shared_home):
    def add(project, *prompts, day=10, id=None):
        session = Session(f"/p/{project}", f"2026-03-{day}T12:00:00Z", id=id or f"{project}-{day}")
        for prompt in prompts:
            session.turn(prompt)
        shared_home.add(session)
        return session

    add("chatter", *(f"Unrelated remark number {n} about the weather" for n in range(200)))
    add("crowd", *(f"the cache, part {n}" for n in range(150)), day=11)
    for day in 12, 13, 14:
        add("crowd", f"On day {day} we agreed that the cache has to be emptied nightly", day=day)
    add("paste", f"see:\n```\n{LOG}\n```", day=15)
    add("paste", "I think that the scheduler has a deadlock when two jobs wait", day=14)
    add("near", f"The timeout is fine. {'Other matters follow here. ' * 3}Mind the pool.", day=15)
    add("near", f"The pool timeout is fine. {'Other matters follow here. ' * 3}Mind it.", day=14)
    add("long", f"Lantern. {'Filler words. ' * 90}The lantern needs oil. {'More filler. ' * 90}")
    story = Session("/p/story").human("Builds are slow")
    story.assistant("Now the linker:", stop="toolUse").bash("make")
    shared_home.add(story.assistant("The linker was the cause. With mold, a build takes a minute."))
    parent = add("fork", "Tune the zeppelin", id="z-parent")
    fork = parent.fork(id="a-fork", parentSession="z-parent.jsonl").turn("Land the zeppelin")
    shared_home.add(fork)
    add("fork", "Tune the zeppelin", day=20)
    with shared_home.client() as client:
        yield client


def hits(client, project, query, **params):
    return client.session_search(query=query, selection={"projects": [project]}, **params).hits


def test_one_session_does_not_drown_the_rest(client):
    assert len({hit.session_id for hit in hits(client, "crowd", "cache", limit=6)}) == 4


def test_pages_hold_each_hit_once(client):
    pages = [hits(client, "crowd", "cache", limit=60, offset=at) for at in (0, 60, 120)]
    whole = hits(client, "crowd", "cache", limit=1000)
    assert [hit for page in pages for hit in page] == whole
    assert len({(hit.source, hit.line) for hit in whole}) == 153


def test_what_the_human_typed_comes_before_what_they_pasted(client):
    assert [hit.kind for hit in hits(client, "paste", "deadlock")] == ["message", "paste"]


def test_the_agents_answer_comes_before_its_asides(client):
    assert [hit.line for hit in hits(client, "story", "linker")] == [6, 3]


def test_words_that_stand_together_come_first(client):
    assert [hit.session_id for hit in hits(client, "near", "timeout pool")] == [
        "near-14",
        "near-15",
    ]


def test_an_excerpt_shows_where_the_words_meet_from_a_sentences_start(client):
    [hit] = hits(client, "long", "oil lantern")
    assert hit.text.startswith("…Filler words.")
    assert "The lantern needs oil." in hit.text
    assert hit.text.endswith(("More…", "filler.…"))
    assert len(hit.text) < 250


def test_a_copy_counts_once_and_for_the_ancestor_but_a_repeat_counts(client):
    found = [hit.session_id for hit in hits(client, "fork", "tune zeppelin")]
    assert sorted(found) == ["fork-20", "z-parent"]
    selection = {"projects": ["fork"], "excludeSessions": ["z-parent", "fork-20"]}
    [hit] = client.session_search(query="tune", selection=selection).hits
    assert hit.session_id == "a-fork"
