"""Tells the protocol, which may not import the daemon, what the daemon's tables hold. Also makes
the models that follow from the table of statistics views."""

from typing import get_args

from pydantic.alias_generators import to_snake

from generators import source
from minerd.harnesses.table import HARNESSES
from minerd_protocol import _stats_rows
from minerd_protocol._wording.stats_views import VIEWS, RowModel
from minerd_protocol.base import Analyst


def files():
    return {
        source.PROTOCOL / "_known.py": known(),
        source.PROTOCOL / "_stats_parts.py": stats_parts(),
    }


def known():
    return source.module(
        "What the daemon's tables hold, for the protocol and the clients.",
        source.mapping("HARNESS_TITLES", ((each.name, each.title) for each in HARNESSES)),
        "# These variables move a harness's history or name the caller's session.\n"
        + source.strings("HARNESS_VARIABLES", (v for each in HARNESSES for v in each.variables)),
        source.strings("ANALYST_NAMES", get_args(Analyst)),
    )


def stats_parts():
    home = _stats_rows.__name__
    written = [n for n, v in vars(_stats_rows).items() if getattr(v, "__module__", "") == home]
    rows = [view.part for view in VIEWS.values() if isinstance(view.part, RowModel)]
    fields = [
        f"    {name}: {f'list[{part.name}]' if part in rows else part} | None = None"
        for name, view in VIEWS.items()
        if (part := view.part)
    ]
    return source.module(
        "The models that follow from `_wording/stats_views.py`. `stats` exports them.",
        "from typing import Literal",
        source.imports(dict.fromkeys(written, home) | {"Model": "minerd_protocol.base"}),
        source.exported(["View", *written, *(row.name for row in rows)]),
        f"View = {source.literal(VIEWS)}",
        *map(row_model, rows),
        "\n".join(["class _ViewParts(Model):", *fields]),
    )


def row_model(row):
    lines = [f"class {row.name}({'Spend' if row.spends else 'Model'}):"]
    for column in row.columns:
        lines.append(f"    {to_snake(column.field)}: {column.annotation}")
        lines += [f'    """{column.description}"""'] * bool(column.description)
    return "\n".join(lines)
