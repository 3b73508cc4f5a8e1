"""Numbers that stand for ids and texts. Statistics store them, so their values never change."""

from xxhash import xxh3_64_intdigest


def key_of(*parts: object) -> int:
    return xxh3_64_intdigest("\0".join(map(str, parts)).encode("utf-8", "replace"))
