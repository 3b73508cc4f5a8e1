"""What a name, such as `DB_PASSWORD_PROD` or `API key`, says about the value that goes with it."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

_KEYS = (
    "api|secret|access|private|signing|encryption|master|account|auth|licen[cs]e|client"
    "|subscription"
)
_FOREIGN_PASSWORDS = (
    "[Pp]asswort|[Kk]ennwort|[Cc]ontraseña|[Ss]enha|[Mm]ot de passe|[Ww]achtwoord|[Hh]asło"
    "|Пароль|пароль|密码|密碼|パスワード|비밀번호"
)
_FOREIGN_KEYS = "密钥|令牌|APIキー|トークン"

# Where one word begins with another, the longer comes first.
TELLING_WORD = (
    rf"(?:{_FOREIGN_PASSWORDS}|{_FOREIGN_KEYS}|(?i:(?:{_KEYS})[ _-]?key|pass(?:word|wd|phrase|code)"
    r"|(?:\b|_|store|key|require|ssh)pass|pwd|(?:\b|_)pw|secret|token|credentials?|authorization"
    r"|_key|[_-]pat|[_-]auth|cookie|\bpsk|sessid|jsessionid|\.sid|(?:api|account)\.key"
    r"|\b(?:my|this|the|new) key)"
    r"""|[a-z](?:Pass|Key)|\bsessionid|"auth)"""
)
# This matches a name from its telling word on. `named` then weighs the whole of it.
NAME = TELLING_WORD + r"(?:[_.-]{1,2}[A-Za-z0-9]+|[A-Z0-9][A-Za-z0-9]*)*"

_LONGEST = 80
_BEGINNING = re.compile(rb"[\w.-]*")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FOREIGN = re.compile(f"({_FOREIGN_PASSWORDS})|{_FOREIGN_KEYS}")
# The words of a name are joined by spaces for this. The last telling one counts.
_TELLING = re.compile(
    r"(?P<password>pass(?:word|wd|phrase|code)|(?:\b|db|store|key|require|ssh)pass|pwd|\bpw|\bpsk)\b"
    r"|(?P<secret>secret(?: ?(?:access )?key)?)\b"
    rf"|(?P<token>token|credentials?|authorization|(?:{_KEYS}) ?key)\b"
    r"|(?P<vague>\bkey|\bpat|\bauth|cookie|sessid|sessionid|\bsid|(?:key|token|secret|password)s)\b"
)
# After the telling word, these say which secret it is...
_WHICH = re.compile(
    r"(?: (?:\d+|[a-z]|prod|production|prd|live|dev|development|stag(?:e|ing)|stg|test|qa|uat|ci"
    r"|local|remote|sandbox|preview|old|new|current|previous|primary|secondary|backup|main|admin"
    r"|root|db|ro|rw|readonly|replica|eu|us|value|plain|plaintext|raw|hex|base|data|string|str"
    r"|legacy|default|fallback|confirm|confirmation))*"
)
# ...and these that the value is something about a secret.
_ABOUT = re.compile(
    r"\b(?:file|filename|path|dir|url|uri|endpoint|host|name|id|ids|uuid|arn|ref|type|kind|format"
    r"|length|len|size|count|limit|min|max|ttl|timeout|expir\w+|at|date|time|version|hash|digest"
    r"|sha|fingerprint|algorithm|alg|method|mode|header|field|column|param|env|var|prefix|suffix"
    r"|pattern|regex|re|policy|prompt|label|title|text|message|msg|error|hint|placeholder|provider"
    r"|source|store|helper|command|cmd|stdin|enabled|required|address|usage|budget|scopes?|model"
    r"|encoder|encoding|encryption|domain|class|selector|input|chars|subject|template|strength"
    r"|hashers?|backend|storage|manager|strategy|scheme|rules?|validat\w+|rotation|location|region"
    r"|project|namespace|issuer|audience|status|state|route|page|view|table|icon|user|username)\b"
)
_PROPERTY = re.compile(
    r"(?:[a-z-]+\.)+password\.[a-z]{3,}|(?:[a-z-]+\.){2,}(?:password|secret)\.\w+"
)
# Before it, these name a token or a key that opens nothing.
_OPEN_TOKEN = re.compile(r"\b(?:public|publishable|page|next|continuation|cancellation|design) $")
_OPEN_KEY = re.compile(
    r"\b(?:public|pub|publishable|cache|primary|foreign|partition|sort|row|object|routing|lookup"
    r"|idempotency|dedupe?|index|unique|group|query|host|s 3|file|thread) $"
)


class Name(NamedTuple):
    kind: Literal["password", "secret", "token", "vague"]
    text: bytes
    start: int
    # Nothing in the name leaves open whether its value is the secret itself.
    plain: bool


def named(data: bytes, start: int, end: int) -> Name | None:
    """The name that `NAME` matched there, unless it is the name of something else."""
    if end - start > _LONGEST:
        return None
    before = _BEGINNING.match(data[max(0, start - _LONGEST) : start][::-1])
    start -= before.end() if before and data[start] != ord('"') else 0
    text = data[start:end]
    weight = _weight(text)
    return Name(weight[0], text, start, weight[1]) if weight else None


def heading(title: bytes) -> Name | None:
    """The name that a column's whole title is."""
    weight = _weight(title) if len(title) <= _LONGEST and title.count(b" ") < 4 else None
    return Name(weight[0], title, 0, weight[1]) if weight else None


def is_translation(value: bytes) -> bool:
    """Whether this is the word for a password or a key in another language."""
    return bool(_FOREIGN.fullmatch(value.decode(errors="replace")))


@lru_cache(4096)
def _weight(name: bytes) -> tuple[Literal["password", "secret", "token", "vague"], bool] | None:
    text = name.decode(errors="replace")
    if foreign := _FOREIGN.search(text):
        return "password" if foreign[1] else "token", False
    words = " ".join(_WORD.findall(text)).lower()
    found = list(_TELLING.finditer(words))
    if not found or text in ("PWD", "OLDPWD") or words.startswith(("is ", "has ")):
        return None
    # In `PASSWORD_KEY` the password is what the key is for. In `TOKEN_AUTH` it is still a token.
    last = found[-1]
    before, after = words[: last.start()], words[last.end() :]
    plain = bool(_WHICH.fullmatch(after))
    if not plain and _ABOUT.search(after):
        return None
    # After a dot comes a field or a file's type, but for the long names of properties.
    if not plain and "." in text[-len(after) :] and not _PROPERTY.fullmatch(text):
        return None
    if last["password"]:
        # Tests pass too, and compilers make passes.
        doubtful = last[0] in ("pass", "pw") and (after or (text.isalpha() and not text.isupper()))
        return "password", plain and not doubtful
    if last["secret"]:
        # Kubernetes keeps secrets as objects, and these settings name one.
        return None if before.endswith(("existing ", "pull ")) else ("secret", plain)
    if (_OPEN_KEY if last["vague"] else _OPEN_TOKEN).search(before):
        return None
    return "token" if last["token"] else "vague", plain
