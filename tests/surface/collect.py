"""Reads the public surface from the code, without the wording, which may change.

Under the key `takes` stands a JSON schema of what a caller may send, and under `gives` one of what
it gets back. Signatures and command lines are written as such schemas too.
"""

import ast
import inspect
import pkgutil
from importlib import import_module

import click
from pydantic.json_schema import models_json_schema

import minerd_client
import minerd_protocol
from minerd.base.settings import Settings
from minerd_client.cli import main
from minerd_protocol._openrpc import document
from minerd_protocol.base import Model, Params
from minerd_protocol.errors import MinerError
from minerd_protocol.methods import METHODS
from minerd_protocol.tools import TOOLS, tool_list

# These have no underscore, since scripts and users' settings name them.
INTERNAL = {"minerd_client.cli", "minerd_client.demo"}


def surface():
    return {
        "python": python(),
        "openrpc": openrpc(document()),
        "tools": tools(),
        "cli": {"commands": dict(commands(main, "miner"))},
        "settings": settings(),
    }


def public_modules():
    for package in (minerd_protocol, minerd_client):
        yield package
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if "._" not in found.name and found.name not in INTERNAL:
                yield import_module(found.name)


def public_names(module):
    """A module's `__all__`, or else its names without those that it imports for its own use."""
    if hasattr(module, "__all__"):
        return sorted(module.__all__)
    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    # `import A as A` exports the name, as it does for a type checker.
    aliases = (node for node in nodes if isinstance(node, ast.alias) and node.asname != node.name)
    imported = {alias.asname or alias.name for alias in aliases}
    return sorted(
        name
        for name, value in vars(module).items()
        if name[0] != "_" and name not in imported and not inspect.ismodule(value)
    )


def python():
    names = {module: public_names(module) for module in public_modules()}
    values = [getattr(module, name) for module in names for name in names[module]]
    classes = dict.fromkeys(value for value in values if inspect.isclass(value))
    models = [each for each in classes if issubclass(each, Model)]
    references, definitions = models_json_schema([(model, "validation") for model in models])
    shares = import_module("minerd_client.shares")
    return {
        "names": {module.__name__: found for module, found in names.items()},
        "calls": {
            **dict(members(minerd_client.Client)),
            **dict(members(minerd_client.AsyncClient)),
            **{f"shares.{name}": signature(getattr(shares, name)) for name in names[shares]},
        },
        "errors": {
            error.__name__: {"code": error.code, "kind": error.kind, "is": ancestors(error)}
            for error in classes
            if issubclass(error, MinerError)
        },
        "errorAttributes": [name for name in dir(MinerError("")) if name[0] != "_"],
        "models": {
            model.__name__: {
                "is": ancestors(model),
                "fields": {n: f.alias for n, f in model.model_fields.items() if is_sent(f)},
                "takes" if issubclass(model, Params) else "gives": references[model, "validation"],
            }
            for model in models
        },
        "schemas": {name: bare(schema) for name, schema in definitions["$defs"].items()},
    }


def is_sent(field):
    return not field.exclude and not getattr(field, "exclude_if", None)


def ancestors(cls):
    own = (base for base in cls.__mro__ if base.__module__.startswith("minerd"))
    return sorted(base.__name__ for base in own if base.__name__[0] != "_")


def members(client):
    for name in dir(client):
        label, member = f"{client.__name__}.{name}", getattr(client, name)
        if method := getattr(member, "method", None):
            fields = method.params.model_fields
            keywords = record(
                {n: {} for n in fields}, (n for n in fields if fields[n].is_required())
            )
            returns = ancestors(method.result)
            yield label, {"method": method.name, "takes": keywords, "returns": returns}
        elif inspect.isfunction(member) and (name[0] != "_" or name.endswith("__")):
            yield label, signature(member)


def signature(function):
    arguments = inspect.signature(function).parameters.values()
    named = [each for each in arguments if each.kind != each.VAR_POSITIONAL]

    def argument(position, each):
        return {
            **({} if each.default is each.empty else {"default": each.default}),
            **({} if each.kind == each.KEYWORD_ONLY else {"position": position}),
            **({} if each.kind == each.POSITIONAL_ONLY else {"byName": True}),
        }

    properties = {each.name: argument(position, each) for position, each in enumerate(named)}
    required = (each.name for each in named if each.default is each.empty)
    return {"async": inspect.iscoroutinefunction(function), "takes": record(properties, required)}


def openrpc(document):
    def method(described):
        params = described["params"]
        properties = {param["name"]: bare(param["schema"]) for param in params}
        return {
            "needsHandshake": METHODS[described["name"]].handshake,
            "takes": record(properties, (param["name"] for param in params if param["required"])),
            "gives": bare(described["result"]["schema"]),
        }

    components = document["components"]
    return {
        "version": document["info"]["version"],
        "methods": {described["name"]: method(described) for described in document["methods"]},
        "errors": {kind: error["code"] for kind, error in components["errors"].items()},
        "schemas": {name: bare(schema) for name, schema in components["schemas"].items()},
    }


def tools():
    return {
        "tools": {
            tool.name: {
                "always": tool.always,
                "annotations": tool.annotations,
                "offered": {"takes": bare(tool.input_schema)},
                # The daemon checks more than a host is shown.
                "checked": {"takes": bare(TOOLS[tool.name].params.model_json_schema())},
            }
            for tool in tool_list().tools
        }
    }


def commands(command, path, parent=None):
    context = click.Context(command, parent, **command.context_settings)
    words, required = {}, []
    for param in command.get_params(context):
        position = sum(not word.startswith("-") for word in words) + 1
        is_option = isinstance(param, click.Option)
        spellings = param.opts + param.secondary_opts if is_option else [f"argument {position}"]
        words |= dict.fromkeys(spellings, command_line_value(param))
        required += spellings[:1] * param.required
    is_group = isinstance(command, click.Group)
    alone = {"runsAlone": True} if not is_group or command.invoke_without_command else {}
    yield path, {"takes": record(words, required), **alone}
    for name in command.list_commands(context) if is_group else ():
        yield from commands(command.get_command(context, name), f"{path} {name}", context)


def command_line_value(param):
    kind, default = param.type, param.to_info_dict()["default"]
    types = {
        click.types.BoolParamType: "boolean",
        click.types.IntParamType: "integer",
        click.types.FloatParamType: "number",
    }
    facts = {
        "type": next((name for cls, name in types.items() if isinstance(kind, cls)), "string"),
        "enum": sorted(kind.choices) if isinstance(kind, click.Choice) else None,
        "exclusiveMinimum" if getattr(kind, "min_open", 0) else "minimum": getattr(
            kind, "min", None
        ),
        "exclusiveMaximum" if getattr(kind, "max_open", 0) else "maximum": getattr(
            kind, "max", None
        ),
        "mustExist": getattr(kind, "exists", False) or None,
        "anyCase": not getattr(kind, "case_sensitive", True) or None,
        "repeatable": param.multiple or param.nargs < 0 or None,
        "variable": param.envvar,
        "default": default,
    }
    return {key: value for key, value in facts.items() if value is not None}


def settings():
    """Their defaults are left out: some depend on the machine, and all may be tuned."""
    schemas = Settings.model_json_schema()
    return {
        "variablePrefix": Settings.model_config["env_prefix"],
        "schemas": {name: bare(each) for name, each in schemas["$defs"].items()},
        "settings": {
            name: {"takes": {key: value for key, value in bare(schema).items() if key != "default"}}
            for name, schema in schemas["properties"].items()
        },
    }


def record(properties, required):
    return {"type": "object", "properties": properties, "required": sorted(required)}


def bare(schema):
    """The schema without its wording, and with nothing that depends on an order."""
    if not isinstance(schema, dict):
        return schema

    def part(key, value):
        if key in ("properties", "patternProperties"):
            return {name: bare(field) for name, field in value.items()}
        if key == "anyOf":
            return list(map(bare, value))
        if key in ("enum", "required"):
            return sorted(value)
        return value if key == "default" else bare(value)

    return {k: part(k, v) for k, v in schema.items() if k not in ("title", "description")}
