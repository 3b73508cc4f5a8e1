"""Replace secrets with placeholders that tell them apart without giving them away."""

import hashlib
import re

from minerd.cut.secrets.finders import GENERIC, PRIVATE_KEY, Finder, Secret, find_secrets

PLACEHOLDER = r"\[redacted:[a-z-]{1,20}:[0-9a-f]{8}\]"

# A digest lets anyone test guesses. One of something that a person could have made up keeps only
# ten bits, so a thousandth of all wrong guesses fit it too.
_MEMORABLE_LENGTH = 32
_MEMORABLE_DIGESTS = 1024

# Replacing one secret can uncover another that its match had run over. The bound keeps time linear.
_MOST_PASSES = 8


def redact(text: str, known: Finder | None = None) -> str:
    """Replaces each secret by `[redacted:KIND:DIGEST]`. A second pass changes nothing.

    `known` finds the values that other text has shown to be secrets.
    """
    data = text.encode("utf-8", "surrogatepass")
    for _ in range(_MOST_PASSES):
        secrets = find_secrets(data)
        if known:
            secrets += known(data)
        if not secrets:
            break
        data = _replaced(data, secrets)
        text = data.decode("utf-8", "surrogatepass")
    return text


def placeholders(text: str) -> list[str]:
    """The placeholders in `text`, in order, repeats included."""
    return re.findall(PLACEHOLDER, text)


def key_lines(key: bytes) -> list[bytes]:
    """The lines of a private key that are long enough to be known on their own."""
    return re.findall(rb"[A-Za-z0-9/][A-Za-z0-9+/]{39,127}", re.sub(rb"\\[nr]", b" ", key))


def _replaced(data: bytes, secrets: list[Secret]) -> bytes:
    pieces = []
    position = 0
    for start, end, kind in _merged(secrets):
        pieces += [data[position:start], _placeholder(kind, data[start:end])]
        position = end
    return b"".join([*pieces, data[position:]])


def _merged(secrets: list[Secret]) -> list[Secret]:
    """Join overlaps. The first and longest names the whole, or among equals the earliest rule."""
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end)):
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
        elif secret.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=secret.end)
    return merged


def _placeholder(kind: str, secret: bytes) -> bytes:
    if kind == PRIVATE_KEY:
        # One key is the same key whether it is escaped, indented or in a diff.
        lines = re.findall(rb"[A-Za-z0-9/]{16,}", re.sub(rb"\\[nr]", b" ", secret))
        secret = b"".join(lines)
    digest = int.from_bytes(hashlib.sha256(secret).digest()[:4])
    if kind == GENERIC and len(secret) < _MEMORABLE_LENGTH:
        digest %= _MEMORABLE_DIGESTS
    return f"[redacted:{kind}:{digest:08x}]".encode()
