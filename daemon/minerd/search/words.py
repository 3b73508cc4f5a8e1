"""Gives text the form in which SQLite splits it into words. Queries get the same.

SQLite's `ascii` tokenizer splits at ASCII punctuation and folds ASCII's case, and `porter` drops
English endings. All that lies outside ASCII is settled here.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache

TOKENIZER = "porter ascii"

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han have no spaces, and Hangul joins its particles to
# the word. Each of their characters is indexed as a word, and a query's word becomes a phrase.
UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# Accents, the vowel signs of Hebrew and Arabic, and what is invisible within a word.
_DROPPED = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\ufe00-\ufe0f]")
# Unicode does not take these for a letter with an accent, but people who type them do.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_WORD = re.compile(r"[0-9A-Za-z\x80-\U0010ffff]+")
# A word that changes its case, or that ends in a number. Hashes and base64 have more digits.
_COMPOUND = re.compile(r"[A-Za-z]+[0-9]{0,5}[A-Za-z]*[0-9]{0,5}")
PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LONGEST_COMPOUND = 80
_ONLY_WORDS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))


def folded(text: str) -> str:
    """The case of ASCII letters is kept, since it tells an identifier's parts."""
    return text if text.isascii() else _NOT_ASCII.sub(lambda run: _folded_run(run[0]), text)


def _folded_run(run: str) -> str:
    plain = _DROPPED.sub("", unicodedata.normalize("NFKD", run).casefold())
    return "".join(map(_spaced, unicodedata.normalize("NFC", plain.translate(_PLAIN_LETTERS))))


@lru_cache(8192)
def _spaced(character: str) -> str:
    if unicodedata.category(character)[0] not in "LNM":
        return " "
    return f" {character} " if _IS_UNSPACED(character) else character


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def parts_of(word: str) -> list[str]:
    """`parseHTTPHeader` has three, and `TS2345` two. A plain word has none."""
    if len(word) > _LONGEST_COMPOUND or not _COMPOUND.fullmatch(word):
        return []
    parts = PART.findall(word)
    return parts if len(parts) > 1 else []


def indexed(text: str) -> tuple[str, str]:
    """The two columns of the index: the text, and the parts of its identifiers."""
    plain = folded(text)
    words = dict.fromkeys(plain.encode().translate(_ONLY_WORDS).split())
    return plain, " ".join(filter(None, map(_spelled_out, words)))


@lru_cache(50_000)
def _spelled_out(word: bytes) -> str:
    return " ".join(parts_of(word.decode()))


def stems(words: Iterable[str]) -> dict[str, str]:
    """Each folded word as the index has it. SQLite is asked, so that the two cannot differ."""
    unique = list(set(words))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE t USING fts5(word, content='', tokenize='{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
        db.execute("INSERT INTO t VALUES (?)", (" ".join(unique),))
        found = db.execute("SELECT offset, CAST(term AS BLOB) FROM v")
        return {unique[position]: stem.decode(errors="replace") for position, stem in found}
