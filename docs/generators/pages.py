"""Fills in the generated parts of the docs, and writes the Pi extension's manifest."""

import json
import re

import click

from generators.source import NOTICE, ROOT
from minerd.base.settings import Settings
from minerd.runs.states import TRANSITIONS
from minerd_client._messages import ATTEMPTS
from minerd_client.cli import main
from minerd_client.cli.hosts.pi import EXTENSION
from minerd_protocol import PROTOCOL_VERSION
from minerd_protocol._wording.stats_spending import DIMENSIONS
from minerd_protocol._wording.stats_views import VIEWS
from minerd_protocol.errors import error_classes
from minerd_protocol.methods import METHODS
from minerd_protocol.tools import tool_list

BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)
# Their defaults depend on the machine, and their descriptions say how.
PER_MACHINE = ("workers", "max_workers")


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |".replace("\n", " ") + "\n" for line in lines)


def methods():
    def params(method):
        fields = sorted(method.params.model_fields.values(), key=lambda f: not f.is_required())
        return ", ".join(f"**{f.alias}**" if f.is_required() else f.alias for f in fields)

    rows = [(f"`{m.name}`", m.summary, params(m)) for m in METHODS.values()]
    return table(["Method", "Does", "Params (required in bold)"], rows)


def errors():
    rows = [(e.code, f"`{e.kind}`", f"`{e.__name__}`", e.__doc__) for e in error_classes()]
    return table(["Code", "Kind", "Class", "Meaning"], rows)


def settings():
    def default(name, field):
        shown = name not in PER_MACHINE and field.default not in (None, [], {})
        return f"`{json.dumps(field.default)}`" if shown else ""

    rows = [(f"`{n}`", default(n, f), f.description) for n, f in Settings.model_fields.items()]
    return table(["Setting", "Default", "Meaning"], rows)


def states():
    moves = [
        f"    {state} --> {target}: {event}\n"
        for state, events in TRANSITIONS.items()
        for event, target in events.items()
        if target != state
    ]
    return f"```mermaid\nstateDiagram-v2\n    [*] --> intake\n{''.join(moves)}```\n"


def commands(group=main, path="miner"):
    text = ""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        own = click.Context(
            command, info_name=f"{path} {name}", terminal_width=100, **main.context_settings
        )
        if not isinstance(command, click.Group) or command.invoke_without_command:
            shared = re.compile(r"^  (--json|-h, --help) .*\n?", re.M)
            usage = shared.sub("", command.get_help(own)).rstrip().removesuffix("Options:")
            text += f"### {path} {name}\n\n```text\n{usage.rstrip()}\n```\n\n"
        if isinstance(command, click.Group):
            text += commands(command, f"{path} {name}")
    return text


def tools():
    rows = [(f"`{tool.name}`", tool.description) for tool in tool_list().tools]
    return table(["Tool", "What the model is told"], rows)


PARTS = {part.__name__: part for part in (methods, errors, settings, states, commands, tools)}


def manifest():
    """The Pi extension registers its tools and commands from this, with no daemon running."""
    facts = {
        "protocolVersion": PROTOCOL_VERSION,
        "attempts": ATTEMPTS,
        "views": list(VIEWS),
        "dimensions": DIMENSIONS,
        **tool_list().model_dump(),
    }
    return f'{{ "//": "{NOTICE}",{json.dumps(facts, indent=2).removeprefix("{")}\n'


def filled_in(page):
    return BLOCK.sub(lambda block: block[1] + PARTS[block[2]]() + block[3], page.read_text())


def files():
    pages = {page: filled_in(page) for page in (ROOT / "docs").glob("*.md")}
    return pages | {EXTENSION / "tools.json": manifest()}
