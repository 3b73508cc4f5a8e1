"""Reduces a sentence to the terms that say what it is about."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

from minerd.analysts.signals.human import vocabulary
from minerd.analysts.signals.human.wording import plain

Terms = frozenset[str]

# This is what a request needs to say anything: a verb as vague as "add", and what to add.
ENOUGH = 1.5
_VAGUE_WEIGHT = 0.5
LINK = "://"
# People repeat themselves, so what was worked out for so many sentences is kept.
REMEMBERED = 4096

_HAN, _KATAKANA, _HIRAGANA = "\u4e00-\u9fff々", "\u30a1-\u30fa\u30fc", "\u3041-\u309f"
_THAI_AND_NEIGHBOURS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _HAN + _KATAKANA + _HIRAGANA + _THAI_AND_NEIGHBOURS
_LETTER = rf"[^\W_{_UNSPACED}]"
_SPACED_WORD = re.compile(rf"{_LETTER}+(?:[_.-]+{_LETTER}+)*")
# Japanese writes its grammar in hiragana, so each run of another script is about one word.
_WORD = re.compile(rf"([{_HAN}]+|[{_THAI_AND_NEIGHBOURS}]+)|[{_KATAKANA}]+|{_SPACED_WORD.pattern}")
_KANA = re.compile(f"[{_HIRAGANA}{_KATAKANA}]")
_CHINESE_GRAMMAR = re.compile("|".join(vocabulary.CHINESE_GRAMMAR))
# Compounds of these are written as one word. A shorter one could be part of any other.
_LOAN_WORDS = re.findall(f"[{_KATAKANA}]{{3,}}", " ".join(vocabulary.SYNONYMS))
_LOAN_WORD = re.compile(f"({'|'.join(sorted(_LOAN_WORDS, key=len, reverse=True))})")
_JAPANESE_POLITENESS = "下", "願", "欲", "頂"
_KOREAN_ENDING = re.compile(f"(?<=[가-힣a-z]{{2}})(?:{'|'.join(vocabulary.KOREAN_ENDINGS)})$")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\((\w+://[^()\s]*)\)")
_ADDRESS = re.compile(r"\b\w{1,12}://([!-~]+)", re.ASCII)
# A slash command is a skill already, so to ask for one is no lesson.
_MARK = re.compile(r"\[(?:redacted:|image)[^\[\]]*\]|(?<!\S)/[a-z][\w:-]*(?![\w/:-]|\.\w)")
_FOLDERS = re.compile(r"(?<![!-~])(?=[@~./]|[!-~]*\.\w|(?:[!-.0-~]*/){2})[!-~]*/(?=\w)")
_RATHER_THAN = re.compile(
    r"(?:(?<=[,.!])|(?<=\w)(?<!\bdo)(?<!\bis)(?<!\bare)(?<!\bdid)(?<!\bdoes)(?<!\bstill)) not "
    r"(?=(?:the )?\S+(?: here)?\.?$)| instead of | rather than "
)
_REFUSED_FIRST = re.compile(r"^(?:必ず|常に)?(.{1,20}?)(?:じゃなく|ではなく|でなく)て?(.+)")
REFUSED = "¬"
_HASH = re.compile(r"(?=.*\d)[0-9a-f-]{7,}")
_SHORT_PLURAL = re.compile(r"[^aeiouy]{2,3}(?<!s)s")
_DIGITS = re.compile(r"\d+")
_STEMMER = snowballstemmer.stemmer("english")


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    """The stem is empty for a word that carries no subject."""
    word = _KOREAN_ENDING.sub("", word)
    if word in vocabulary.GRAMMAR or not word[:1].isalpha() or _HASH.fullmatch(word):
        return ""
    if len(word) == 1:
        return word if _is_han(word) else ""
    if word.isascii() and word.isalpha():
        # The stemmer leaves the plural of an abbreviation, such as "PRs".
        return word[:-1] if _SHORT_PLURAL.fullmatch(word) else str(_STEMMER.stemWord(word))
    return _DIGITS.sub("0", word)


def _is_han(word: str) -> bool:
    return "\u4e00" <= word[0] <= "\u9fff"


_VAGUE = frozenset(map(_stem, vocabulary.VAGUE))
_SAME_AS = {
    _stem(word): _stem(line.split()[0]) for line in vocabulary.SYNONYMS for word in line.split()
}


def weight(terms: Iterable[str]) -> float:
    """How much the terms tell, where an ordinary word tells 1."""
    return sum(map(_weight, terms))


@lru_cache(maxsize=1 << 16)
def _weight(term: str) -> float:
    if term.startswith(LINK):
        return ENOUGH  # To send a link is to ask that it be read.
    return _VAGUE_WEIGHT if term in _VAGUE or len(term) == 1 else 1


def telling(terms: Terms) -> Terms:
    return frozenset(term for term in terms if _weight(term) >= 1)


def links_in(terms: Terms) -> Terms:
    return frozenset(term for term in terms if term.startswith(LINK))


def sides(terms: Terms) -> tuple[Terms, Terms]:
    """What is wanted and what is refused, as in "tabs, not spaces"."""
    refused = frozenset(term for term in terms if term.startswith(REFUSED))
    return terms - refused, frozenset(term.removeprefix(REFUSED) for term in refused)


@lru_cache(maxsize=REMEMBERED)
def terms_of(text: str) -> Terms:
    """Numbers are left out, and an address is reduced to the kind of page that it leads to."""
    text = _MARK.sub(" ", plain(unicodedata.normalize("NFKC", text)))
    links: list[str] = []
    if LINK in text:
        text = _MARKDOWN_LINK.sub(r" \1 ", text)
        links = [_kind_of_page(address) for address in _ADDRESS.findall(text)]
        text = _ADDRESS.sub(" ", text)
    if "/" in text:
        text = _FOLDERS.sub(" ", text)  # One file is typed with and without them.
    text = _REFUSED_FIRST.sub(r"\2 instead of \1", text) if "なく" in text else text
    wanted, *refused = _RATHER_THAN.split(text.replace("pull request", "pr"), 1)
    # Without the mark, "tabs, not spaces" would be the same as its opposite.
    marked = (REFUSED + term for words in refused for term in _terms(words))
    return frozenset([*links, *_terms(wanted), *marked])


def _terms(text: str) -> Iterator[str]:
    return (_SAME_AS.get(stem, stem) for stem in map(_stem, _words(text)) if stem)


def verb_of(order: str) -> str | None:
    """It stands first, but last in Japanese. One as plain as "do" has no term."""
    words = list(_words(plain(order)))
    if _KANA.search(order):
        words = [word for word in reversed(words) if word not in _JAPANESE_POLITENESS]
    stem = _stem(words[0]) if words else ""
    return _SAME_AS.get(stem, stem) or None


def _kind_of_page(address: str) -> str:
    """That is the host, and what the path names just before its first number."""
    host, *path = re.split("[?#)>]", address)[0].rstrip("/.,").split("/")
    named = next((before for before, step in pairwise(["", *path]) if _DIGITS.search(step)), None)
    return f"{LINK}{host}/{'/'.join(path) if named is None else named}"


def _words(text: str) -> Iterable[str]:
    return _SPACED_WORD.findall(text) if text.isascii() else _words_in_any_script(text)


def _words_in_any_script(text: str) -> Iterator[str]:
    if not _KANA.search(text):
        text = _CHINESE_GRAMMAR.sub(" ", text)
    for found in _WORD.finditer(text):
        run = found[1]
        if _KANA.match(found[0]):
            yield from filter(None, _LOAN_WORD.split(found[0]))
        elif run is None or len(run) <= 3:
            yield found[0]
        elif len(run) == 4:  # Most words in these scripts have two characters.
            yield from (run[:2], run[2:])
        else:
            yield from map("".join, pairwise(run))
