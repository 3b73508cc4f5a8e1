from typing import get_args

import pytest

from minerd.runs.states import TRANSITIONS, Event, after
from minerd_protocol.base import State
from minerd_protocol.errors import WrongState


def reachable(start):
    found = {start}
    while more := {to for state in found for to in TRANSITIONS[state].values()} - found:
        found |= more
    return found


def test_every_state_is_reached_from_intake_and_can_still_be_completed():
    assert reachable("intake") == set(get_args(State))
    assert all("completed" in reachable(state) for state in TRANSITIONS)


def test_every_event_is_used():
    assert {event for moves in TRANSITIONS.values() for event in moves} == set(get_args(Event))


def test_a_move_absent_from_the_table_names_the_state_and_the_event():
    with pytest.raises(WrongState, match=r"completed.*'cancel'"):
        after("completed", "cancel")
