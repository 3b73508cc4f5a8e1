"""Finds the tool calls in a script of code mode, without running it. The script is JavaScript."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import orjson

# A closing quote is optional, so that no text is searched twice.
_LITERAL = re.compile(
    r"""("(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|(?:String\.raw)?`(?:[^`\\]++|\\.)*+`?)"""
    r"|//[^\n]*|/\*.*?(?:\*/|\Z)"
    r"|(?<=[(,=:!])\s?/(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,80}\]){1,200}/",
    re.S,
)
# In the code that is searched, each string is its number between two of these.
_MARK = "\0"
_TOKEN = re.compile(
    r"(?<![\w.])tools(?:\.(\w+)|\[(\0\d+\0)\])\s*\(|[()\[\]{};]"
    r"|\n(?=\s*(?:const|let|var|await|text|for|if|try)\b)"
)
_BRACKET = re.compile(r"[()\[\]{},]")
_BINDING = re.compile(r"\b(?:const|let|var)\s+(\w+)\s*=\s*(?=[\0\[{\d])")
_SIMPLE_VALUE = re.compile(r"(\0\d+\0|\d+)[ \t]*(?:[;,\n]|\Z)")
_ASSIGNMENT = re.compile(r"(\w+)(?:\s*\+?=(?![=>])|\.push\()")
_BRANCH = re.compile(r"\b(?:for|while|do|if|else|function|switch|catch)\b|=>|\?|&&|\|\|")
_NAMES = r"(?P<names>\w+|\[[\w\s,]*\])"
_ITEMS = r"(?P<items>\b\w+|\[[\0\d\s,\[\]]*+)"
_LOOPS = (
    re.compile(rf"\bfor\s*\(\s*(?:const|let|var)\s+{_NAMES}\s+of\s+{_ITEMS}\s*\)"),
    re.compile(rf"{_ITEMS}\.(?:map|forEach)\(\s*(?:async\b\s*)?\(?{_NAMES}[\w\s,]{{0,20}}\)?\s*=>"),
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)|\$\{(\w+)\}", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_MOST_CALLS = 200
_DEEPEST = 6
_LONGEST_PART = 500
_LONGEST_STATEMENT = 2000


class Computed(str):
    """The code of a value that only running the script would tell."""

    __slots__ = ()


class Site(NamedTuple):
    tool: str
    argument: object
    certain: bool  # It is in no branch or function, so it runs unless the script fails before it.


def sites_in(source: str) -> list[Site]:
    """In the order of the script. A loop over a list that is spelt out gives one for each item."""
    return _Code(source).sites()[:_MOST_CALLS]


class _Code:
    def __init__(self, source: str) -> None:
        self._strings: list[str] = []
        self._code = _LITERAL.sub(self._masked, source.replace(_MARK, ""))
        self._constants: dict[str, object] | None = None

    def _masked(self, literal: re.Match[str]) -> str:
        if not literal[1]:
            return " "
        self._strings.append(literal[1])
        return f"{_MARK}{len(self._strings) - 1}{_MARK}"

    def sites(self) -> list[Site]:
        code, depth, statement = self._code, 0, 0
        found: list[Site] = []
        for token in _TOKEN.finditer(code):
            if token.lastindex and len(found) < _MOST_CALLS:
                before = code[max(statement, token.start() - _LONGEST_STATEMENT) : token.start()]
                tool = token[1] or str(self._value(token[2], {}))
                argument = next(_listed(code, token.end()), "")
                rounds = self._rounds(before)
                found += [
                    Site(tool, self._value(argument, self._known() | names), rounds is not None)
                    for names in rounds or [{}]
                ]
            last = token[0][-1]
            depth += (last in "([{") - (last in ")]}")
            if depth <= 0 and (last in ";}" or (last == "\n" and _ends(code, token.start()))):
                depth, statement = 0, token.end()
        return found

    def _rounds(self, before: str) -> list[dict[str, object]] | None:
        """The loop's variables for each time that a call runs. None if that cannot be told."""
        branches = len(_BRANCH.findall(before))
        if branches != 1:
            return None if branches else [{}]
        for pattern in _LOOPS:
            loop = pattern.search(before)
            items = loop and self._value(loop["items"], self._known())
            if loop and items and isinstance(items, list):
                names, spread = re.findall(r"\w+", loop["names"]), loop["names"][0] == "["
                rows = [item if spread and isinstance(item, list) else [item] for item in items]
                return [dict(zip(names, row, strict=False)) for row in rows[:_MOST_CALLS]]
        return None

    def _known(self) -> dict[str, object]:
        """The variables that are spelt out, and assigned only once."""
        if self._constants is None:
            code, self._constants = self._code, {}
            assigned = _ASSIGNMENT.findall(code)
            for binding in list(_BINDING.finditer(code))[:_MOST_CALLS]:
                name, start = binding[1], binding.end()
                simple = _SIMPLE_VALUE.match(code, start)
                end = simple.end(1) if simple else _end_of(code, start)
                if assigned.count(name) == 1 and (simple or code[end : end + 1] not in (".", "[")):
                    # Values that are built of each other could double at each step.
                    short = {key: each for key, each in self._constants.items() if _is_short(each)}
                    self._constants[name] = self._value(code[start:end], short)
        return self._constants

    def _value(self, code: str, known: dict[str, object], depth: int = 0) -> object:
        code = code.strip()
        if code in known:
            return known[code]
        if code[:1] == _MARK and code[1:-1].isdecimal():
            return unquoted(self._strings[int(code[1:-1])], known)
        if code[:1] in ("[", "{") and depth < _DEEPEST and _end_of(code, 0) == len(code):
            if code[0] == "[":
                return [self._value(item, known, depth + 1) for item in _listed(code, 1)]
            pairs = (item.partition(":") for item in _listed(code, 1))
            return {
                str(self._value(name, {})): self._value(value or name, known, depth + 1)
                for name, _, value in pairs
            }
        try:
            return orjson.loads(code or "{}")
        except orjson.JSONDecodeError:
            parts = enumerate(code.split(_MARK))
            return Computed("".join(self._strings[int(p)] if n % 2 else p for n, p in parts))


def _is_short(value: object) -> bool:
    return type(value) is int or (type(value) is str and len(value) <= _LONGEST_PART)


def _ends(code: str, line_end: int) -> bool:
    """Whether a statement ends with its line, rather than being the head of the next."""
    line = code[code.rfind("\n", 0, line_end) + 1 : line_end].strip()
    return not line.startswith(("if", "for", "while", "else")) and not line.endswith("=>")


def _listed(code: str, start: int) -> Iterator[str]:
    """The items between the bracket that opens before `start` and its partner."""
    depth = 0
    for token in _BRACKET.finditer(code, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and token[0] == ","):
            if item := code[start : token.start()].strip():
                yield item
            if depth < 0:
                return
            start = token.end()


def _end_of(code: str, start: int) -> int:
    """Where the brackets that open at `start` close. It is `start` if none open there."""
    depth = 0
    for token in _BRACKET.finditer(code, start) if code[start] in "[{" else ():
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0:
            return token.end()
    return start


def unquoted(literal: str, known: dict[str, object]) -> str:
    if literal.startswith("String.raw"):
        return literal[len("String.raw`") : -1]
    if literal[0] == '"':
        try:
            return str(orjson.loads(literal))
        except orjson.JSONDecodeError:
            pass

    def meant(found: re.Match[str]) -> str:
        if escape := found[1]:
            point = int(escape[1:], 16) if len(escape) > 1 else 0
            return chr(point) if 0 < point < 0xD800 else _ESCAPED.get(escape, escape)
        value = known.get(found[2]) if literal[0] == "`" else None
        return str(value) if _is_short(value) else found[0]

    return _ESCAPE.sub(meant, literal[1:-1])
