"""Reduces a sentence to the words that say what it is about."""

import re
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

from minerd.analysts.signals.human.wording import plain

_GRAMMAR = """
a about above actually after again all alright already also always am an and another any anything
are as at back be because been before being below both btw but by can cant could did didnt do does
doesnt doing done dont each else even ever every everything first for from had has have havent
here hm hmm how i id if ill im in instead into is isnt it its ive just let lets like maybe me more
most much must my need needs never next no nope not nothing now of off oh ok okay on once one only
or other our out over please pls really remember same should shouldnt so some something still such
sure than thanks that thats the their them then there these they thing things this those though to
too up us very wait want wanted was wasnt we well were what whats when where which while who why
will with without wont would yeah yes yet you youre your make damn dude fuck fucking shit stuff
wtf das dem den der die du ein eine es hast ich ist mit nein nicht noch und zu con de el en eso la
las lo los para por que se te un una ce cest des est et je le les ne non pas tu une com da isso
não os um você в и как на не нет ты что это я
"""
# These words fit nearly any complaint about code, so they join nothing.
_VAGUE = """
add ask bad break broke broken change code correct error fail file fix forgot get give go good
happen incorrect issue keep know line look mean missed new old problem put remove right run said
say see seem show stop take tell think time told try use way work wrong falsch funktioniert immer
funciona mal sigue errado marche fonctionne toujours работает неправильно
"""
_STEMMER = snowballstemmer.stemmer("english")
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}](?:[\w./-]*[^\W_])?|[,;:.!?]")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]")
_PLACEHOLDER = re.compile(r"\[redacted:[^\]]*\]|\w+://\S+")
_NAME = re.compile(r"[^\W\d_].*(?:\w\.[a-z]{1,4}$|_\w)|.*[a-z][A-Z]")
_GRAMMAR_WORDS = frozenset(_GRAMMAR.split())


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    """The stem is empty for a word that carries no subject."""
    word = plain(word)
    if word in _GRAMMAR_WORDS or len(word) < 2 or not word[0].isalpha():
        return ""
    return str(_STEMMER.stemWord(word)) if word.isascii() and word.isalpha() else word


_VAGUE_STEMS = frozenset(map(_stem, _VAGUE.split()))


def _words(sentence: str) -> list[str]:
    text = _PLACEHOLDER.sub(",", sentence).replace("'", "").replace("’", "")
    # One file is typed with and without its folders.
    return [word.rpartition("/")[2] for word in _WORD.findall(text)]


def stems(sentence: str) -> frozenset[str]:
    found: set[str] = set()
    for word in _words(sentence):
        if _UNSPACED_RUN.match(word):
            found.update(map("".join, pairwise(word)))
        elif stem := _stem(word):
            found.add(stem)
    return frozenset(found)


def subjects(sentence: str) -> dict[str, str]:
    """The names and two-word phrases in `sentence`, as typed, by a key that ignores their form."""
    words = _words(sentence)
    found = {word.lower(): word for word in words if _NAME.match(word)}
    telling = [(word, "" if (stem := _stem(word)) in _VAGUE_STEMS else stem) for word in words]
    for (first, first_stem), (second, second_stem) in pairwise(telling):
        if first_stem and second_stem:
            # The key has no space, so that "order form" meets "orderForm".
            found.setdefault(first_stem + second_stem, f"{first} {second}")
    return found
