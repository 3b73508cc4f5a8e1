"""Finds the folder that a session ran in. Its file has only the SHA-256 of that path."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from minerd.harnesses.fields import MISSHAPEN, string
from minerd.harnesses.gemini_cli.prompts import texts_of
from minerd.harnesses.gemini_cli.results import response_of
from minerd.harnesses.records import Record

_WORKSPACE = re.compile(r"Workspace Directories:\W*\n *- (.+)|working in the directory: (.+)")
_ABSOLUTE = r"(?<![\w/])((?:[A-Za-z]:)?[/\\][^\n\"'`:]{0,500}?)"
_LISTED = re.compile(f"Directory listing for {_ABSOLUTE}:\n")
_LONGEST_PATH = 4096
_MOST_SIGNS = 500


def folder_of(path: str, records: Sequence[Record]) -> str:
    """The header comes first. It is empty if nothing tells."""
    own = next((each.parent for each in Path(path).parents[:2] if each.name == "chats"), None)
    stated = [*_marked(own), *(each for record in records for each in _stated(record))]
    paths = [each for record in records for each in _paths(record)][:_MOST_SIGNS]
    above = (each[: cut.start()] for each in paths for cut in re.finditer(r"(?<=.)[/\\]|$", each))
    for candidate in [*stated, *_registered(own), *dict.fromkeys(above)]:
        if hashlib.sha256(candidate.encode(errors="replace")).hexdigest() == records[0].get(
            "projectHash"
        ):
            return candidate
    return stated[0] if stated else ""


def _marked(own: Path | None) -> list[str]:
    with suppress(OSError, ValueError):
        if own and (marker := own / ".project_root").is_file():
            with marker.open(encoding="utf-8-sig") as file:
                return [*filter(None, [file.read(_LONGEST_PATH).strip()])]
    return []


def _registered(own: Path | None) -> list[str]:
    with suppress(OSError, *MISSHAPEN):
        if own and (registry := own.parent.parent / "projects.json").is_file():
            return [*map(string, json.loads(registry.read_bytes())["projects"])]
    return []


def _stated(record: Record) -> Iterator[str]:
    """The context names it, and a tool that is given a relative path reports the whole one."""
    with suppress(*MISSHAPEN):
        yield from filter(None, map(string, record.get("directories", [])[:1]))
        for text in texts_of(record.get("content")):
            if text.startswith("<session_context>") and (found := _WORKSPACE.search(text)):
                yield (found[1] or found[2]).strip()
        for call in record.get("toolCalls") or ():
            output, name = (
                response_of(call)[0][:_LONGEST_PATH],
                string(call["args"].get("file_path")),
            )
            if call["args"].get("dir_path") == "." and (found := _LISTED.match(output)):
                yield found[1]
            elif call["name"] != "read_file" and name and not re.match(_ABSOLUTE, name):
                whole = re.search(f"{_ABSOLUTE}[/\\\\]{re.escape(name)}", output.partition("\n")[0])
                yield from [whole[1]] if whole else ()


def _paths(record: Record) -> Iterator[str]:
    with suppress(*MISSHAPEN):
        for call in record.get("toolCalls") or ():
            named = (call["args"].get(name) for name in ("file_path", "absolute_path", "dir_path"))
            yield from (each[:_LONGEST_PATH] for each in map(string, named) if each)
