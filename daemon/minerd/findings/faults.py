"""What is wrong with an analyst's output, and the refusal that lists it."""

from dataclasses import asdict, dataclass

from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import OutputRefused

MOST_FAULTS = 40


@dataclass(slots=True, frozen=True)
class Fault:
    line: int
    message: str


def refuse(faults: list[Fault]) -> None:
    if not faults:
        return
    listed = sorted(faults, key=lambda fault: fault.line)[:MOST_FAULTS]
    lines = [
        f"The output has {'at least ' * (len(faults) > len(listed))}{plural(len(listed), 'fault')}:"
    ]
    lines += (f"- line {fault.line}: {fault.message}" for fault in listed)
    raise OutputRefused("\n".join(lines), faults=[asdict(fault) for fault in listed])
