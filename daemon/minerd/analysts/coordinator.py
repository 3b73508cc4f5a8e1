"""The `coordinator` analyst: an agent, with any delegates of its own. minerd calls no model."""

from minerd.analysts.analyst import Analyst


class Coordinator(Analyst):
    name = "coordinator"
    description = "this assistant reads the snippets"
    takes = frozenset({"delegates"})
    external = True
