"""Writes a setting as one line of TOML, for Codex's file and for its command line."""

import json
import re


def pair(key: str, value: object) -> str:
    return f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else inline(key)} = {inline(value)}"


def inline(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(pair(*each) for each in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    return json.dumps(value, ensure_ascii=False)
