"""A theme is a prepared subject of findings, recognised by patterns whatever the exact wording."""

from collections.abc import Sequence
from dataclasses import dataclass

from minerd.base.pattern_set import PatternSet
from minerd.findings.finding import Claim


@dataclass(slots=True, frozen=True)
class Theme:
    """A sentence shows the theme if one of `patterns` matches it and `unless` does not."""

    key: str
    statement: str  # It is written as it would stand in mid-sentence.
    proposal: str | None
    patterns: tuple[str, ...]
    specific: bool = True  # This is false where the words show only how the human reacted.
    unless: str | None = None

    def claim(self, kind: str) -> Claim:
        title = self.statement[:1].upper() + self.statement[1:]
        return Claim(title, kind, proposal=self.proposal, key=self.key)


class ThemeTable:
    """Themes in order of precedence."""

    def __init__(self, themes: Sequence[Theme]) -> None:
        self.by_key = {theme.key: theme for theme in themes}
        self._shown = PatternSet((pattern, theme) for theme in themes for pattern in theme.patterns)
        self._denied = PatternSet((theme.unless, theme) for theme in themes if theme.unless)

    def first_in(self, words: str) -> Theme | None:
        """Only one counts, since a sentence that fed two findings would be read twice."""
        shown = self._shown.matching(words)
        return next((theme for theme in shown if theme not in self._denied.matching(words)), None)
