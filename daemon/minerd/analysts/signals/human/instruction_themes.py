"""Instructions that many people repeat, recognised whatever their wording."""

from minerd.analysts.signals.human import shared_proposals
from minerd.analysts.signals.human.themes import Theme, ThemeTable
from minerd.analysts.signals.human.wording import START

# After this a verb is a request, and neither a report ("I ran") nor a prohibition ("don't run").
_ASK = (
    rf"(?:{START}|, |\b(?:and|then|also|please|always|(?:can|could|did|have) you|lets|should"
    r"|(?:need|remember|forget|sure) to|make sure(?: you)?) )"
)
_NEVER = r"\b(?:dont|do not|never|no|without) "
_FOR_NOW = r"(?:$|[,.!]| (?:yet|anything|it|until|unless|without|or)\b)"
_FEW_WORDS = r"(?:\S+ ){0,3}"

_ALL = (
    Theme(
        "read-in-full",
        "the human keeps asking for files to be read in full",
        shared_proposals.READ_IN_FULL,
        (shared_proposals.READ_IN_FULL_WORDS,),
        unless=shared_proposals.NOT_IN_FULL_WORDS,
    ),
    Theme(
        "changelog",
        "the human keeps having to bring up the changelog",
        shared_proposals.CHANGELOG,
        (
            rf"(?:{_ASK}(?:update|add)|\bneed|\bforg[eo]t) {_FEW_WORDS}change ?log"
            r"|\bchange ?log(?:\.md)?(?: .*)?\?",
        ),
    ),
    Theme(
        "docs",
        "the human keeps asking for the docs to be brought up to date",
        shared_proposals.DOCS,
        (rf"{_ASK}updated? {_FEW_WORDS}(?:readme|docs|documentation)\b",),
    ),
    Theme(
        "run-tests",
        "the human keeps asking for the tests to be run",
        "Run the tests after each change, and report the result.",
        (rf"{_ASK}(?:re-?)?run (?:(?:the|all|unit|full) )*(?:tests|test suite)\b",),
    ),
    Theme(
        "write-tests",
        "the human keeps asking for tests to be written",
        "Write tests for each new behaviour and each fix.",
        (rf"{_ASK}(?:add|write|create) (?:(?:a|some|the|unit|regression) )*tests?\b",),
    ),
    Theme(
        "run-checks",
        "the human keeps asking for the linter or the type checker to be run",
        "Run the linter and the type checker before reporting a change done.",
        (rf"{_ASK}run (?:the )?(?:lint|linter|type ?check|type checker|formatter)\b",),
    ),
    Theme(
        "no-commit",
        "the human keeps saying not to commit",
        shared_proposals.NO_COMMIT,
        (rf"{_NEVER}(?:push or )?commit{_FOR_NOW}",),
    ),
    Theme(
        "no-push",
        "the human keeps saying not to push",
        "Do not push unless asked to.",
        (rf"{_NEVER}push{_FOR_NOW}",),
    ),
    Theme(
        "commit",
        "the human keeps asking for the work to be committed",
        None,  # Whether an agent may commit unasked is not something to infer.
        (
            rf"{_ASK}commit"
            r"(?:$|[,.!?]| (?:and|it|this|that|what|all|everything|the|first|your|with)\b)",
        ),
    ),
    Theme(
        "branch",
        "the human keeps asking for a new branch",
        "Start each piece of work on a new branch.",
        (rf"{_ASK}(?:create|make|start|use) a (?:(?:new|feature|separate) )*branch\b",),
    ),
    Theme(
        "plan-first",
        "the human keeps asking for a diagnosis or a plan before any change",
        "For a bug or a design question, give the cause and a plan first, and wait before editing.",
        (
            rf"{_NEVER}(?:change|changing|edit|implement|write|writing) "
            r"(?:(?:anything|any code)(?:$|[,.!]| yet| until)|(?:it )?yet)"
            r"|\bbefore (?:you|we) (?:change|edit|implement)\b|\bno (?:code )?changes yet\b"
            rf"|{_ASK}propose a (?:fix|plan|solution)\b|\broot cause analysis\b|\bplan first\b"
            rf"|{_ASK}find the (?:root )?cause\b",
        ),
    ),
    Theme(
        "open-in-editor",
        "the human keeps asking for files to be opened in the editor",
        "When a file is ready for review, open it in the editor.",
        (
            rf"{_ASK}open {_FEW_WORDS}(?:\S+ )?(?:in|with|via) (?:the |my )?"
            r"(?:vs ?code|code|editor|cursor|vim|zed)\b",
        ),
    ),
    Theme(
        "no-comments",
        "the human keeps asking for no comments in the code",
        shared_proposals.NO_COMMENTS,
        (
            rf"{_NEVER}(?:(?:add|adding|write|any|code|inline|unnecessary) )+comments\b"
            r"|\bno comments (?:in|please)\b",
        ),
    ),
    Theme(
        "brevity",
        "the human keeps asking for shorter answers",
        "Keep answers short.",
        (rf"{_ASK}(?:be (?:more )?(?:concise|brief)|keep (?:it|\w+ answers?) (?:short|brief))\b",),
    ),
    *(
        Theme(
            f"use-{tool}",
            f"the human keeps saying to use {tool}",
            shared_proposals.use_tool(tool),
            (shared_proposals.use_tool_words(tool),),
        )
        for tool in shared_proposals.TOOLS
    ),
)

INSTRUCTION_THEMES = ThemeTable(_ALL)
