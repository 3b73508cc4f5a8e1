"""An output's markup is escaped on disk, and nothing else notices."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from minerd.tasks.inert import escaped, unescaped
from support.history import Session
from support.home import findings

PIECES = "<img src=x>", "<", "![a]", "](", "[a]: ", "http://x", ")", "&lt;", "&amp;", "&", "`", "\\"
MARKUP = "<img src=x onerror=alert(1)> ![a](http://x/y.png) &lt;"
texts = st.lists(st.sampled_from([*PIECES, "\n", " ", "a", escaped("<a")])).map("".join)


def live(text):
    tokens = MarkdownIt().parse(text)
    kinds = {each.type for token in tokens for each in [token, *(token.children or ())]}
    return kinds & {"html_block", "html_inline", "image", "link_open"}


@given(texts)
def test_escaping_leaves_nothing_live_and_is_undone_exactly(text):
    assert not live(escaped(text))
    assert unescaped(escaped(text)) == text


def test_a_run_keeps_no_live_markup_in_its_outputs_and_its_quotes_as_they_were(home):
    for day in "123":
        session = Session(start=f"2026-03-0{day}T12:00:00Z").turn(f"Add page {day}")
        home.add(session.turn(f"no, never write {MARKUP} in a page", "Sorry."))
    folder = home.mine()
    outputs = [*folder.rglob("analysis.md"), *folder.rglob("synthesis.md")]
    assert {path.name for path in outputs if "onerror" in path.read_text()} == {
        "analysis.md",
        "synthesis.md",
    }
    assert not any(live(path.read_text()) for path in outputs)
    assert "<img src=x" in findings(folder)[0]["evidence"][0]["quote"]
    assert home.json("verify", "last")["problems"] == []


def test_colour_codes_round_an_answer_are_dropped(home):
    home.add_corrections(1)
    coloured = r"""sh -c 'cat >/dev/null; printf "\033[1;32mNo findings.\033[0m\n"'"""
    folder = home.mine("Why?", "--analyst", "command", "--command", coloured)
    assert (folder / "analyze/T0001/analysis.md").read_text() == "No findings.\n"
