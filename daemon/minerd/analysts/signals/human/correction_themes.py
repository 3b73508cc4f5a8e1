"""What agents commonly get wrong. A correction belongs to the first theme that its words show."""

from minerd.analysts.signals.human import shared_proposals
from minerd.analysts.signals.human.themes import Theme, ThemeTable
from minerd.analysts.signals.human.wording import START

_WITHOUT = r"\b(?:no|dont|do not|never|stop|remove|delete|drop|why|without|too many|unnecessary)\b"
_OMITTED = r"\b(?:forg[eo]t|didnt|did not|havent|have not|never|missed|skipped|without)\b"
_STEP = r"(?: \w+){0,4} "

_ALL = (
    Theme(
        "partial-read",
        "the agent works from part of a file instead of reading all of it",
        shared_proposals.READ_IN_FULL,
        (
            shared_proposals.READ_IN_FULL_WORDS,
            r"\b\d+ lines at a time\b|\bonly read (?:the first|part|half)",
        ),
        unless=shared_proposals.NOT_IN_FULL_WORDS,
    ),
    *(
        Theme(
            f"use-{tool}",
            f"the agent reaches for another tool where {tool} is wanted",
            shared_proposals.use_tool(tool),
            # Someone who is correcting may give no more than the name.
            (
                shared_proposals.use_tool_words(tool),
                rf"{START}(?:no,? )?(?:its |it is )?{tool}(?:$|[.!])",
            ),
        )
        for tool in shared_proposals.TOOLS
    ),
    Theme(
        "unasked-git",
        "the agent commits or pushes when it should not",
        shared_proposals.NO_COMMIT,
        (
            r"\b(?:dont|do not|never|stop|why did you"
            r"|(?:didnt|did not) (?:ask|tell|say)(?: you)? to"
            r"|told you not to|said not to) (?:\w+ )?(?:commit|push|force.push|amend)(?:t?ing)?\b",
            r"\b(?:committed|pushed)\b.*\bwithout (?:asking|permission)",
        ),
    ),
    Theme(
        "weakened-tests",
        "the agent changes tests instead of making them pass",
        "Never delete, skip or weaken a test to make it pass. Fix the code, or ask.",
        (
            r"\b(?:you|dont|do not|never|stop) (?:just )?(?:delet|remov|skip|disabl|weaken"
            r"|chang)\w*"
            r" (?:(?:the|my|a|that|those|failing) )*(?:tests?|assertions?)\b",
        ),
    ),
    Theme(
        "unrun-tests",
        "the agent reports its work as done without having run the tests",
        "Run the tests before reporting a change done. Never say that they pass unless you saw it.",
        (
            rf"(?:{_OMITTED}(?: to)?|\b(?:did|have) you|\bdont see you) (?:\w+ )?"
            r"(?:run|ran|running) (?:(?:the|any|all|unit) )*(?:tests?|test suite)\b",
            r"\b(?:you (?:\w+ )?(?:said|say|saying|claim\w*|told me)|dont (?:tell me|say|claim)) "
            r"(?:(?:that|the|all) )*tests? (?:\w+ )?(?:pass|green)",
            rf"\btests?\b.*{_OMITTED} (?:\w+ )?(?:run|ran|running) them\b",
        ),
    ),
    Theme(
        "skipped-tests",
        "the agent leaves tests unwritten",
        "Add tests for each change.",
        (rf"{_OMITTED}(?: to)? (?:(?:add|write|update|the|any|a) )*tests?\b",),
    ),
    Theme(
        "skipped-changelog",
        "the agent leaves the changelog out of date",
        shared_proposals.CHANGELOG,
        (rf"{_OMITTED}{_STEP}change ?log",),
    ),
    Theme(
        "skipped-docs",
        "the agent leaves the documentation out of date",
        shared_proposals.DOCS,
        (rf"{_OMITTED}(?: to)? (?:(?:updat\w+|the) )+(?:readme|docs|documentation)\b",),
    ),
    Theme(
        "comments",
        "the agent writes comments that are not wanted",
        shared_proposals.NO_COMMENTS,
        (rf"{_WITHOUT}{_STEP}(?:comments|docstrings)\b",),
    ),
    Theme(
        "logging",
        "the agent adds logging that is not wanted",
        "Do not leave debug logging or print statements in the code.",
        (rf"{_WITHOUT}{_STEP}(?:console\.logs?|logging|logs|print statements|prints)\b",),
    ),
    Theme(
        "loose-types",
        "the agent gets around the type checker",
        "Do not silence the type checker with `any`, casts or ignore comments.",
        (r"\bas any\b|\bany types?\b|\b(?:use|using) any(?:$|[,.!])|ts-ignore|type: ignore",),
    ),
    Theme(
        "stand-ins",
        "the agent puts in hard-coded values or placeholders",
        "Do not hard-code values or leave placeholders in place of a real implementation.",
        (r"\bhard.?cod(?:e|ed|ing)\b|\b(?:mock|fake|dummy|placeholder) (?:data|values?|code)\b",),
    ),
    Theme(
        "complexity",
        "the agent's solution is more complicated than it needs to be",
        "Make the simplest change that solves the problem. Add no abstraction ahead of need.",
        (r"\bover-? ?(?:engineer|complicat|kill)|\btoo (?:complex|complicated|convoluted)\b",),
    ),
    Theme(
        "duplication",
        "the agent writes anew what the code already has",
        "Before writing a helper or adding state, look for an existing one and use it.",
        (r"\bwe already have\b|\bthere(?:s| is) already an?\b|\buse the existing\b|\breinvent",),
    ),
    Theme(
        "wrong-place",
        "the agent works in the wrong file or place",
        "When more than one file, folder or branch could be meant, confirm which before editing.",
        (r"\b(?:wrong|not the right) (?:file|folder|directory|repo|branch|place|path|module)\b",),
    ),
    Theme(
        "unchecked",
        "the agent states things that it has not checked",
        "Check the source or run the code before stating a fact about it. Say what is unchecked.",
        (
            r"\byou (?:havent|have not|didnt|did not|never) (?:\w+ )?(?:check|verif|look)",
            r"\bdid you (?:even|actually|really) (?:check|verify|look|test|run|try|read)\b",
            r"\bhallucinat|\bma[dk](?:e|ing) (?:that|this|it|things|stuff) up\b|\byou invented\b",
            r"\b(?:dont|do not|stop|youre|you are) (?:just )?(?:guess|assum)|\bwithout checking\b",
        ),
    ),
    Theme(
        "unasked",
        "the agent does things that were not asked for",
        "Do only what was asked. Propose anything further and wait for a yes.",
        (
            r"\bi (?:didnt|did not|never) (?:ask|tell you|request)\b|\bwho (?:told|asked) you\b",
            r"\bi only (?:asked|wanted)\b|\bwithout (?:asking|being asked)\b|\bout of scope\b",
            r"\b(?:dont|do not|stop) (?:touch|touching|changing)\b|\bleave (?:\w+ ){1,3}alone\b",
            r"\b(?:should|must) (?:stay|remain) (?:as (?:it )?(?:is|was)|unchanged)|\bunrelated\b",
            r"\bstop doing (?:things|stuff|shit|anything)\b",
        ),
    ),
    Theme(
        "ignored",
        "the agent overlooks what it has already been told",
        "Before acting, reread the request and use the paths, data and constraints already given.",
        (
            r"\bi (?:(?:have|already|just|literally|explicitly|clearly|specifically) )*"
            r"(?:told you|said|asked you|(?:gave|sent|showed) you)\b",
            r"\bhow many times\b|\byou(?:re| are)? ignor(?:ed|ing)"
            r"|\b(?:like|as) i (?:asked|mentioned)\b",
        ),
        specific=False,
    ),
    Theme(
        "failed-fix",
        "the problem is still there after the agent's fix",
        "Reproduce a problem before fixing it, and confirm the same way that it is gone.",
        (
            r"\bstill (?:fail|broken|wrong|crash|happen|(?:not|doesnt|does not|isnt) work)",
            r"\bstill (?:\w+ ){0,2}(?:the same|errors?)\b|\bsame (?:error|problem|failure|crash)\b",
            r"\b(?:didnt|did not) (?:help|fix|solve)\b|\bthat didnt work"
            r"|\bnothing (?:has )?changed",
            r"\b(?:error|problem|issue|bug) (?:persists|remains)\b",
        ),
        specific=False,
    ),
    Theme(
        "breakage",
        "the agent's work breaks or crashes when the human tries it",
        "Run the code you changed, its error paths included, before reporting it done.",
        (
            r"\b(?:you|that|this|it|change|fix|edit) (?:just )?(?:broke|crashed|exploded"
            r"|blew up)\b",
            r"\b(?:got|get|getting) a crash\b|\b(?:crashes|broken|fails) now\b|\bregression\b",
            r"\bnow (?:\w+ ){1,3}(?:crashes|broken|fails)\b"
            r"|\b(?:stopped working|no longer works)\b",
        ),
        specific=False,
    ),
    Theme(
        "misread",
        "the agent delivers something other than what was meant",
        "When a request can be read in more than one way, say how you read it before starting.",
        (r"\b(?:not|isnt) (?:\w+ )?what i\b|\byou misunderst|\bi meant\b",),
        specific=False,
    ),
)

CORRECTION_THEMES = ThemeTable(_ALL)
