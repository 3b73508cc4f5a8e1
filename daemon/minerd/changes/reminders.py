"""Searches sessions for the times that a rule was said again. It blocks, and writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from minerd.analysts.signals.demands import Wording, subject_of
from minerd.analysts.signals.human.phrases import Prompt, prompts_in
from minerd.analysts.signals.said_again import SaidAgain, steps_said
from minerd.analysts.signals.session import SessionPart
from minerd.catalog.pins import Pin
from minerd.changes.reminder_jobs import Said
from minerd.changes.rule_book import Seat, Standing
from minerd.cut.cutter import CutOptions, CutPart, session_passages
from minerd.cut.passage import Passage
from minerd.findings.quotes import locate


class Search:
    def __init__(self, standing: Sequence[Standing], options: CutOptions) -> None:
        self._standing, self._options = standing, options
        self._rules = [at for at, each in enumerate(standing) if not each.name]
        rules = (standing[at] for at in self._rules)
        self._said_again = SaidAgain([Wording(r.text, r.lead_in, r.key, r.quotes) for r in rules])
        self._steps = {
            at: list(map(subject_of, each.steps)) for at, each in enumerate(standing) if each.name
        }

    def session(self, pin: Pin, seat: Seat) -> list[Said]:
        """Most sessions have nothing to quote, and are spared the search for their secrets."""
        if not any(self._read(pin, seat, replace(self._options, redact=False))):
            return []
        by_cycle = {(said.rule, said.cycle): said for said in self._read(pin, seat, self._options)}
        return list(by_cycle.values())

    def _read(self, pin: Pin, seat: Seat, options: CutOptions) -> Iterator[Said]:
        passages = list(session_passages(pin, options, CutPart()))
        for at, passage in enumerate(passages):
            passage.label = str(at)
        part = SessionPart(passages)
        for prompt in prompts_in("", part.turns, part.corrections):
            passage = passages[int(prompt.label)]
            for rule, sentence in self._said_in(passage, prompt, seat):
                if quote := locate(sentence, passage.typed):
                    session_id = passage.session.session_id
                    yield Said(rule, quote, passage.time, session_id, passage.line, passage.cycle)

    def _said_in(self, passage: Passage, prompt: Prompt, seat: Seat) -> Iterator[tuple[int, str]]:
        def holds(at: int) -> bool:
            each = self._standing[at]
            return each.since < passage.time and seat.folder in each.folders

        for phrase in prompt.phrases:
            found = self._said_again.likeness(phrase, opens_session=passage.follows == "start")
            likeness = {
                self._rules[at]: found[at] for at in sorted(found) if holds(self._rules[at])
            }
            if likeness:
                # A rule that stands in a file for each harness is said to the one that is loaded.
                best = max(
                    likeness, key=lambda at: (likeness[at], seat in self._standing[at].seats)
                )
                yield from (
                    (at, phrase.sentence) for at in self._with_applied(best, likeness, seat)
                )
        for at, steps in self._steps.items():
            if holds(at) and (said := steps_said(steps, prompt)):
                yield at, said[0].sentence

    def _with_applied(self, best: int, alike: dict[int, float], seat: Seat) -> set[int]:
        """The user waits to hear of what they applied, even if another rule is closer."""
        rules = self._standing
        return {best} | {at for at in alike if rules[at].finding_id and seat in rules[at].seats}
