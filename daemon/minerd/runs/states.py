"""Every move that a run can make. Nothing here touches a clock, a disk or a socket.

The main line runs from `intake` to `completed`. A run in flight can leave it three ways: the user
cancels it, it loses its runtime or its agent and is interrupted, or its work fails and it is
blocked. All three keep what was accepted. Only a resume leads back: to `analyzing` if the cut was
finished, and otherwise to `intake`, since reading sources again needs a fresh confirmation.
"""

from typing import Literal

from minerd_protocol.base import State
from minerd_protocol.errors import WrongState

Event = Literal[
    "select",
    "confirm",
    "prepare",
    "cut",
    "analysed",
    "finish",
    "cancel",
    "cleaned",
    "interrupt",
    "block",
    "resume",
    "reopen",
    "reuse",
]

_STOPS: dict[Event, State] = {"cancel": "cancelling", "interrupt": "interrupted"}
_WORK_STOPS: dict[Event, State] = {**_STOPS, "block": "blocked"}
_RESUMES: dict[Event, State] = {"resume": "analyzing", "reopen": "intake"}

TRANSITIONS: dict[State, dict[Event, State]] = {
    "intake": {"select": "intake", "confirm": "confirmed", "reuse": "analyzing", **_STOPS},
    "confirmed": {"select": "intake", "prepare": "preparing", **_STOPS},
    "preparing": {"cut": "analyzing", **_WORK_STOPS},
    "analyzing": {"analysed": "synthesizing", "resume": "analyzing", **_WORK_STOPS},
    "synthesizing": {"finish": "completed", "resume": "analyzing", **_WORK_STOPS},
    "completed": {},
    "cancelling": {"cleaned": "cancelled", "resume": "analyzing", **_STOPS},
    "cancelled": _RESUMES,
    "interrupted": {"cancel": "cancelling", **_RESUMES},
    "blocked": {**_STOPS, **_RESUMES},
}

# The run no longer takes up its agent's one slot.
CLOSED: frozenset[State] = frozenset(("completed", "cancelled"))
# Nothing more happens unless somebody asks for it.
AT_REST: frozenset[State] = CLOSED | {"interrupted", "blocked"}


def after(state: State, event: Event) -> State:
    if event not in TRANSITIONS[state]:
        raise WrongState(f"A run that is {state} cannot take the step '{event}'.", state=state)
    return TRANSITIONS[state][event]
