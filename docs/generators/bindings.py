"""Gathers what is declared into the lists that the daemon, the clients and type checkers read."""

from generators import declared, dicts, source
from generators.source import CLIENT, PROTOCOL
from minerd_protocol import agent
from minerd_protocol._declare import ToolParams
from minerd_protocol.base import Model
from minerd_protocol.errors import MinerError
from minerd_protocol.run import Keyed
from minerd_protocol.task import OwnerParams

DECLARE = "minerd_protocol._declare"
# A client sends these by itself, each time that it connects.
GREETING = ("daemon.hello", "agent.attach")


def files():
    methods = declared.methods()
    models = [each for each in declared.classes(Model) if not issubclass(each.value, ToolParams)]
    return {
        PROTOCOL / "methods.py": methods_module(methods),
        PROTOCOL / "tools.py": tools_module(),
        PROTOCOL / "_exports.py": exports(models),
        PROTOCOL / "_dicts.pyi": dicts.stub(declared.choices(), models, methods),
        CLIENT / "_operations.py": operations(methods),
        CLIENT / "_method_traits.py": method_traits([each.value for each in methods]),
        CLIENT / "cli/_commands.py": commands(),
    }


def homes(found):
    return {each.variable: each.module for each in found}


def by_name(opening, found):
    entries = (f"{source.quoted(each.name)}: {each.variable}" for each in found)
    return source.block(f"{opening} = {{", entries, "}")


def methods_module(methods):
    names = homes(methods) | dict.fromkeys(["Method", "P", "R"], DECLARE)
    return source.module(
        "Every method. Each is declared in its family's module, beside its models.",
        source.imports(names | {"Model": Model.__module__}),
        source.exported([*names, "METHODS"]),
        by_name("METHODS: dict[str, Method[..., Model]]", methods),
    )


def tools_module():
    tools = declared.tools()
    calling = [each for each in declared.classes(Model) if each.module == agent.__name__]
    names = homes([*tools, *declared.classes(ToolParams), *calling])
    names |= dict.fromkeys(["Approved", "Run", "Tool"], DECLARE)
    return source.module(
        "Every agent tool, with its params. Each is declared in its family's module.",
        source.imports(names | {"describe_tools": "minerd_protocol._tool_schema"}),
        source.exported([*names, "TOOLS", "tool_list"]),
        by_name("TOOLS", tools),
        "def tool_list() -> ToolList:\n    return describe_tools(TOOLS.values())",
    )


def exports(models):
    errors = declared.classes(MinerError)
    names = homes(declared.unique([*models, *errors]))
    return source.module(
        "The models and errors that the package exports, and the module that has each.",
        "from typing import TYPE_CHECKING",
        f"if TYPE_CHECKING:\n{source.imports(names, '    ')}",
        source.exported(names),
        source.mapping("MODULES", sorted(names.items())),
    )


def operations(methods):
    lines = [
        f"    {each.name.replace('.', '_')} = Operation(methods.{each.variable})"
        for each in methods
        if each.name not in GREETING
    ]
    return source.module(
        "The protocol's methods as methods of both clients: `run.select` is `client.run_select`.",
        "from minerd_client._operation import Operation\nfrom minerd_protocol import methods",
        "\n".join(["class Operations:", *lines]),
    )


def method_traits(methods):
    return source.module(
        "What a client must know of a method without loading its models.",
        "# Repeating these would start a second thing, unless a key marks the repeat.\n"
        + source.strings("KEYED", (m.name for m in methods if issubclass(m.params, Keyed))),
        source.strings("GRANTS_LEASE", (m.name for m in methods if m.grants_lease)),
        source.strings(
            "SHOWS_LEASE", (m.name for m in methods if issubclass(m.params, OwnerParams))
        ),
    )


def commands():
    places = ((each.name, f"{each.module}:{each.variable}") for each in declared.commands())
    return source.module(
        "Where each command is, in the order of `miner --help`.", source.mapping("COMMANDS", places)
    )
