"""Tells the rules in an instruction file from its headings, code, tables and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*$", re.S | re.M)
_FIELD = re.compile(r"^([\w-]+):[ \t]*(?:[>|][+-]?$)?(.*(?:\n(?:[ \t].*)?$)*)", re.M)
_QUOTED = re.compile(r"""\A(["'])(.*)\1\Z""")
# People wrap rules in tags of their own, and Markdown would take all up to a blank line for HTML.
_TAG_LINE = re.compile(r"^[ \t]*</?[A-Za-z][^<>\n]*>[ \t]*$", re.M)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_IMPORTS = re.compile(r"(?:@\S+\s*)+")
_LABEL = re.compile(r"(?:\S+ ){0,2}\S+[:：][*_]*|\*\*(?:[^\s*]+ ){0,2}[^\s*]+(?<![.!。])\*\*")
_LONGEST_LABEL = 30
_LETTER = re.compile(r"[^\W\d_]")


class RuleBlock(NamedTuple):
    """A paragraph, or an item of a list."""

    text: str  # On one line, without its bullet.
    lines: range  # Counted from 1.
    lead_in: str  # What introduces its list, such as "Never:".


def front_matter(markdown: str) -> dict[str, str]:
    """Its fields as plain text on one line, which is enough for a skill's description."""
    found = _FRONT_MATTER.match(markdown)
    values = {
        name: " ".join(value.split()) for name, value in _FIELD.findall(found[0] if found else "")
    }
    return {name: _QUOTED.sub(r"\2", value) for name, value in values.items()}


def rule_blocks(markdown: str) -> Iterator[RuleBlock]:
    markdown = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    tokens = _PARSER.parse(_TAG_LINE.sub("", markdown))
    last, lead_ins = "", [""]
    for at, token in enumerate(tokens):
        if token.type.endswith("_list_open"):
            lead_ins.append(last or lead_ins[-1])
        elif token.type.endswith("_list_close"):
            last = ""
            lead_ins.pop()
        elif token.type == "inline" and token.map:
            text, within = " ".join(_COMMENT.sub("", token.content).split()), tokens[at - 1].type
            is_label = len(text) <= _LONGEST_LABEL and _LABEL.fullmatch(text)
            leads_in = is_label or within == "heading_open" or text.rstrip("*_")[-1:] in ":："
            last = text if leads_in else ""
            says_something = _LETTER.search(text) and not _IMPORTS.fullmatch(text)
            if within == "paragraph_open" and says_something and not is_label:
                yield RuleBlock(text, range(token.map[0] + 1, token.map[1] + 1), lead_ins[-1])
