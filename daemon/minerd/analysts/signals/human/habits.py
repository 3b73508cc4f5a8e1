"""Instructions that many people repeat, recognised whatever their wording."""

from dataclasses import dataclass

from minerd.analysts.signals.human import rules
from minerd.analysts.signals.human.patterns import START, Patterns


@dataclass(slots=True, frozen=True)
class Habit:
    key: str
    title: str
    proposal: str | None
    pattern: str
    unless: str | None = None


# Where a verb is a request, and neither a report ("I ran") nor a prohibition ("don't run").
_ASK = (
    rf"(?:{START}|, |\b(?:and|then|also|please|always|(?:can|could|did|have) you|lets|should"
    r"|(?:need|remember|forget|sure) to|make sure(?: you)?) )"
)
_NEVER = r"\b(?:dont|do not|never|no|without) "
_FOR_NOW = r"(?:$|[,.!]| (?:yet|anything|it|until|unless|without|or)\b)"
_FEW_WORDS = r"(?:\S+ ){0,3}"

_ALL = (
    Habit(
        "read-in-full",
        "The human keeps asking for files to be read in full",
        rules.READ_IN_FULL,
        rules.READ_IN_FULL_WORDS,
        unless=rules.NOT_IN_FULL_WORDS,
    ),
    Habit(
        "changelog",
        "The human keeps having to bring up the changelog",
        rules.CHANGELOG,
        rf"(?:{_ASK}(?:update|add)|\bneed|\bforg[eo]t) {_FEW_WORDS}change ?log"
        r"|\bchange ?log(?:\.md)?(?: .*)?\?",
    ),
    Habit(
        "docs",
        "The human keeps asking for the docs to be brought up to date",
        rules.DOCS,
        rf"{_ASK}updated? {_FEW_WORDS}(?:readme|docs|documentation)\b",
    ),
    Habit(
        "run-tests",
        "The human keeps asking for the tests to be run",
        "Run the tests after each change, and report the result.",
        rf"{_ASK}(?:re-?)?run (?:(?:the|all|unit|full) )*(?:tests|test suite)\b",
    ),
    Habit(
        "write-tests",
        "The human keeps asking for tests to be written",
        "Write tests for each new behaviour and each fix.",
        rf"{_ASK}(?:add|write|create) (?:(?:a|some|the|unit|regression) )*tests?\b",
    ),
    Habit(
        "run-checks",
        "The human keeps asking for the linter or the type checker to be run",
        "Run the linter and the type checker before reporting a change done.",
        rf"{_ASK}run (?:the )?(?:lint|linter|type ?check|type checker|formatter)\b",
    ),
    Habit(
        "no-commit",
        "The human keeps saying not to commit",
        rules.NO_COMMIT,
        rf"{_NEVER}(?:push or )?commit{_FOR_NOW}",
    ),
    Habit(
        "no-push",
        "The human keeps saying not to push",
        "Do not push unless asked to.",
        rf"{_NEVER}push{_FOR_NOW}",
    ),
    Habit(
        "commit",
        "The human keeps asking for the work to be committed",
        None,  # Whether an agent may commit unasked is not something to infer.
        rf"{_ASK}commit"
        r"(?:$|[,.!?]| (?:and|it|this|that|what|all|everything|the|first|your|with)\b)",
    ),
    Habit(
        "branch",
        "The human keeps asking for a new branch",
        "Start each piece of work on a new branch.",
        rf"{_ASK}(?:create|make|start|use) a (?:(?:new|feature|separate) )*branch\b",
    ),
    Habit(
        "plan-first",
        "The human keeps asking for a diagnosis or a plan before any change",
        "For a bug or a design question, give the cause and a plan first, and wait before editing.",
        rf"{_NEVER}(?:change|changing|edit|implement|write|writing) "
        r"(?:(?:anything|any code)(?:$|[,.!]| yet| until)|(?:it )?yet)"
        r"|\bbefore (?:you|we) (?:change|edit|implement)\b|\bno (?:code )?changes yet\b"
        rf"|{_ASK}propose a (?:fix|plan|solution)\b|\broot cause analysis\b|\bplan first\b"
        rf"|{_ASK}find the (?:root )?cause\b",
    ),
    Habit(
        "open-in-editor",
        "The human keeps asking for files to be opened in the editor",
        "When a file is ready for review, open it in the editor.",
        rf"{_ASK}open {_FEW_WORDS}(?:\S+ )?(?:in|with|via) (?:the |my )?"
        r"(?:vs ?code|code|editor|cursor|vim|zed)\b",
    ),
    Habit(
        "no-comments",
        "The human keeps asking for no comments in the code",
        rules.NO_COMMENTS,
        rf"{_NEVER}(?:(?:add|adding|write|any|code|inline|unnecessary) )+comments\b"
        r"|\bno comments (?:in|please)\b",
    ),
    Habit(
        "brevity",
        "The human keeps asking for shorter answers",
        "Keep answers short.",
        rf"{_ASK}(?:be (?:more )?(?:concise|brief)|keep (?:it|\w+ answers?) (?:short|brief))\b",
    ),
    *(
        Habit(
            f"use-{tool}",
            f"The human keeps saying to use {tool}",
            rules.use_tool(tool),
            rules.use_tool_words(tool),
        )
        for tool in rules.TOOLS
    ),
)

_ASKED = Patterns((habit.pattern, habit) for habit in _ALL)
_DENIED = Patterns((habit.unless, habit) for habit in _ALL if habit.unless)
HABIT_BY_KEY = {habit.key: habit for habit in _ALL}


def habit_in(words: str) -> Habit | None:
    """The first that `words` show, since a sentence that fed two findings would be read twice."""
    asked = (habit for habit in _ASKED.matching(words) if habit not in _DENIED.matching(words))
    return next(asked, None)
