"""What a family's module declares beside its models: its methods and its agent tools."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar, Generic, Literal, ParamSpec, TypeVar, cast

from pydantic import Field

from minerd_protocol.base import Model, Params, Text

P = ParamSpec("P")
R = TypeVar("R", bound=Model, covariant=True)

Run = Annotated[Text | None, Field(description="A run's id or folder. By default the active run.")]
Approved = Annotated[bool, Field(description="The user has explicitly approved this.")]


@dataclass(frozen=True)
class Method(Generic[P, R]):
    """A JSON-RPC method. A client sends a `requestKey` of its own accord if the params derive from
    `Keyed`, and its lease's `epoch` if they derive from `OwnerParams`."""

    name: str
    # This is the params class, typed by its constructor so that a client's keywords are checked.
    make_params: Callable[P, Params]
    result: type[R]
    summary: str
    handshake: bool = True
    """The method needs `daemon.hello` first."""
    grants_lease: bool = False
    """The result is a run that the caller now owns."""

    @property
    def params(self) -> type[Params]:
        return cast(type[Params], self.make_params)


@dataclass(frozen=True)
class Tool:
    """A tool for a host's model. None may take a command to run, or name a session to read.

    Its params are a method's own class, or a `ToolParams` where they differ from the method's.
    """

    name: str
    params: type[Params]
    description: str
    always: bool = False
    """The tool is offered even while no run is active."""
    effect: Literal["reads", "writes", "destroys"] = "writes"


class ToolParams(Params):
    """A tool's arguments. Fields that are inherited from a method's params come without their
    descriptions, which are written for programmers and would lengthen every prompt."""

    descriptions: ClassVar[dict[str, str]] = {}
    """What the model is told of inherited fields, by their Python names."""


class ActiveRunParams(ToolParams):
    run: Run = None
