"""An analyst's Markdown is refused by line, or yields only real quotes and each input once."""

import re
import unicodedata

from fuzz.inputs import sometimes, text
from minerd.cut.passage import Passage, SessionRef
from minerd.findings.checks import Snippet, check_analysis
from minerd.findings.merge_checks import check_synthesis
from minerd_protocol.errors import OutputRefused

SESSION = SessionRef("/s.jsonl", "s", "/shop", "pi")
SAID = {
    "E1": ("assistant", "Tagged **v2.1.0** and pushed `main`... to the cafe\u0301."),
    "E2": ("human", "No. You forgot the “changelog”\nagain, and the docs too"),
}
SNIPPET = Snippet(
    "T0007",
    [
        Passage(words, SESSION, speaker, "message", at, at, at, at, label=label)
        for at, (label, (speaker, words)) in enumerate(SAID.items(), 1)
    ],
)
ANALYSIS = """## The changelog is forgotten
Kind: correction

The human had to ask.

- [E1] "Tagged v2.1.0 and pushed" (context)
- [E2] "You forgot … the docs too"

Proposal: Update it.

## Tags are pushed
Kind: habit
- [E1] "and pushed main"
"""
SYNTHESIS = """The answer is T0007/F1.

## The changelog is forgotten
Merges: T0007/F1
Status: new

## Dropped
- T0007/F2: not related to the goal
"""
INPUTS = {finding.id: finding for finding in check_analysis(ANALYSIS, SNIPPET)}
# ruff: noqa: SIM905
WORDS = [
    *'[E1] [E2] E3 E02 T0007/F1 T0007/F2 R1/S0001/F2 " “ ” … ... ** ``` (context) L7 No.'.split(),
    *["\n", "\n## ", "\n### ", "\n- ", "\n1. ", "\n> ", "\nKind: ", "\nMerges: ", "\nStatus: "],
    *["\nProposal: ", "\nKey: ", "Dropped", "No findings.", "<think>", "</think>", "correction"],
    *["You forgot the", "café", " ", "\n---\n", "\n===\n"],
]


def check(random, folder):
    if sometimes(random, 2):
        synthesis = _checked(check_synthesis, _edited(random, SYNTHESIS), INPUTS)
        if synthesis:
            merged = [id for merge in synthesis.merges for id in merge.merges]
            assert sorted(merged + [id for id, _ in synthesis.dropped]) == list(INPUTS)
        return
    for finding in _checked(check_analysis, _edited(random, ANALYSIS), SNIPPET) or ():
        assert finding.kind
        assert finding.counted
        for evidence in finding.evidence:
            speaker, words = SAID[evidence.label]
            fragments = map(re.escape, evidence.quote.split(" … "))
            assert evidence.quote.strip()
            assert re.search(_plain(".*".join(fragments)), _plain(" ".join(words.split())))
            assert evidence.speaker == speaker
            assert speaker == "human" or evidence.context or finding.kind != "correction"


def _plain(words):
    return unicodedata.normalize("NFC", words)


def _edited(random, output):
    for _ in range(random.randrange(5)):
        at = random.randrange(len(output) + 1)
        output = output[:at] + text(random, WORDS, 4) + output[at + random.randrange(8) :]
    return output


def _checked(check, output, against):
    """None if it is refused. Saving it as Windows does changes no verdict."""

    def verdict(output):
        try:
            return check(output, against)
        except OutputRefused as refusal:
            lines = [fault["line"] for fault in refusal.details["faults"]]
        assert 1 <= min(lines) <= max(lines) <= len(output.splitlines()) + 1
        return None

    result = verdict(output)
    if "\r" not in output and not output.startswith("\ufeff"):
        assert verdict("\ufeff" + output.replace("\n", "\r\n")) == result
    return result
