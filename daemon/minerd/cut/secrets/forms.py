"""The ways in which a name and its value are written together.

Each form is an RE2 pattern and a judge. The pattern's groups are the name, what links it to the
value, and enough of the value to be worth a look. The judge reads the value and what is around it.
"""

import re
from collections.abc import Callable

from minerd.cut.secrets.names import NAME, Name
from minerd.cut.secrets.values import Value, is_secret, looks_made_up, value_at

# It gets the text, the name, the link and the value's start, and returns the value if it is secret.
Judge = Callable[[bytes, Name, bytes, int], Value | None]

_QUOTE = r"""\\*["'`]"""
# This closes the quotes, brackets or emphasis around a name.
_CLOSE = rf"(?:{_QUOTE}|\]|\*\*?|__|</(?:b|strong|code)>)*"
_REMARK = r"(?: \([\w ,.-]+\)| (?:for|of|on) [\w.@-]+(?: [\w.@-]+)?(?: [\w.@-]+)?| #?\d)?"
_STRING_TYPE = r"&?(?:'static )?(?:Optional\[)?(?:Secret)?[sS]tr(?:ing)?(?:\]|\?| \| None)?"
_TYPE = rf"(?:\??: ?{_STRING_TYPE}| string|\[\d*\])?"
# A line break may be escaped, and a tool may have put a line's number or a diff's mark after it.
_BREAK = r"(?:(?:\r?\n|\\n)(?:[+>]| *\d+(?:\t|→))?[ \t]*)"
_TO_NEXT_LINE = rf"(?:[|>][+-]?|[\\(])?{_BREAK}+(?:```\w*{_BREAK})?"
_SPACE = rf"(?:[ \t]|{_BREAK})*"
_WRAPPER = r"(?:(?:Secret\w*(?:::\w+)?|(?:String::|Buffer\.)from|Some|\[\]byte)\(|[bru@NE])"
_QUOTED = rf"""{_QUOTE}[^\s"'`]"""
_ANY = rf"""{_WRAPPER}?{_QUOTED}|[^\s"'`=:>(){{}}\[\],;][^\s"'`(){{}}\[\],;]{{3}}"""
# Prose is full of telling words, so there a plain word after one is not even looked at.
_ODD = rf"""{_QUOTED}|[^\s"'`=:(<\[{{-][^\s"'`(]*[\d!@#]|[[:alpha:]]{{24}}"""

_LINE_END = re.compile(rb"""\\*["'`]?\**[,;)]*[ \t]*(?:[\r\n\0]|\\n|\Z| #)""")
_COMMAND_END = re.compile(rb"""[ \t]*(?:[\r\n;|&`"']|\Z| -| \\)""")
_PAIR_END = re.compile(rb"""\\*["'`]\s*[)\]}]""")
_NEXT_SETTING = re.compile(rb"[\w.-]+(?:=[^=]|:(?:\Z|[^\d]))|[A-Z][A-Z\d_]*=\Z")
_STORING_CALL = re.compile(
    rb"""(?i)(?:env(?:_?var\w*)?|environ\w*|define|\b(?:put|set|add)\w*|\bget(?:property|string|ordefault)?|fetch|config"""
    rb"""|fill|type)!?\(\s*\\*["'`][^\s,()]*\Z"""
)
_SETTER = re.compile(rb"(?i)(?:.*\.)?(?:(?:set|with)\w+|password|secret|api_?key|token)")


def _before(data: bytes, name: Name) -> bytes:
    return data[max(0, name.start - 60) : name.start]


def _judged(name: Name, value: Value, *, sure: bool, literal: bool = True) -> Value | None:
    """`sure` says that the form leaves no doubt that the value belongs to the name."""
    if not (sure and name.plain) and not looks_made_up(name, value.text):
        return None
    return value if is_secret(name, value, literal=literal or value.quoted) else None


def _assigned(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    if data.endswith(b"${", 0, name.start):
        return None
    shouted = name.text.isupper()
    # Minified code also sets names in capitals, one after another.
    in_code = data.endswith(b",", 0, name.start)
    in_shell = link == b"=" and (shouted or name.text.startswith(b"-")) and not in_code
    value = value_at(data, start, in_shell=in_shell)
    ends_line = bool(value.rest or _LINE_END.match(data, value.end))
    if b"\n" in link or b"\\n" in link:
        if not ends_line or (not value.quoted and _NEXT_SETTING.match(value.text)):
            return None
        return _judged(name, value, sure=value.quoted or bool(re.match(rb": [|>]", link)))
    if name.text == b"PASS" and link != b"=":
        return None
    is_word = name.kind == "password" and value.text.islower() and value.text.isalpha()
    in_settings = link.replace(b"*", b"") in (b"=", b": ") and ends_line and (shouted or is_word)
    sure = b" for " not in link and b" of " not in link and b" on " not in link
    return _judged(name, value, sure=sure, literal=in_shell or in_settings)


def _flag(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    if not name.text.startswith(b"-"):
        return None
    value = value_at(data, start, in_shell=True)
    # In prose, more words follow a flag.
    literal = name.kind == "password" and bool(_COMMAND_END.match(data, value.end))
    return _judged(name, value, sure=True, literal=literal)


def _stored(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    return _judged(name, value_at(data, start, in_shell=True), sure=True)


def _mentioned(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    if name.text.lower() == b"pass":
        return None
    value = value_at(data, start, in_shell=True)
    sure = value.quoted and name.kind == "password" and link == b" is " and value.text.isalpha()
    return _judged(name, value, sure=sure, literal=False)


def _argument(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    value = value_at(data, start)
    if value.text.startswith(b"-"):
        return None
    sure = (
        b"default" in link
        or name.text.startswith(b"--")
        or bool(_STORING_CALL.search(_before(data, name)))
    )
    # Any other list may be one of names, such as the fields of a form.
    if not sure and name.kind == "password" and not _PAIR_END.match(data, value.end):
        return None
    return _judged(name, value, sure=sure)


def _passed(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    sure = bool(_SETTER.fullmatch(name.text))
    # What other functions take is more often the name or the id of a secret.
    if not sure and name.kind != "password":
        return None
    return _judged(name, value_at(data, start), sure=sure and name.kind == "password")


def _default(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    if link.startswith((b"` ", b'" ', b"' ")):  # The name is one of several strings.
        return None
    return _judged(name, value_at(data, start), sure=True)


def _expanded(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    end = data.find(b"}", start, start + 500)
    if end < 0 or not data.endswith(b"${", 0, name.start):
        return None
    if data[start] in b"\"'":
        return _default(data, name, link, start)
    return _judged(name, Value(data[start:end], start, end, quoted=True), sure=True)


_CONTENT = re.compile(rb"\s*(?:<!\[CDATA\[)?([^\s<]{1,4096}?)(?:\]\]>)?\s*</")


def _element(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    opening = re.search(rb"""<(?:\w+:)?\Z|\b(?:name|key)=\\*["']\Z""", _before(data, name))
    return _content(data, name, start) if opening else None


def _content(data: bytes, name: Name, start: int) -> Value | None:
    if not (content := _CONTENT.match(data, start)):
        return None
    return _judged(name, Value(content[1], *content.span(1), quoted=True), sure=True)


_RECORD_BYTES = 300
VALUE_FIELD = re.compile(
    rb"""(?i)(?:\b|parameter)(?:value|default|content raw)\\*["']?[ \t]*(?:=>|[:=])[ \t]*"""
    rb"|<(?:\w*value|string)>|--(?:value|secret-string)[ =]"
)
_RECORD_EDGE = re.compile(
    rb"(?i)[{}]|/>|<(?:input|add|property|key|name)\b|\n\s*?(?:\n|- )"
    rb"""|\b(?:name|key)\\*["']?\s*[:=]"""
)


def _paired(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    """The name is one field of a record, and the value is another, after or else before it."""
    end = start + _RECORD_BYTES
    edge = _RECORD_EDGE.search(data, start, end)
    field = VALUE_FIELD.search(data, start, edge.start() if edge else end)
    if not field:
        first = max(0, name.start - _RECORD_BYTES)
        # The last edge is the name's own field.
        edges = [edge.end() for edge in _RECORD_EDGE.finditer(data, first, name.start)]
        if len(edges) < 2 or not (field := VALUE_FIELD.search(data, edges[-2], name.start)):
            return None
    if field[0].startswith(b"<"):
        return _content(data, name, field.end())
    return _judged(name, value_at(data, field.end()), sure=True)


def _form(link: str, value: str, lead: str = "") -> str:
    return f"{lead}({NAME})({link})({value})"


_OR = r"[ \t]*(?:\|\||\?\?|\?:| or )"
_SETTING = r"""\\*["']?[\w./:@-]*?"""

FORMS: list[tuple[str, Judge]] = [
    # NAME=value, "name": "value", **API key (prod):** value, also with the value on the next line.
    # Text copied from a page may have a no-break space before the value.
    (
        _form(
            rf"{_CLOSE}{_REMARK}{_CLOSE}{_TYPE}[ \t]*(?::=|=>|\?=|[:=]|：)(?:\*\*? |\*\*|</\w+>)?"
            rf"(?:[ \t]|\xc2\xa0)*(?:{_TO_NEXT_LINE})?(?:\*\*)?",
            _ANY,
        ),
        _assigned,
    ),
    # A heading or a label, with the value alone on the next line
    (_form(rf"{_CLOSE}{_REMARK}{_CLOSE}[ \t]*{_TO_NEXT_LINE}", _ODD), _assigned),
    # --password value
    (_form(r" +(?:\\\n *)?", r"""["'][^\s"']|[^\s"'`=<\[-]\S{3}""", r"(?:^|\s)-[\w-]*?"), _flag),
    # ENV NAME value, aws configure set name value, gh secret set NAME --body value
    (
        _form(
            rf"(?:{_QUOTE})? +(?:(?:--body|-b|--value) +)?",
            r"""["'][^\s"']|[^\s"'`=<\[(-]\S{3}""",
            r"(?:\bENV|\bsetenv|\bsetx|#define|\bset -[a-zA-Z]+|\bgit config"
            rf"|(?i:(?:config|configure|secrets?|env)[ :]set))(?: +--?\w+)* +{_SETTING}",
        ),
        _stored,
    ),
    # name value, the password is value, | name | value |
    (
        _form(
            rf"{_CLOSE}{_REMARK}(?:[ \t]+(?:(?:is|was|to|is now|is set to|->|→|-|—):? +)?"
            r"|[ \t]*(?:\||│)[ \t]*)(?:\*\*)?",
            _ODD,
        ),
        _mentioned,
    ),
    # setenv("NAME", "value"), getenv("NAME", default="value"), ["--password", "value"]
    (
        _form(rf"{_CLOSE},{_SPACE}(?:(?:\w+=\w+, )*default\w* ?[=:] ?)?", _QUOTED),
        _argument,
    ),
    # setPassword("value")
    (_form(r"\(", _QUOTED), _passed),
    # env.NAME || "value", var("NAME").unwrap_or("value"), name = options.x ?? "value"
    (
        _form(
            rf"{_CLOSE}\)?(?:{_SPACE}{_OR}|{_SPACE}\.(?:unwrap_or\w*|orElse|getOrElse|fill|type"
            r"|send_?[kK]eys)\((?:\|_?\| )?)"
            rf"""{_SPACE}|{_QUOTE}\) \{{ ?| ?[:=] ?(?:[\w.\[\]"'()]+{_OR} ?"""
            r"""|[\w.]*(?i:env)[\w.]*\(["']\w+["'], ?)""",
            _QUOTED,
        ),
        _default,
    ),
    # name: str = Field(default="value"), name: "{{ other | default('value') }}"
    (
        _form(
            rf"""{_CLOSE}{_TYPE} ?[:=] ?(?:[\w.]+\(default=|"?\{{\{{ ?[\w.]+ ?\| ?default\()""",
            _QUOTED,
        ),
        _default,
    ),
    # ${NAME:-value}
    (_form(r":?[-=]|:", r"[^\s}?+$-][^\s}]{3}", r"\$\{[\w.-]*?"), _expanded),
    # <name>value</name>, <entry key="name">value</entry>
    (
        _form(rf"""(?:{_QUOTE})?(?: [\w:]+="[^"\n]*")*>""", r"\s*(?:<!\[CDATA\[)?[^\s<]+\s*</"),
        _element,
    ),
    # {"name": "NAME", "value": "value"}, and the like in YAML, XML, HCL and flags
    (
        _form(
            r"""(?:\\*["'] \{)?""",
            r"""[\s"'\\<,]""",
            rf"(?:(?i:name|key)(?:{_QUOTE})?[ \t]*(?:=>|[:=>])[ \t]*|\bvariable "
            rf"|--(?:name|secret-id) )(?:{_QUOTE})?[\w./:-]*?",
        ),
        _paired,
    ),
]
