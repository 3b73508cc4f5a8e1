"""Finds what the protocol's families and the CLI's modules declare."""

import pkgutil
from collections import Counter
from importlib import import_module
from typing import Any, Literal, NamedTuple, get_origin

import click

import minerd_client.cli
import minerd_protocol
from generators import order
from minerd_client.cli.sections import SECTIONS
from minerd_protocol._declare import Method, Tool


class Declared(NamedTuple):
    name: str
    module: str
    variable: str
    value: Any


def methods():
    return _ordered(_instances(_families(), Method), order.METHODS)


def tools():
    return _ordered(_instances(_families(), Tool), order.TOOLS)


def commands():
    """Returns the commands that belong to no group, and the groups."""
    found = [
        each
        for each in _instances(_modules(minerd_client.cli), click.Command)
        if each.value.callback.__module__ == each.module
    ]
    grouped = [sub for each in found for sub in getattr(each.value, "commands", {}).values()]
    names = " ".join(name for section in SECTIONS.values() for name in section)
    return _ordered([each for each in found if each.value not in grouped], names)


def choices():
    """Returns the `Literal` types that have a name."""
    return {
        name: value
        for module in _families()
        for name, value in vars(module).items()
        if get_origin(value) is Literal
    }


def classes(base):
    """A family's classes are its own, and those of private modules that are named after it."""
    return unique(
        [
            Declared(name, module.__name__, name, value)
            for module in _families()
            for name, value in vars(module).items()
            if isinstance(value, type) and issubclass(value, base) and not name.startswith("_")
            if value.__module__ == module.__name__
            or value.__module__.startswith(f"{module.__name__.replace('.', '._')}_")
        ]
    )


def _families():
    return _modules(minerd_protocol, "methods", "tools")


def _modules(package, *generated):
    return [
        import_module(f"{package.__name__}.{found.name}")
        for found in pkgutil.iter_modules(package.__path__)
        if not found.name.startswith("_") and found.name not in generated
    ]


def _instances(modules, cls):
    return [
        Declared(value.name, module.__name__, variable, value)
        for module in modules
        for variable, value in vars(module).items()
        if isinstance(value, cls)
    ]


def _ordered(found, names):
    return order.in_order(unique(found), names)


def unique(found):
    counts = Counter(each.name for each in found)
    if clashes := [f"{each.module}.{each.variable}" for each in found if counts[each.name] > 1]:
        raise SystemExit(f"Each name may be declared once. Rename one of: {', '.join(clashes)}")
    return found
