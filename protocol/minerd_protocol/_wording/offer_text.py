"""What a model would add to a run of the free rules, and at what cost."""

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import format_cost
from minerd_protocol._wording.goals import STANDING_GOAL

# The percentage of labelled lessons that each finds. docs/signals.md has the method.
FOUND_BY_RULES, FOUND_BY_A_MODEL = 52, 87

WHAT_A_MODEL_ADDS = (
    f"This took no model. On test histories, these free rules find {FOUND_BY_RULES}% of what is "
    f"worth a rule or a skill, and a model finds {FOUND_BY_A_MODEL}%."
)


def offer(of: dicts.ModelOffer) -> str:
    """The command follows it."""
    is_standing = of["goal"] == STANDING_GOAL
    why = WHAT_A_MODEL_ADDS if is_standing else "Only a model can answer your goal."
    price = ""
    if of["cost"] is not None:
        price = f", about {format_cost(of['cost'])} at the list prices of {of['pricedAs']}"
    tokens = round(of["inputTokens"], 2 - len(str(of["inputTokens"])))  # Two digits are known.
    size = f"about {tokens:,} tokens{price}"
    step = f"To have one read {'your prompts' if of['detail'] else 'it all'} ({size})"
    if of["missing"]:
        step += f", first install one of {', '.join(of['missing'])}. With {of['analyst']}"
    return f"{why} {step}:"
