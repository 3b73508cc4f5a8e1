"""Finds the line of an instruction file that already says what a finding proposes."""

import re
from collections import Counter, defaultdict

from minerd.analysts.signals.demands import Demand, Wording, demands_of
from minerd.analysts.signals.human.sense import differ_in_sense
from minerd.analysts.signals.human.terms import ENOUGH, telling, weight
from minerd.findings.instruction_files import Rules

# The rule must have this share of the proposal, and that must be this share of the rule's order.
_OF_THE_PROPOSAL, _OF_THE_RULE = 0.75, 0.35
# These name a subject or show an example, and order nothing.
_NO_RULE = re.compile(r"#|```|\||<!--")


class RulesInForce:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._having: defaultdict[str, list[tuple[str, Demand]]] = defaultdict(list)
        lead_ins: dict[str, str] = {}
        for label, rule in rules.lines.items():
            if not _NO_RULE.match(rule.text):
                for demand in demands_of(Wording(rule.text, lead_ins.get(rule.path, ""))):
                    for term in telling(demand.terms):
                        self._having[term].append((label, demand))
            # A list below "Never:" forbids what it names.
            if rule.text.startswith("#") or rule.text.rstrip("*").endswith(":"):
                lead_ins[rule.path] = rule.text

    def label_of(self, proposal: str) -> str | None:
        """The line must have the first thing that the proposal demands, in the same sense."""
        demands = [each for each in demands_of(Wording(proposal)) if each.terms]
        if not demands:
            return None
        wanted = max(demands, key=lambda each: each.is_main)
        # Two commands can have the same words, and do quite different things.
        commands = [code for code in wanted.order.split("`")[1::2] if " " in code]
        likeness: Counter[str] = Counter()
        for term in sorted(wanted.terms):
            for label, demand in self._having.get(term, ()):
                shared, whole = weight(wanted.terms & demand.terms), weight(demand.terms)
                least = max(_OF_THE_PROPOSAL * weight(wanted.terms), _OF_THE_RULE * whole)
                is_same = shared >= max(least, ENOUGH) or wanted.terms == demand.terms
                if (
                    is_same
                    and demand.objects == wanted.objects
                    and all(each in self._rules.lines[label].text for each in commands)
                    and not differ_in_sense(proposal, self._rules.lines[label].text)
                ):
                    likeness[label] = max(likeness[label], round(100 * shared / whole))
        return likeness.most_common(1)[0][0] if likeness else None
