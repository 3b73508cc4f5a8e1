from minerd.findings.rule_blocks import front_matter, rule_blocks

FILE = """---
title: Not a rule
---
# Shop

Keep prices in cents,
never in floats.

```sh
- rm -rf build
```

    indented code

<!-- A note
to oneself -->
@docs/style.md

| Do | Not |
|---|---|
| this | that |

**Never:**
- edit the vendor
  folder
  - or its patches

<important>
Sign your commits.
</important>

Setext heading
---
1. Tag last. <!-- why? -->
"""


def test_paragraphs_and_items_are_rules_and_nothing_else_is():
    assert [(each.text, list(each.lines), each.lead_in) for each in rule_blocks(FILE)] == [
        ("Keep prices in cents, never in floats.", [6, 7], ""),
        ("edit the vendor folder", [24, 25], "**Never:**"),
        ("or its patches", [26], "**Never:**"),
        ("Sign your commits.", [29], ""),
        ("Tag last.", [34], "Setext heading"),
    ]


def test_front_matter_may_be_quoted_or_folded():
    text = '---\nname: "ship"\ndescription: >-\n  Use when: asked\n  to ship.\n---\nsteps: none\n'
    assert front_matter(text) == {"name": "ship", "description": "Use when: asked to ship."}
    assert front_matter("name: ship") == {}
