"""Writes the stub that gives each model's wire form a TypedDict."""

from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from generators import source
from minerd_protocol.base import Model, Params

IMPORTS = """\
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, Protocol, TypedDict, overload

import minerd_protocol as models"""


def stub(choices, models, methods):
    classes = [each.value for each in models if each.value not in (Model, Params)]
    # The first overload that fits is taken, so a class must come before its bases.
    results = sorted((c for c in classes if not issubclass(c, Params)), key=lambda c: -len(c.mro()))
    conversions = (
        f"@overload\ndef as_dict(model: models.{each.__name__}) -> {each.__name__}: ..."
        for each in results
    )
    return source.module(
        "Each model as the dictionary that the wire carries. Only type checkers read this file.",
        f'# mypy: disable-error-code="overload-overlap, performance-limit"\n{IMPORTS}',
        "\n".join(f"{name} = {source.literal(get_args(each))}" for name, each in choices.items()),
        *map(typed_dict, classes),
        "\n".join(["class Call(Protocol):", *(call(each.value) for each in methods)]),
        "\n".join(conversions),
    )


def typed_dict(model):
    """A result has every field, since the daemon sends defaults too."""
    is_sent = issubclass(model, Params)
    lines = []
    for field in model.model_fields.values():
        kind = wire_type(field.annotation, is_sent)
        is_optional = is_sent and not field.is_required()
        lines.append(f"    {field.alias}: {f'NotRequired[{kind}]' if is_optional else kind}")
    return "\n".join([f"class {model.__name__}(TypedDict):", *(lines or ["    pass"])])


def wire_type(annotation, is_sent):
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is None:
        return {NoneType: "None", datetime: "str"}.get(annotation) or annotation.__name__
    if origin is Literal:
        return source.literal(arguments)
    if origin is Annotated:
        return wire_type(arguments[0], is_sent)
    inner = [wire_type(argument, is_sent) for argument in arguments]
    if origin in (Union, UnionType):
        return " | ".join(inner)
    container = {list: "Sequence", dict: "Mapping"}[origin] if is_sent else origin.__name__
    return f"{container}[{', '.join(inner)}]"


def call(method):
    required = any(field.is_required() for field in method.params.model_fields.values())
    params = f"params: {method.params.__name__}{'' if required else ' = ...'}"
    arguments = f"self, method: {source.literal([method.name])}, {params}"
    return f"    @overload\n    def __call__({arguments}) -> {method.result.__name__}: ..."
