"""Taking an export apart."""

import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minerd.base.caller import Caller
from minerd.base.settings import Settings
from minerd.harnesses.pi import unpack
from minerd.harnesses.pi.unpack import BadExport
from minerd.share.access import Access
from minerd.share.cache import Cache
from minerd.share.loading import LoadJob, load
from support.gists import refilled
from support.history import Session

HEADER = b'{"type":"session","id":"old","timestamp":"2025-11-20T10:00:00Z","cwd":"/p"}'
ODD = (
    '{"z":1.10,"a":123456789012345678901234567890,"e":1E400,"type":"custom",'
    '"text":"\\ud83d \\u00e9 é \u2028 🚀","z":0}'
).encode()
VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def take_apart(data):
    return unpack.take_apart(io.BytesIO(data))


def system(session, content="", **fields):
    return session.message("system", content=content, **fields)


def test_real_pis_page_holds_the_lines_of_the_session_file(page, release):
    taken = take_apart(page)
    assert [taken.header, *taken.entries] == release.encode().splitlines()
    assert taken.leaf_id == release.leaf
    assert (taken.prompt_from, taken.tools_from) == ("missing", "missing")


def test_an_entry_keeps_its_bytes_in_either_form(page):
    as_page = refilled(page, b'{"entries":[%b],"header":%b}' % (ODD, HEADER))
    for export in (as_page, b"%b\n%b" % (HEADER, ODD)):
        taken = take_apart(export)
        assert (taken.header, taken.entries, taken.leaf_id) == (HEADER, [ODD], None)


@settings(max_examples=30)
@given(st.lists(VALUES, max_size=3), st.sampled_from([None, 1]), st.booleans())
def test_any_json_in_a_page_comes_out_equal_and_one_entry_to_a_line(entries, indent, escaped):
    data = {"header": {}, "renderedTools": entries, "entries": entries}
    text = json.dumps(data, indent=indent, ensure_ascii=escaped)
    taken = take_apart(refilled(b'<script id="session-data"></script>', text.encode()))
    assert list(map(json.loads, taken.entries)) == entries
    assert not any(b"\n" in entry for entry in taken.entries)


def test_an_export_saved_on_windows_reads_the_same(page, release):
    for export in (page, release.encode()):
        assert take_apart(b"\xef\xbb\xbf" + export.replace(b"\n", b"\r\n")) == take_apart(export)


def test_damage_is_reported_by_line_and_costs_no_other_record(release):
    header, first, third, *_ = release.encode().splitlines()
    title = b'{"type":"title","title":"A fork of Pi puts this first"}'
    taken = take_apart(b"\n".join([title, header, first + ODD, b"", third[:40], b"[]", third]))
    assert (taken.header, taken.entries) == (header, [title, first, ODD, third])
    assert [line for line, _ in taken.damage] == [5, 6]


def test_what_is_no_export_is_refused_with_the_cause(page, release):
    for export, cause in [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"# Notes\n" * 1000, "neither"),
        (release.encode().partition(b"\n")[2], "session header"),
        (release.encode().decode().encode("utf-16"), "UTF-16"),
        (b"<html><p>Hello</html>", "no session data"),
        (page[: page.index(b"session-data") + 200], "cut off"),
        (b'<script id="session-data">a</script>', "base64"),
        (refilled(page, b'{"header":{},"entries":[{"a":NaN}]}'), "not the JSON"),
        (refilled(page, b'{"header":{},"entries":[%b' % (b"[" * 100_000)), "not the JSON"),
        (refilled(page, b'{"header":null,"entries":[]}'), "lacks a header"),
    ]:
        with pytest.raises(BadExport, match=cause):
            take_apart(export)


def test_system_messages_are_replayed_along_the_branch_that_ends_at_the_leaf(page):
    read, write = {"name": "read", "parameters": {}}, {"name": "write"}
    session = Session()
    system(session, "Base.", sections={"a": "A", "b": "B", "c": "C"}, toolsAdded=[read, write])
    fork = session.leaf
    abandoned = system(session, "Left behind.", toolsRemoved=[read]).leaf
    session.leaf = fork
    more = [{"type": "text", "text": "More."}]
    system(session, more, sections={"a": "A2", "b": None}, toolsRemoved=[write])
    taken = take_apart(session.encode())
    assert (taken.system_prompt, taken.tools) == ("Base.\n\nMore.\n\nA2\n\nC", [read])
    assert (taken.prompt_from, taken.tools_from) == ("replayed", "replayed")
    session.leaf = abandoned
    taken = take_apart(refilled(page, session))
    assert (taken.system_prompt, taken.tools) == ("Base.\n\nLeft behind.\n\nA\n\nB\n\nC", [write])


def test_a_compactions_checkpoint_replaces_the_messages_before_it():
    session = system(Session(), "Base.")
    session.entry("compaction", summary="", systemMessage={"role": "system", "content": "Base."})
    system(session, sections=["misshapen"])
    assert take_apart(system(session, "Later.").encode()).system_prompt == "Base.\n\nLater."


def test_what_an_export_states_comes_before_the_replay():
    session = system(Session(), "Replayed.", toolsAdded=[{"name": "read"}])
    session.entry("custom", customType="pi.share", data={"systemPrompt": "Stated."})
    taken = take_apart(session.encode())
    assert (taken.system_prompt, taken.prompt_from) == ("Stated.", "stored")
    assert (taken.tools, taken.tools_from) == ([{"name": "read"}], "replayed")


def test_loading_a_page_never_holds_it_twice(page, tmp_path):
    session = Session()
    for _ in range(40):
        session.human("x" * 100_000)
    size = (path := tmp_path / "large.html").write_bytes(refilled(page, session))
    job = LoadJob(path, Access.of(Caller(tmp_path, {}), Settings()), Cache(tmp_path / "cache"))
    tracemalloc.start()
    try:
        load(job)
        assert tracemalloc.get_traced_memory()[1] < 2 * size
    finally:
        tracemalloc.stop()


def test_every_real_session_comes_out_as_it_was_stored(corpus):
    paths = [*corpus.glob("pi-public/*/*.jsonl"), *corpus.glob("pi-scripted/*/*.jsonl")]
    assert paths
    for path in paths:
        taken = take_apart(data := path.read_bytes())
        assert b"".join([taken.header, *taken.entries]) == data.replace(b"\n", b""), path
