"""Tell a secret from the code, types and stand-ins that follow names such as `token` too.

The standard `re` serves here because a call costs far less than one to RE2. Each pattern is
anchored and free of nested repeats, or sees only a short value.
"""

import re

# No identifier, type or stand-in is longer.
LONGEST_JUDGED = 120

_QUOTED = re.compile(
    rb"""\\"([^"\n\\]*+)|"((?:[^"\n\\]|\\.)*+)|'([^'\n]*+)|`([^`\n]*+)""",
)
_SHELL_WORD = re.compile(rb"""[^\s"'`\\]*+""")
_CODE_WORD = re.compile(rb"""[^\s"'`\\,;&<>(){}\[\]]*+""")
_LINE_END = re.compile(rb"\r?\n|\Z")

_STAND_IN = re.compile(
    rb"""
      ^\$[A-Za-z_][A-Za-z_]*\d?$ | ^\$[A-Z_][A-Z0-9_]*(?:\W|$) | \$[{(] | ^\$\d$ | \{\{ | \#\{
    | ^\{.*\}$ | ^<.*>$ | ^<[A-Za-z_-]+$ | ^\[.*\]$ | ^%(?:s$|\(|\w+%$)    # templates
    | ^[A-Z]+[0-9]*(?:_[A-Z]+[0-9]*)+$                                    # a variable's name
    | ^(?:~|\.\.?)/ | ^/[A-Za-z][a-z._-]+(?:/|$) | ^[a-z]+://              # where it is kept
    | \.\.\. | \xe2\x80\xa6 | \*\*\* | (?i:xxxxx | ^x+$ | redacted | placeholder)
    | (?i:(?:^|[ _-])(?:your|dummy|fake|mock|example)[ _-] | [_-]here$)
    """,
    re.VERBOSE,
)
_STOCK_WORD = re.compile(
    rb"(?i)(?:my|new|old|the|test)?[_-]?(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api.?)?key)"
    rb"|true|false|null|none|undefined|unknown|string|number|boolean|required|optional|include"
    rb"|omit|same-origin|hidden|missing|invalid|value|test|text|empty|unset|authentication"
)
_EXPRESSION = re.compile(rb"[!&*@$+-]{0,2}[A-Za-z_]\w*+(?:(?:[?!]?\.|::|->)[A-Za-z_#]\w*+)++!?")
_CALL = re.compile(rb"[\w.:?!]++(?:[(\[<](?![^\s]*\d[^\s)\]>]*$)|\(\))")
_MENTIONS_A_NAME = re.compile(rb"(?i)token|key|secret|passw|credential|auth")
_WORDS = re.compile(rb"[!&*@$:_-]*+(?:[A-Z]{0,5}[a-z]{2,}+[_/-]*+|[A-Z]++(?:_|$))++[!?]?")
_VAGUE_NAMES = (b"_KEY", b"_PAT", b"_auth", b'"auth')
_OPAQUE = re.compile(rb"[\w+/=.:~-]{16,}")
_WORDING = re.compile(rb"(?:(?:[A-Z]?[a-z]++|[A-Z]{2,}+(?![a-z]))[ _.-]?)++")
_COMMON = re.compile(
    rb"(?i)postgres(?:ql)?|mariadb|mongo(?:db)?|rabbitmq|elastic|grafana|oracle|docker|ubuntu"
    rb"|vagrant|localhost|(?:minio)?admin(?:istrator)?|default|example|develop(?:ment)?|testing"
    rb"|production|staging|database|password|secret|change_?(?:me|it)|username|correct|private"
    rb"|public|enabled|disabled|[\d.]{0,7}|0?123456[789]*0?|utf-?\d+|(?:sha|base|aes)-?\d+"
)
_DIGIT = re.compile(rb"\d")
_LETTER = re.compile(rb"[A-Za-z]")
_UNBROKEN_RUN = re.compile(rb"[A-Za-z0-9+/]{12}")


def is_stand_in(value: bytes) -> bool:
    """Whether this is a reference, a template or a mask where a secret would be."""
    if len(value) > LONGEST_JUDGED:
        return b"[redacted:" in value
    return bool(_STOCK_WORD.fullmatch(value) or _STAND_IN.search(value))


def assigned_value(data: bytes, name: bytes, separator: bytes, start: int) -> tuple[int, int, bool]:
    """The span of the value that begins at `start`, and whether it is a secret."""
    in_shell = separator.isspace() or (separator == b"=" and name.isupper())
    if quoted := _QUOTED.match(data, start):
        start, end = quoted.span(quoted.lastindex or 0)
        # In `input("password: ").strip()` the quotation mark closes a string.
        opens_a_string = not data.startswith((b")", b",", b";", b"."), start)
        return start, end, opens_a_string and _is_secret(name, data[start:end], literal=True)

    word = (_SHELL_WORD if in_shell else _CODE_WORD).match(data, start)
    value = word[0].rstrip(b".,;:)") if word else b""
    end = start + len(value)
    if len(value) <= LONGEST_JUDGED and _is_code(value, following=data[end : end + 1]):
        return start, end, False
    in_settings = separator in (b"=", b": ") and bool(_LINE_END.match(data, end))
    literal = (in_shell and not separator.isspace()) or (
        in_settings
        and (name.isupper() or (_is_password(name) and value.islower() and value.isalpha()))
    )
    if not literal and len(value) <= LONGEST_JUDGED and _is_identifier(value):
        return start, end, False
    return start, end, _is_secret(name, value, literal=literal)


def _is_code(value: bytes, following: bytes) -> bool:
    if following in (b"(", b"[", b"<") and not _DIGIT.search(value):
        return True
    return bool(_CALL.match(value) or _EXPRESSION.fullmatch(value)) and not _looks_random(value)


def _is_identifier(value: bytes) -> bool:
    if _looks_random(value):
        return False
    return bool(
        _WORDS.fullmatch(value) or (_MENTIONS_A_NAME.search(value) and value[-1:].isalpha())
    )


def _is_password(name: bytes) -> bool:
    return b"pass" in name.lower() or b"pwd" in name.lower()


def _looks_random(value: bytes) -> bool:
    """Whether digits are strewn among letters, or case changes more often than words would."""
    if len(value) < 16 or not _LETTER.search(value):
        return False
    if len(re.findall(rb"\d+", value)) >= 3:
        return True
    case_changes = len(re.findall(rb"[a-z][A-Z]", value))
    return case_changes * 5 >= len(value) and bool(_UNBROKEN_RUN.search(value))


def _is_secret(name: bytes, value: bytes, *, literal: bool) -> bool:
    """The vaguer the name, the more the value has to look like a secret."""
    if len(value) < 4 or is_stand_in(value):
        return False
    if b" " in value:
        is_sentence = value[:1].isupper() or _MENTIONS_A_NAME.search(value)
        return _is_password(name) and value.isascii() and not is_sentence and b"  " not in value
    if _is_password(name):
        return literal or (len(value) >= 6 and value.isascii())
    if not value.isascii():
        return False
    if name in _VAGUE_NAMES:
        return bool(_OPAQUE.fullmatch(value)) and (_looks_random(value) or value.endswith(b"="))
    if _looks_random(value):
        return True
    if literal and len(value) >= 8 and (b"secret" in name.lower() or name.isupper()):
        return bool(_LETTER.search(value)) and (b"secret" in name.lower() or value.isalnum())
    return len(value) >= 8 and bool(_DIGIT.search(value) and _LETTER.search(value))


def is_wording(value: bytes) -> bool:
    """Whether it is made of words alone, so that it may also occur in its ordinary sense."""
    return bool(_WORDING.fullmatch(value)) and not _looks_random(value)


def is_common(value: bytes) -> bool:
    """Whether it is too short or too usual to be a secret anywhere but in the place of one."""
    return len(value) < 6 or len(set(value)) < 4 or bool(_COMMON.fullmatch(value))
