"""Tell a secret from the code, types and stand-ins that follow names such as `token` too.

The standard `re` serves here because a call costs far less than one to RE2. Each pattern is
anchored and free of nested repeats, or sees only a short value.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from minerd.cut.secrets.names import Name, is_translation

Spans = Iterator[tuple[int, int]]

# No identifier, type or stand-in is longer.
LONGEST_JUDGED = 120

_QUOTED = re.compile(
    rb"""(?:[\w:.\[\] ]{3,20}\(|[bru@NE])?"""
    rb"""(?:\\++["']([^"'\n\\]*+)|"((?:[^"\n\\]|\\.)*+)|'([^'\n]*+)|`([^`\n]*+))""",
)
_WRAPPED = re.compile(rb"""Secret|String::|Some\(|\[\]byte|Buffer\.|(?i:md5|sha\d*)\(|.?\\*["'`]""")
# Phones, chat programs and word processors curl the quotation marks that a person types.
_CURLED = re.compile("(?:“|„|‘)([^\\n]{1,240}?)(?:”|“|’)".encode())
_SHELL_WORD = re.compile(rb"""[^\s"'`\\\0]*+""")
# A password can have marks in it at which code would end a word, if they are not all that follows.
_CODE_WORD = re.compile(rb"""(?:[^\s"'`\\,;&<>(){}\[\]\0]|&(?![\w.-]{1,40}=|amp;|quot;)(?=\w))*+""")
_PUNCTUATION = b".,;:)"
_WIDE_PUNCTUATION = re.compile("，|。|；|、|）".encode())

_STAND_IN = re.compile(
    rb"""
      ^\$[A-Za-z_][A-Za-z_]*\d?$ | ^\$[A-Z_][A-Z0-9_]*(?:\W|$) | \$[{(] | ^\$\d$ | \{\{ | \#\{
    | ^\{.*\}$ | ^<.*>$ | ^<[A-Za-z_-]+$ | ^\[.*\]$ | ^%(?:s\b|\(|\w+%$)   # templates
    | ^[A-Z]+[0-9]*(?:_[A-Z]+[0-9]*)+$                                    # a variable's name
    | ^\d{4}-\d\d-\d\d(?:T[\d:.+-]+Z?)?$                                  # a date
    | ^[v^~>=]+\d+\.\d[\w.+-]*$ | ^\d+(?:\.\d+){2}$                       # a version
    | ^\$(?:env:|\w+\.\w) | ^ENC[(\[] | ^[au]rn: | :$ | ^!(?:Ref|Sub|vault|secret)$ | \xe2\x80\xa2
    | ^[\w./-]+\.(?:json|ya?ml|toml|txt|md|pem|key|env|[jt]sx?|py|go|rs|sh)(?::[\d:-]*)?$
    | ^(?:~|\.\.?)/ | ^/[A-Za-z][a-z._-]+(?:/|$) | ^[a-z]+://              # where it is kept
    | \.\.\. | \xe2\x80\xa6 | \*\*\* | (?i:xxxxx | ^x+$ | redacted | placeholder)
    | (?i:(?:^|[ _-])(?:your|dummy|fake|mock|example)[ _-] | [_-]here$)
    """,
    re.VERBOSE,
)
_STOCK_WORD = re.compile(
    rb"(?i)(?:my|new|old|the|test)?[_-]?(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api.?)?key)"
    rb"|true|false|null|none|undefined|unknown|string\??|number|bool(?:ean)?|bytes|required"
    rb"|optional|include|omit|same-origin|hidden|missing|invalid|value|test|text|empty"
    rb"|unset|authentication|options?|flag|header|argument|parameter|instead|prompt|stdin|bearer"
    rb"|basic|masked|present|default"
    rb"|disabled|enabled|generated|provided|encrypted|hashed|unchanged|supported|varchar|nullable"
    rb"|wrong|incorrect|correct|expired|changed|\(?not.?set\)?"
)
_EXPRESSION = re.compile(rb"[!&*@$+-]{0,2}[A-Za-z_]\w*+(?:(?:[?!]?\.|::|->)[A-Za-z_#]\w*+)++!?")
_FUNCTION = re.compile(rb"[a-z_]++\d{1,3}[a-z_]{2,}")
_CALL = re.compile(rb"[\w.:?!]++(?:[(\[<](?![^\s]*\d[^\s)\]>]*$)|\(\))")
_MENTIONS_A_NAME = re.compile(rb"(?i)token|key|secret|passw|credential|auth")
_WORDS = re.compile(rb"[!&*@$:_-]*+(?:[A-Z]{0,5}[a-z]{2,}+[_/-]*+|[A-Z]++(?:_|$))++[!?]?")
_TERM = re.compile(
    rb"(?i)(?:sha|md|utf|base|aes|rsa|[hre]s|argon|pbkdf|oauth|u?int|float|ipv|x|v|ed|1pass)-?\d+\w{0,3}"
    rb"|[\d.,_]+-?[a-z]{1,10}|1password.*|@[\w/.-]+|#\d+|.*\w/\w.*/.*|.*(?:\]\(|=[^=]).*"
)
# A mere token may be a parser's or a design's, and those have words for values.
_OPENS_SOMETHING = re.compile(rb"(?i:api.?key|(?:api|access|auth|bot|admin).?token)|_TOKEN|_KEY")
_SEPARATORS = re.compile(rb"[_.-]")
_MARK = re.compile(rb"[!@#$%^&*].*\w")
_CAMEL_CASE = re.compile(rb"[a-z]*+(?:[A-Z][a-z]{2,}+\d{0,3}+)++")
_OPAQUE = re.compile(rb"[\w+/.:~%|-]{16,}=*")
_WORDING = re.compile(rb"(?:(?:[A-Z]?[a-z]++|[A-Z]{2,}+(?![a-z]))[ _.-]?)++")
_COMMON = re.compile(
    rb"(?i)postgres(?:ql)?|mariadb|mongo(?:db)?|rabbitmq|elastic|grafana|oracle|docker|ubuntu"
    rb"|vagrant|localhost|(?:minio)?admin(?:istrator)?|default|example|develop(?:ment)?|testing"
    rb"|production|staging|database|password|secret|change_?(?:me|it)|username|correct|private"
    rb"|public|enabled|disabled|[\d.]{0,7}|0?123456[789]*0?|utf-?\d+|(?:sha|base|aes)-?\d+"
)
_PHRASE = re.compile(r"[^\W\d_]{2,}+(?:[ _.-][^\W\d_]++)*+")
# An expression that yields a secret, or a remark on one, nearly always has one of these words.
_NO_PHRASE = re.compile(
    r"(?i)token|key|secret|passw|cred|auth|(?:\b|_)(?:pass|pwd?|env|environ|config|conf|cfg"
    r"|settings|args|opts|options|params|self|this|var|local|data|value|input|hash(?:ed)?|str"
    r"|if|else|or|and|not|none|see|from|same|required|optional|generated|only|based|prompt"
    r"|characters)(?:\b|_)"
)
# These scripts put no spaces between words, so that a whole sentence looks like one.
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\ud7ff\uff00-\uffef]")
_FOREIGN_WORD = re.compile(r"[\w!@#$%^&*+?.€£§-]++")
_DIGIT = re.compile(rb"\d")
_LETTER = re.compile(rb"[A-Za-z]")
_UNBROKEN_RUN = re.compile(rb"[A-Za-z0-9+/]{12,}")
_CHANGE = re.compile(rb"[a-z][A-Z]|\d[A-Za-z]|[A-Z]{2}[a-z](?![a-z])")


def is_stand_in(value: bytes) -> bool:
    """Whether this is a reference, a template or a mask where a secret would be."""
    if len(value) > LONGEST_JUDGED:
        return b"[redacted:" in value
    return bool(_STOCK_WORD.fullmatch(value) or _STAND_IN.search(value) or is_translation(value))


class Value(NamedTuple):
    text: bytes
    start: int
    end: int
    quoted: bool
    is_code: bool = False
    # Only the start of a long word is judged, and this pattern reads on. Each name inside a
    # harmless word would otherwise read all the rest of it again.
    rest: re.Pattern[bytes] | None = None

    def whole(self, data: bytes) -> tuple[int, int]:
        more = self.rest.match(data, self.end) if self.rest else None
        return self.start, self.end + len(more[0].rstrip(_PUNCTUATION) if more else b"")


def value_at(data: bytes, start: int, *, in_shell: bool = False) -> Value:
    """The string or the word that begins at `start`."""
    if _WRAPPED.match(data, start) and (quoted := _QUOTED.match(data, start)):
        start, end = quoted.span(quoted.lastindex or 0)
        # In `input("password: ").strip()` the quotation mark closes a string.
        closes = data.startswith((b")", b",", b";", b".", b" "), start)
        return Value(data[start:end], start, end, quoted=True, is_code=closes)
    if curled := _CURLED.match(data, start):
        return Value(curled[1], *curled.span(1), quoted=True)
    pattern = _SHELL_WORD if in_shell else _CODE_WORD
    word = pattern.match(data, start, start + 2 * LONGEST_JUDGED)
    text = word[0] if word else b""
    if len(text) == 2 * LONGEST_JUDGED and text.isascii():
        return Value(text, start, start + len(text), quoted=False, rest=pattern)
    if not text.isascii():
        text = _WIDE_PUNCTUATION.split(text, 1)[0]
    text = text.rstrip(_PUNCTUATION)
    if data.endswith(b"**", 0, start):
        text = text.removesuffix(b"**")
    end = start + len(text)
    is_code = len(text) <= LONGEST_JUDGED and _is_code(text, following=data[end : end + 1])
    if is_code and in_shell and is_phrase(text, words=3):
        is_code = False
    return Value(text, start, end, quoted=False, is_code=is_code)


def _is_code(value: bytes, following: bytes) -> bool:
    if following in (b"(", b"[", b"<") and not _DIGIT.search(value):
        return True
    if following == b"(" and (_CAMEL_CASE.fullmatch(value) or _FUNCTION.fullmatch(value)):
        return True
    return bool(_CALL.match(value) or _EXPRESSION.fullmatch(value)) and not looks_random(value)


def _is_identifier(value: bytes) -> bool:
    if looks_random(value):
        return False
    return bool(
        _WORDS.fullmatch(value) or (_MENTIONS_A_NAME.search(value) and value[-1:].isalpha())
    )


def looks_random(value: bytes) -> bool:
    """Whether digits are strewn among letters, or case changes more often than words would."""
    if len(value) < 16 or not _LETTER.search(value) or _CAMEL_CASE.fullmatch(value):
        return False
    if len(re.findall(rb"\d+", value)) >= 3:
        return True
    # A vendor's prefix is wording, so each unbroken run is weighed on its own.
    return any(map(_changes_often, _UNBROKEN_RUN.findall(value)))


def _changes_often(run: bytes) -> bool:
    return len(_CHANGE.findall(run)) * 5 >= len(run) and not _CAMEL_CASE.fullmatch(run)


def is_phrase(value: bytes, *, words: int = 1) -> bool:
    """Whether it is at least so many words that a person may have picked, and that name nothing."""
    text = value.decode(errors="replace") if len(value) <= LONGEST_JUDGED else ""
    if len(text) < 8 or not _PHRASE.fullmatch(text) or _NO_PHRASE.search(text):
        return False
    parts = re.split("[ _.-]", text)
    return len(parts) >= words and all(part.islower() or part.istitle() for part in parts)


def is_foreign_word(value: bytes) -> bool:
    """Whether it is one word with letters outside ASCII, which no code would use for a name."""
    if value.isascii() or len(value) > LONGEST_JUDGED:
        return False
    text = value.decode(errors="replace")
    if _UNSPACED.search(text) and not re.search(r"[0-9]{2}[!-~]*\Z", text):
        return False
    return len(text) >= 6 and bool(_FOREIGN_WORD.fullmatch(text))


def looks_made_up(name: Name, value: bytes) -> bool:
    """Whether the value would pass for a secret even where the name may not be about it."""
    if b" " in value:
        return False
    if not value.isascii():
        is_odd = bool(_DIGIT.search(value) or _MARK.search(value)) or value.endswith(b"!")
        return name.kind == "password" and is_odd and is_foreign_word(value)
    if looks_random(value) and _OPAQUE.fullmatch(value):
        # The names of models, branches and files have digits too, but between their words.
        return bool(_UNBROKEN_RUN.search(value)) and value.count(b"/") * 12 < len(value)
    if name.kind != "password" and not (name.kind != "vague" and name.text.isupper()):
        return False
    if not 6 <= len(value) <= LONGEST_JUDGED or not _LETTER.search(value):
        return False
    if value.isalpha():
        return len(value) >= 12 and _changes_often(value)
    return bool(_DIGIT.search(value) or _MARK.search(value)) and not _TERM.fullmatch(value)


def is_secret(name: Name, found: Value, *, literal: bool) -> bool:
    """The vaguer the name, the more the value has to look like a secret.

    `literal` says that the value cannot be a variable's name.
    """
    value, is_password = found.text, name.kind == "password"
    if len(value) < 4 or found.is_code or is_stand_in(value):
        return False
    # A constant often holds its own name, as that of a header or a field.
    if _SEPARATORS.sub(b"", value).lower() == _SEPARATORS.sub(b"", name.text).lower():
        return False
    if not literal and len(value) <= LONGEST_JUDGED and _is_identifier(value):
        return False
    if b" " in value:
        is_sentence = value[:1].isupper() or _MENTIONS_A_NAME.search(value)
        return (
            is_password
            and (value.isascii() or (value[:1].islower() and is_phrase(value, words=3)))
            and not is_sentence
            and b"  " not in value
        )
    if is_password:
        return literal or (len(value) >= 6 and (value.isascii() or is_foreign_word(value)))
    if not value.isascii():
        return literal and name.kind != "vague" and name.text.isupper() and is_foreign_word(value)
    if name.kind == "vague":
        is_base64 = bool(_OPAQUE.fullmatch(value)) and value.endswith(b"=")
        return is_base64 or looks_made_up(name, value)
    if looks_random(value):
        return True
    if literal and _OPENS_SOMETHING.search(name.text) and is_phrase(value, words=2):
        return True
    if literal and len(value) >= 8 and (name.kind == "secret" or name.text.isupper()):
        return bool(_LETTER.search(value)) and (
            name.kind == "secret" or value.isalnum() or bool(_DIGIT.search(value))
        )
    return len(value) >= 8 and bool(_DIGIT.search(value) and _LETTER.search(value))


def is_wording(value: bytes) -> bool:
    """Whether it is made of words alone, so that it may also occur in its ordinary sense."""
    return bool(_WORDING.fullmatch(value)) and not looks_random(value)


def is_common(value: bytes) -> bool:
    """Whether it is too short or too usual to be a secret anywhere but in the place of one."""
    return len(value) < 6 or len(set(value)) < 4 or bool(_COMMON.fullmatch(value))
