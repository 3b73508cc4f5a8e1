"""How much of a session a cut keeps. It stands apart so that a worker needs no pydantic for it."""

from typing import Literal

Detail = Literal["prompts", "conversation", "standard", "full"]
