"""Repeats a run up to now."""

from dataclasses import dataclass

from minerd.runs.analysts import Analysts
from minerd.runs.history import History
from minerd.runs.holder import Holder
from minerd.runs.intake import Intakes
from minerd.runs.pipeline import Pipeline
from minerd.runs.recovery import Recovery


@dataclass
class Repeater:
    holder: Holder
    recovery: Recovery
    history: History
    analysts: Analysts
    intakes: Intakes
    pipeline: Pipeline
