"""The formats of all harnesses, by kind. They are imported only once a file is looked at."""

from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

from minerd.harnesses.formats import DatabaseFormat, DocumentFormat, Format, LineFormat
from minerd.harnesses.table import HARNESSES


@dataclass
class KnownFormats:
    lines: list[LineFormat] = field(default_factory=list)
    documents: list[DocumentFormat] = field(default_factory=list)
    databases: dict[str, DatabaseFormat] = field(default_factory=dict)  # By the harness's name.


@cache
def known_formats() -> KnownFormats:
    known = KnownFormats()
    for harness in HARNESSES:
        formats: tuple[Format, ...] = import_module(f"{harness.package}.formats").FORMATS
        for format in formats:
            if isinstance(format, LineFormat):
                known.lines.append(format)
            elif isinstance(format, DocumentFormat):
                known.documents.append(format)
            else:
                known.databases[harness.name] = format
    return known
