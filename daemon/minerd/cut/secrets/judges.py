"""For each of the forms in `forms.py`, whether what follows the name is a secret."""

import re
from collections.abc import Callable

from minerd.cut.secrets.names import Name
from minerd.cut.secrets.values import (
    Value,
    is_foreign_word,
    is_phrase,
    is_secret,
    looks_made_up,
    looks_random,
    value_at,
)

# It gets the text, the name, the link and the value's start, and returns the value if it is secret.
Judge = Callable[[bytes, Name, bytes, int], Value | None]

_LINE_END = re.compile(rb"""\\*["'`]?\**[,;)]*[ \t]*(?:[\r\n\0]|\\n|\Z| #)""")
_BARE_LINE_END = re.compile(rb"[ \t]*(?:[\r\n\0]|\\n|\Z| [#;])")
_CLAUSE_END = re.compile(rb"""[`*"']*(?:[.,;)]?[ \t]*(?:[\r\n\0|]|\xe2\x94|\Z)|[.,;] | and )""")
# Statements are indented, and settings are not.
_AT_THE_MARGIN = re.compile(
    rb"(?:\A|\n|\\n)"
    rb"(?: *\d+(?:\t|\xe2\x86\x92)|\S+:\d+:|[+>-]|[A-Z][\w ]* )?\Z"
)
_NEXT_OPTION = re.compile(rb"[ ;&]\w+=|['\"](?:\s|\Z)")
_FLAG = re.compile(rb" --?[a-z-]+ \Z")
_SPACED_WORDS = re.compile(rb"[a-z]{2,15}(?: [a-z]{2,15}){2,9}(?=[ \t]*(?:[\r\n]|\Z))")
_COMMAND_END = re.compile(rb"""[ \t]*(?:[\r\n;|&`"']|\Z| -| \\)""")
_PAIR_END = re.compile(rb"""\\*["'`]\s*[)\]}]""")
_NEXT_SETTING = re.compile(rb"[\w.-]+(?:=[^=]|:(?:\Z|[^\d]))|[A-Z][A-Z\d_]*=\Z")
_STORING_CALL = re.compile(
    rb"(?i)(?:env(?:_?var\w*)?|environ\w*|define|\b(?:put|set|add)\w*|fetch|config"
    rb"""|\bget(?:property|string|ordefault)?|fill|type)!?\(\s*\\*["'`][^\s,()]*\Z"""
)
_OF_OTHER_THINGS = re.compile(
    rb"(?i)commit(?! it| this)|sha|hash|\bids?\b|file|branch|version|error|test|line"
)
_GETTER = re.compile(rb"""\b[gG]et\w*(?:<\w+>)?\(\s*["']\Z""")
_SETTER = re.compile(rb"(?i)(?:.*\.)?(?:(?:set|with)\w+|password|secret|api_?key|token)")


def _before(data: bytes, name: Name) -> bytes:
    return data[max(0, name.start - 60) : name.start]


def _judged(name: Name, value: Value, *, sure: bool, literal: bool = True) -> Value | None:
    """`sure` says that the form leaves no doubt that the value belongs to the name."""
    if not (sure and name.plain) and not looks_made_up(name, value.text):
        return None
    return value if is_secret(name, value, literal=literal or value.quoted) else None


def _is_long_phrase(text: bytes) -> bool:
    return is_phrase(text, words=3) or (len(text) >= 15 and text.islower() and is_phrase(text))


def _in_words(name: Name, value: Value) -> Value | None:
    """For plain words that stand where no code would, whatever else the name says."""
    value = value._replace(is_code=False)
    return value if name.kind != "vague" and is_secret(name, value, literal=True) else None


def _is_set_to_words(data: bytes, name: Name, link: bytes, value: Value) -> bool:
    """Whether the words after `NAME =` or `name:` are the secret, and no variable or remark."""
    text, shouted = value.text, name.text.isupper()
    if name.kind == "password" and is_foreign_word(text) and _BARE_LINE_END.match(data, value.end):
        return True
    # `PASSWORD_RESET` is an event in code, and `secret: shop-tls` names an object of a cluster.
    is_event = value.quoted and name.text.startswith((b"PASS", b"SECRET", b"TOKEN"))
    is_object = name.text.lower() == b"secret" and b":" in link
    is_clear = not is_object and (name.plain or (shouted and not is_event))
    if not is_phrase(text, words=1 if is_clear else 3):
        return False
    if value.quoted:
        return b" " not in text and not value.is_code and (shouted or b"-" in text)
    if link == b"=" and (shouted or name.text.startswith(b"-") or b"-" in text):
        return not data.startswith((b"(", b"[", b","), value.end)
    if name.plain and is_phrase(text, words=3) and b"-" in text:
        return True
    if link == b"=" and (_NEXT_OPTION.match(data, value.end) or _FLAG.search(_before(data, name))):
        return True
    if not _BARE_LINE_END.match(data, value.end):
        return False
    if b"=" not in link:
        # After a name in code, a capital begins a type.
        is_label = name.text[:1].isupper() or b" " in _before(data, name)[-2:].lstrip()
        return text.islower() or b"-" in text or (is_label and name.kind == "password")
    return shouted or b"-" in text or bool(_AT_THE_MARGIN.search(_before(data, name)))


def assigned(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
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
        if data.endswith((b"|", b",", b";"), 0, name.start) and link.isspace():
            return None  # It is the last of a table's titles.
        is_announced = name.plain and bool(re.match(rb"[^\n]*[:=]", link))
        if is_announced and _is_long_phrase(value.text) and not value.quoted:
            return _in_words(name, value)
        is_item = link.endswith(b"- ")
        sure = (value.quoted and not is_item) or bool(re.match(rb": [|>]", link))
        return _judged(name, value, sure=sure)
    if name.text == b"PASS" and link != b"=":
        return None
    takes_spaces = (shouted and link == b" = ") or b"phrase" in name.text.lower()
    if takes_spaces and (words := _SPACED_WORDS.match(data, start)) and is_phrase(words[0]):
        return _in_words(name, Value(words[0], *words.span(), quoted=True))
    if _is_set_to_words(data, name, link, value):
        return _in_words(name, value)
    is_word = name.kind == "password" and value.text.islower() and value.text.isalpha()
    in_settings = link.replace(b"*", b"") in (b"=", b": ") and ends_line and (shouted or is_word)
    sure = b" for " not in link and b" of " not in link and b" on " not in link
    return _judged(name, value, sure=sure, literal=in_shell or in_settings)


def flag(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    if not name.text.startswith(b"-"):
        return None
    value = value_at(data, start, in_shell=True)
    # In prose, more words follow a flag.
    literal = name.kind == "password" and bool(_COMMAND_END.match(data, value.end))
    return _judged(name, value, sure=True, literal=literal)


def stored(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    return _judged(name, value_at(data, start, in_shell=True), sure=True)


def mentioned(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    if name.text.lower() == b"pass":
        return None
    value = value_at(data, start, in_shell=True)
    if name.plain and name.kind == "password" and _CLAUSE_END.match(data, value.end):
        is_given = link.strip(b"*`") != b" " or b"set-" in name.text
        if is_given and (is_foreign_word(value.text) or _is_long_phrase(value.text)):
            return _in_words(name, value) if b" " not in value.text else None
    sure = value.quoted and name.kind == "password" and link == b" is " and value.text.isalpha()
    return _judged(name, value, sure=sure, literal=False)


def in_row(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    value = value_at(data, start)
    if link.endswith((b",", b";")) and not _AT_THE_MARGIN.search(_before(data, name)):
        return None
    return _judged(name, value, sure=False) if _CLAUSE_END.match(data, value.end) else None


def announced(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    """Some words stand between the two, and they may be about anything, such as a commit."""
    value = value_at(data, start, in_shell=True)
    if not _BARE_LINE_END.match(data, value.end + value.quoted) or _OF_OTHER_THINGS.search(link):
        return None
    is_a_name = (b"_" in value.text or b"-" in value.text) and not looks_random(value.text)
    if is_a_name or not name.plain or (name.kind == "vague" and b" " not in name.text):
        return None
    return _judged(name, value, sure=False)


def argument(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    value = value_at(data, start)
    if value.text.startswith(b"-"):
        return None
    before = _before(data, name) if b")" not in link else b""
    sure = (
        b"default" in link
        or b"fallback" in link
        or name.text.startswith(b"--")
        or (name.text.isupper() and bool(_GETTER.search(before)))
        or bool(_STORING_CALL.search(before))
    )
    # Any other list may be one of names, such as the fields of a form.
    if not sure and name.kind == "password" and not _PAIR_END.match(data, value.end):
        return None
    return _judged(name, value, sure=sure)


def passed(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    sure = bool(_SETTER.fullmatch(name.text))
    # What other functions take is more often the name or the id of a secret.
    if not sure and name.kind != "password":
        return None
    value = value_at(data, start)
    is_alone = bool(_PAIR_END.match(data, value.end))
    return _judged(name, value, sure=sure and is_alone and name.kind == "password")


def default(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    if link.startswith((b"` ", b'" ', b"' ")):  # The name is one of several strings.
        return None
    return _judged(name, value_at(data, start), sure=True)


def expanded(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    end = data.find(b"}", start, start + 500)
    if end < 0 or not data.endswith(b"${", 0, name.start):
        return None
    if data[start] in b"\"'":
        return default(data, name, link, start)
    return _judged(name, Value(data[start:end], start, end, quoted=True), sure=True)


_CONTENT = re.compile(rb"\s*(?:<!\[CDATA\[)?([^\s<]{1,4096}?)(?:\]\]>)?\s*</")


def element(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    opening = re.search(rb"""<(?:\w+:)?\Z|\b(?:name|key)=\\*["']\Z""", _before(data, name))
    return _content(data, name, start) if opening else None


def in_next_cell(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
    return _content(data, name._replace(plain=False), start)


def _content(data: bytes, name: Name, start: int) -> Value | None:
    if not (content := _CONTENT.match(data, start)):
        return None
    return _judged(name, Value(content[1], *content.span(1), quoted=True), sure=True)


_RECORD_BYTES = 300
VALUE_FIELD = re.compile(
    rb"""(?i)(?:\b|parameter)(?:val(?:ue)?|default|content raw)\\*["']?[ \t]*(?:=>|[:=])[ \t]*"""
    rb"|<(?:[\w-]*value|string)>|--(?:value|secret-string)[ =]"
)
_RECORD_EDGE = re.compile(
    rb"(?i)[{}]|/>|<(?:input|add|property|key|name)\b|\n\s*?(?:\n|- )"
    rb"""|\b(?:name|key|header)\\*["']?\s*[:=]"""
)


def paired(data: bytes, name: Name, link: bytes, start: int) -> Value | None:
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
