"""Takes a human's prompt apart: what was typed, what was pasted, and what a program added."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from minerd.catalog.templates import LONG, phrases_among, windows, without_requests
from minerd.cut import phrases
from minerd.cut.spans import Stretch, joined, without
from minerd.cut.speaker.pastes import pasted_parts
from minerd.cut.speaker.wrappers import wrapped_parts
from minerd.cut.text import gap_mark, spans_between
from minerd.harnesses.entry import Entry

_MOST_MARKED_PASTES = 20


@dataclass(slots=True)
class Prompt:
    """`text` has the typed and the pasted words, and a mark at each paste and template."""

    text: str = ""
    spans: list[Stretch] = field(default_factory=list)  # All of the text but the marks.
    pasted: list[Stretch] = field(default_factory=list)
    wrappers: list[str] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)

    def add(self, words: str, *, pasted: bool = False) -> None:
        start = len(self.text)
        self.text += words
        own = [(a, b) for a, b in spans_between(gap_mark(), self.text, start, len(self.text))]
        self.spans += own
        if pasted:
            self.pasted += own


def take_apart(
    entry: Entry, scrub: Callable[[str], str], templates: Collection[int], agent_said: str
) -> Prompt:
    # It is redacted whole, since a secret's name may be typed and its value pasted.
    text = scrub(entry.text)
    marked = _marked_pastes(entry, text, scrub)
    wrappers = without(wrapped_parts(text), marked)
    pastes = marked if entry.picked else joined(marked + pasted_parts(text, agent_said), text)
    may_recur = templates and len(text) >= LONG
    recurring = _template_parts(text, templates, wrappers, pastes) if may_recur else []
    pastes = without(pastes, sorted(wrappers + recurring))
    kinds = {"wrapper": wrappers, "template": recurring, "paste": pastes}
    parts = sorted((*part, kind) for kind, found in kinds.items() for part in found)
    prompt, position = Prompt(), 0
    for start, end, kind in [*parts, (len(text), len(text), "end")]:
        typed, other = text[position:start], text[start:end].strip("\n")
        if kind in ("end", "wrapper"):
            typed = typed.rstrip("\n")
        prompt.add(typed if prompt.text else typed.lstrip(None if entry.images else "\n"))
        position = end
        if not other.strip():
            continue
        if kind == "wrapper":
            prompt.wrappers.append(other.strip())
        elif kind == "template":
            prompt.templates.append(other.strip())
            prompt.text += text[start:end].replace(other.strip(), phrases.TEMPLATE)
        else:
            prompt.text += phrases.PASTE_START + "\n"
            prompt.add(other, pasted=True)
            prompt.text += "\n" + phrases.PASTE_END
    return prompt


def _template_parts(
    text: str, hashes: Collection[int], wrappers: list[Stretch], pastes: list[Stretch]
) -> list[Stretch]:
    long = joined([(w.start, w.end) for w in windows(text) if w.hash in hashes], text)
    long = without([without_requests(text, *each) for each in long], wrappers)
    # A log that was pasted twice recurs too.
    long = [part for part in long if _length(without([part], pastes)) >= LONG]
    short = joined(phrases_among(text, hashes), text)
    short = without(_unless_quoted(short, text), joined(wrappers + pastes + long, text))
    return joined(long + short, text) if _length(short) >= LONG else long


def _unless_quoted(stretches: list[Stretch], text: str) -> Iterator[Stretch]:
    """One that stands alone in the midst of a line is within the human's own sentence."""
    for position, (start, end) in enumerate(stretches):
        first, last = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end)
        beside = stretches[max(position - 1, 0) : position + 2]
        is_alone = sum(a < last and first < b for a, b in beside) == 1
        if not (is_alone and text[first:start].strip() and text[end:last].strip()):
            yield start, end


def _length(stretches: list[Stretch]) -> int:
    return sum(end - start for start, end in stretches)


def _marked_pastes(entry: Entry, scrubbed: str, scrub: Callable[[str], str]) -> list[Stretch]:
    """The reader's stretches, moved to where they stand after redaction."""
    marked = list(entry.pasted)
    if not marked or scrubbed == entry.text:
        return marked
    if len(marked) > _MOST_MARKED_PASTES:
        marked = [(marked[0][0], marked[-1][1])]

    def moved(position: int) -> int:
        return min(len(scrub(entry.text[:position])), len(scrubbed))

    return joined(((moved(start), moved(end)) for start, end in marked), scrubbed)
