"""Splits a sentence into clauses, and tells those that ask for something from the rest."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from minerd.analysts.signals.human.terms import LINK, REMEMBERED
from minerd.analysts.signals.human.vocabulary import VERBS
from minerd.analysts.signals.human.wording import OPENERS, plain

_CONNECTIVES = "and|then|but|so|also|plus|or"
_POLITE = (
    r"(?:can|could|would|will) (?:you|u|we)|should(?:n['’]?t)? we|let['’]?s|let us"
    r"|(?:i think )?(?:we|you) (?:should|need to|must|have to|can|could)(?! (?:not|have|be)\b)"
    r"|i(?: would|['’]?d) like (?:you )?to|i (?:want|need) (?:you|us) to|go ahead and"
    r"|(?:remember|make sure|be sure|feel free|(?:do not|don['’]?t|never) forget) to"
    r"|(?:make sure|i(?: would|['’]d)? prefer)(?: that)? you"
)
_SOFTENER = "please|pls|also|just|now|first|then|maybe|again|quickly|actually|still|kindly"
# What stands before the verb, and adds nothing to what is asked.
_LEAD_IN = re.compile(
    rf"(?:[-*•] |\d\d?[.)] )?(?:(?:{OPENERS}|{_CONNECTIVES}|again|maybe|finally|scratch that)"
    r"\b[,.!:]* *)*"
    rf"(?P<polite>(?:(?:{_POLITE}) (?:(?:{_SOFTENER}),? )*)*)",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r"(?:[,;.?!]|(?<! on)(?<! for)(?<! to)(?<! of):)+ +| [-–—]+ "
    r"|[。、，；！？]+ *|(?<=して)(?=[^\u3041-\u309f\W])(?![下欲頂])"
    rf"| (?=(?:{_CONNECTIVES}|if|because|since) )|(?<![\w'’] so) (?=(?:can|could) (?:you|we) )",
    re.IGNORECASE,
)
# No clause ends inside code, quotation marks or brackets.
_ENCLOSED = re.compile(r'`[^`]*`|"[^"]*"|「[^「」]*」|\[[^\[\]]*\]|\([^()]*\)')
_JOINED = re.compile(
    r"(?:and|or|plus) (?!(?:then|also|i|we|you|it|if|the\w* \w+ (?:is|are))\b)|not (?!sure|yet)"
    r"|ever$",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"(?:(?:we|you should) use |its |it is )?\S+(?: \S+)?(?: here)?"
    r"[,.!]* not (?:the )?\S+(?: here)?$"
)
_NO_CHOICE = re.compile(
    r".*\b(?:is|its|are|was|am|im|do|does|did|still|just|or|why|but|if|can|will) not "
)
# After "never" or "always", these describe and order nothing: "never gets past the login".
_NO_VERB = (
    r"(?:\w+(?:[^s\W]s|[^e\W]ed|\w\wing|(?<!rep)(?<!app)(?<!re)ly)|mind|an?|the|in|on|at|too|so"
    r"|again|even|been|seen|saw|had|got|did|done|was|were|made|said|told|thought|knew|ran|went|came"
    r"|took|found|heard|meant|sent|true|false)\b"
)
# After "don't", these reassure, or tell of the speaker.
_NO_DEED = r"(?:worry|bother|mind|care|forget|understand|know|think|see|get|like|have|remember)\b"
ALWAYS_OR_NEVER = re.compile(rf"(?:always|never|(?:dont|do not) ever),? (?!{_NO_VERB})")
_FORBIDS = re.compile(
    rf"(?:dont|do not) (?!{_NO_DEED})|never (?!forget|{_NO_VERB})"
    r"|(?:avoid|stop \w+ing|no more|no need (?:to|for)"
    r"|(?:we|you) (?:shouldnt|should not|must not|mustnt|dont need to))\b|no .*, ever$"
    r"|.*(?:\b(?:niemals|nie|nicht|keine?|nunca|jamais|никогда|не|não)\b"
    r"|不要|别|禁止|ないで(?!す)|ないよう|ないこと|やめて|いらな|[うるすく]な$|지 ?마)"
)
_ADVERB = re.compile(r"(?:always|only|not|\w+ly) ")
# With one of these, a clause that opens like an order is a statement: "build is failing".
_STATES = re.compile(
    r"(?:\S+ ){1,3}?(?:is|are|was|were|has|had|isnt|doesnt|didnt|fails|failed|failing|passed|passes"
    r"|works|worked|looks|seems|shows|says|did|does|will|would|should|still)\b"
)
_SUBORDINATE = re.compile(r" (?:that|if|whether|why|what|how|which|when|where|sure|this|it) ")
_TELLS = re.compile(
    r"(?:i|im|ive|ill|id|we|were|you|youre|it|its|this|that|thats|these|those|there|theres|they|the"
    r"|an?|my|our|your|if|when|because|since|like|for|in|on|with|as|which|where|what|whats|why|how"
    r"|who|is|are|was|does|did|do|can|should|would|has|have|not|no|same|one|still|all)\b"
)
_NO_ORDER = re.compile(r"do (?:we|you|i|they)\b|let me\b|see[,:]|note[,:]|\w+ed\b(?<!eed)")
_COMMAND = re.compile(r"`[\w./-]+ [^`]+`\W*$")
_JAPANESE = re.compile("[\u3041-\u309f]")
_JAPANESE_ASKS = re.compile(
    r"ください|下さい|ちょうだい|お願い|おねがい|ほしい|欲しい|ましょう|もらえ|くれ[るなま]|いただ[けき]|[てで]から"
    r"|(?:[てで][ねよ]?|[てで]おいて|[おこそとのもろよ]う[かね]?|たい(?:です)?|こと|ように|べき|[しせ]ろ"
    r"|よろしく|頼む|[^\u3041-\u309f][しをも])\W*$"
)
_OTHER_LANGUAGE = re.compile(
    r"[^\W\d_a-z]|\b(?:bitte|und|der|das|nicht|por favor|los|las|que|les|une|uma|che|het)\b"
)
_TERSE_WORDS, _TERSE_CHARACTERS = 6, 16


class Clause(NamedTuple):
    text: str  # It is a part of the sentence, without the words that lead up to its verb.
    asks: bool
    forbids: bool


@lru_cache(maxsize=REMEMBERED)
def clauses_of(sentence: str, *, is_whole_prompt: bool = False) -> Sequence[Clause]:
    """In "lint the code and the docs" the last words are no clause, as they have no verb."""
    found: list[Clause] = []
    last_start = 0
    for start, end in _stretches(sentence):
        lead_in = _LEAD_IN.match(sentence, start, end)
        assert lead_in is not None
        text = sentence[lead_in.end() : end]
        words = plain(text)
        forbids = _FORBIDS.match(words) is not None
        asks = bool(lead_in["polite"]) or _asks(words, text, forbids) or _chooses(text)
        if found and not asks and _JOINED.match(sentence, start):
            joined = sentence[last_start:end]
            bans = found[-1].forbids or _FORBIDS.match(plain(joined)) is not None
            found[-1] = Clause(joined, found[-1].asks or bans or _chooses(joined), bans)
        elif text:
            # "Don't push or merge" forbids both.
            carried = bool(found) and found[-1].forbids and sentence.startswith("or ", start)
            found.append(Clause(text, asks, asks and (forbids or carried)))
            last_start = lead_in.end()
    if is_whole_prompt and len(found) == 1 and _is_terse_order(plain(found[0].text)):
        return [found[0]._replace(asks=True)]
    return found


def _stretches(sentence: str) -> Iterator[tuple[int, int]]:
    masked = _ENCLOSED.sub(lambda enclosed: "x" * len(enclosed[0]), sentence)
    start = 0
    for gap in _BREAK.finditer(masked):
        yield start, gap.start()
        start = gap.end()
    yield start, len(masked.rstrip(" .?!,;:"))


def _asks(words: str, text: str, forbids: bool) -> bool:
    if _JAPANESE.search(words):
        return forbids or _JAPANESE_ASKS.search(words) is not None
    # Without their grammar, a request in other languages cannot be told from a statement.
    if (
        forbids
        or ALWAYS_OR_NEVER.match(words)
        or _COMMAND.match(text)
        or _OTHER_LANGUAGE.search(words)
    ):
        return True
    if words.partition(" ")[0] not in VERBS and (adverb := _ADVERB.match(words)):
        words = words[adverb.end() :]
    if words.partition(" ")[0] not in VERBS or _NO_ORDER.match(words):
        return False
    return not _STATES.match(_SUBORDINATE.split(words + " ")[0])


def _chooses(text: str) -> bool:
    """One thing is set against another, as in "tabs, not spaces"."""
    words = plain(text)
    if not _CHOICE.match(words) or _NO_CHOICE.match(words):
        return False
    return words.startswith(("we use", "its ", "it is ")) or bool(re.search("[,.!] not ", words))


def _is_terse_order(words: str) -> bool:
    """A few words that stand alone are an order, even if their verb is rare or mistyped."""
    if LINK in words or words.count(" ") >= _TERSE_WORDS:
        return False
    if _JAPANESE.search(words):
        return len(words) <= _TERSE_CHARACTERS and not _JAPANESE.match(words[-1])
    return not (_TELLS.match(words) or _STATES.match(words))
