"""Untrusted text stays text when a Markdown viewer shows a page."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from minerd.base.markdown_text import code, fenced, inline, prose

PIECES = [
    *"`*_\\\n #>-=|[]()!<&x~",
    *(
        "```",
        "<img src=x>",
        "![a](http://h/i)",
        "[a]: http://h",
        "<http://h>",
        "1. ",
        "&lt;",
        "    ",
    ),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
VIEWER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def constructs(markdown):
    tokens = [part for token in VIEWER.parse(markdown) for part in [token, *(token.children or [])]]
    return {token.type.removesuffix("_open").removesuffix("_close") for token in tokens}


@settings(max_examples=400)
@given(hostile)
def test_no_markup_takes_effect(text):
    plain = {"paragraph", "inline", "text", "code_inline"}
    assert constructs(f"{inline(text)} {code(text)}") <= plain
    assert constructs(prose(text)) <= plain | {
        "softbreak",
        "bullet_list",
        "ordered_list",
        "list_item",
    }
    assert constructs(fenced([text, text])) == {"fence"}


def test_a_quote_is_shown_verbatim_and_an_address_is_no_link():
    assert code("run `a_b*` now") == "``run `a_b*` now``"
    assert inline("see https://example.com/x or www.example.com") == (
        "see `https://example.com/x` or `www.example.com`"
    )
    assert inline("use snake_case in `a*b`") == "use snake_case in `a*b`"
