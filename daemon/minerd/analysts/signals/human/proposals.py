"""Words a habit as a finding. Its rule or its skill is what the human said, or there is none."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

from minerd.analysts.signals.human.chores import steps_of
from minerd.analysts.signals.human.clauses import CONDITION
from minerd.analysts.signals.human.habit import Habit
from minerd.analysts.signals.human.phrases import Phrase
from minerd.analysts.signals.human.sentences import quoted
from minerd.analysts.signals.human.terms import LINK, Terms, links_in, telling, terms_of
from minerd.analysts.signals.human.vocabulary import VERBS
from minerd.findings.finding import Claim, Skill
from minerd.findings.kinds import CHORE, REPEATED_INSTRUCTION, STANDING_ORDER

KEY_PREFIX = "said:"

# An order that mostly has its prompt to itself is a task, asked for when it is due. One that
# comes beside other requests, in enough sessions, says how to work.
_BESIDE_OTHERS, _SESSIONS_BESIDE_OTHERS = 0.7, 3
# A wording that is further from the core has words that were meant for one task only.
_LEAST_CLOSENESS = 0.6
_WORDS_OF_A_FRAGMENT = 3
_WORDS_IN_A_NAME, _LONGEST_NAME = 3, 60
_ADDRESS = re.compile(r"\[[^\[\]]*\]\(\w+://[^()\s]*\)|\b\w{1,12}://[!-~]*[\w/]", re.ASCII)
_NUMBER = re.compile(r"(?<![\w./:-])(?:v?\d+(?:\.\d+)+|#?\d{2,})(?![\w/:-]|\.\w)", re.ASCII)
_LOOSE_END = re.compile(
    r"(?:[ .,;:!?。、！？]|\b(?:then|so|and|only|to do|please|pls|again|too|i said))*$", re.I
)
# With these, a wording leans on its conversation and cannot stand alone.
_POINTS_BACK = re.compile(
    r"\b(?:this|that|these|those|it|them|here|there|now)\b|://|\d\d|[こそあ][のれこ]", re.I
)
_SAYS_HOW = re.compile(
    r"(?:use|prefer|follow|refer|stick|keep|only|ensure|make sure) |.*(?:使っ|使用|ように)", re.I
)
# It is about a whole class of things, as in "write short messages".
_IN_GENERAL = re.compile(r"(?!.*(?:\b(?:the|an?)\b|[\"“])).*(?:[a-rt-z]s|first)\b", re.I)
_LEFT_UNDONE = re.compile(
    r"\b(?:forg[oe]t(?:ten|ting)? to|you did ?n['’o]?t(?: even)?) "
    r"(?!fix|need|have|answer)((\w+) .+)",
    re.IGNORECASE,
)
_CONDITION_AFTER = re.compile(rf",? ({CONDITION.pattern})[^,;.?!]*", re.IGNORECASE)


def claims_of(habits: Sequence[Habit]) -> Iterator[Claim]:
    """Where two habits are steps of one chore, only the first proposes its skill."""
    in_a_skill: set[Terms] = set()
    keys: Counter[str] = Counter()
    for habit in habits:
        steps = [] if habit.is_dictated else steps_of(habit)
        if sum(step.terms in in_a_skill for step in steps) > 1:
            steps = []
        in_a_skill.update(step.terms for step in steps)
        claim = _chore(habit, steps) if steps else _instruction(habit)
        # Findings are merged by key, and two habits can have one core.
        keys[key := _key(habit)] += 1
        claim.key = key if keys[key] == 1 else f"{key} {keys[key]}"
        yield claim


def _key(habit: Habit) -> str:
    return f"{KEY_PREFIX}{'not ' * habit.objects}{' '.join(sorted(habit.core))}"


def _chore(habit: Habit, steps: Sequence[Phrase]) -> Claim:
    words = _general(_typical(habit).text)
    wordings = [_general(_with_condition(step, habit)) for step in steps]
    skill = Skill(_name(words, habit), list(map(_as_sentence, wordings)))
    title = f"You keep asking to {quoted(', '.join(wordings))}"
    return Claim(title, CHORE, proposal=f"Use when asked to {quoted(words)}.", skill=skill)


def _instruction(habit: Habit) -> Claim:
    if habit.is_dictated:
        rule = max((p for _, p in habit.sayings if p.dictated), key=habit.closeness).text
        if len(rule.split()) <= _WORDS_OF_A_FRAGMENT:
            rule = _rule(habit) or rule
        verb = "keep saying" if len(habit.places) > 1 else "gave a rule:"
        title = f"You {verb} {quoted(_trimmed(rule))}"
        return Claim(title, STANDING_ORDER, proposal=_as_sentence(rule))
    typical = _typical(habit)
    words = quoted(_general(typical.text))
    if links := links_in(habit.core):
        pages = min(links).removeprefix(LINK).replace("/", "/…/", 1).removesuffix("/…/")
        return Claim(f"You keep sending links to {pages}: {words}", REPEATED_INSTRUCTION)
    title = f"You keep {'asking' if typical.act == 'question' else 'saying'} {words}"
    return Claim(title, REPEATED_INSTRUCTION, proposal=_rule(habit))


def _typical(habit: Habit) -> Phrase:
    """Of wordings that are equally close, the one whose words are commonest has no typo."""
    phrases = [phrase for _, phrase in habit.sayings]
    times = Counter(word for phrase in phrases for word in set(phrase.text.lower().split()))
    same = Counter(_general(phrase.text).lower() for phrase in phrases)

    def merit(phrase: Phrase) -> tuple[bool, float, int]:
        words = _general(phrase.text).lower()
        rarest = min(times[word] for word in phrase.text.lower().split())
        return words != "<link>", habit.closeness(phrase) * phrase.force * same[words], rarest

    return max(phrases, key=merit)


def _rule(habit: Habit) -> str | None:
    phrases = [phrase for _, phrase in habit.sayings]
    is_corrected = 2 * sum(phrase.corrects for phrase in phrases) > len(phrases)
    is_aside = habit.share_of_prompt < _BESIDE_OTHERS and habit.sessions >= _SESSIONS_BESIDE_OTHERS
    verbs = habit.verbs
    close = [
        (prompt.session, order)
        for prompt, phrase in habit.sayings
        if (order := _as_order(phrase)) and order.verb in verbs
    ]
    if len({session for session, _ in close}) < 2 and not any(p.corrects for p in phrases):
        return None
    times = Counter(phrase.text.lower() for _, phrase in close)
    fit = []
    for _, phrase in close:
        words = _trimmed(_with_condition(phrase, habit))
        what, *when = CONDITION.split(words, 1)
        closeness = habit.closeness(phrase._replace(terms=terms_of(what) or phrase.terms))
        stands_alone = (
            when
            or phrase.objects
            or _SAYS_HOW.match(words)
            or is_corrected
            or (is_aside and _IN_GENERAL.match(words))
        )
        if stands_alone and closeness >= _LEAST_CLOSENESS and not _POINTS_BACK.search(words):
            has_verb = words.partition(" ")[0].lower() in VERBS
            merit = bool(when), has_verb, closeness, times[phrase.text.lower()], -len(words)
            fit.append((merit, words))
    return _as_sentence(max(fit)[-1]) if fit else None


def _as_order(phrase: Phrase) -> Phrase | None:
    """There is one, word for word, in "you forgot to sign the tag", but not in other complaints."""
    undone = _LEFT_UNDONE.search(phrase.text) if phrase.act == "omission" else None
    if undone and undone[2].lower() in VERBS:
        return phrase._replace(text=undone[1], terms=terms_of(undone[1]), act="request")
    return phrase if phrase.is_order else None


def _with_condition(phrase: Phrase, habit: Habit) -> str:
    """An "if" is mostly about the task at hand, unless the human gives a like one elsewhere."""
    condition = _condition(phrase)
    if condition is None:
        return phrase.text
    if condition[1].lower() == "if":
        others = (_condition(p) for _, p in habit.sayings if p.sentence != phrase.sentence)
        terms = telling(terms_of(condition[0]))
        if not any(other and terms & terms_of(other[0]) for other in others):
            return phrase.text
    return phrase.text + condition[0]


def _condition(phrase: Phrase) -> re.Match[str] | None:
    end = phrase.sentence.find(phrase.text) + len(phrase.text)
    return _CONDITION_AFTER.match(phrase.sentence, end)


def _general(words: str) -> str:
    """What changes from one time to the next gives way to a placeholder."""
    return _trimmed(_NUMBER.sub("<number>", _ADDRESS.sub("<link>", words)))


def _trimmed(words: str) -> str:
    return _LOOSE_END.sub("", words, 1) or words


def _as_sentence(words: str) -> str:
    words = _trimmed(words)
    if re.match("[^\\W\\d_\u3040-\u9fff]+(?: |$)", words):  # A command or a path keeps its case.
        words = words[0].upper() + words[1:]
    return words + ("。" if "\u3040" <= words[-1] <= "\u9fff" else ".")


def _name(words: str, habit: Habit) -> str:
    """A skill's name is ASCII, so one in another script has only a number."""
    named = re.findall("[a-z0-9]+", re.sub("<.*?>", "", words.lower()))
    name = "-".join([word for word in named if terms_of(word)][:_WORDS_IN_A_NAME])
    return name[:_LONGEST_NAME].rstrip("-") or f"chore-{zlib.crc32(_key(habit).encode()) % 10_000}"
