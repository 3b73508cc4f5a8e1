"""The ways in which a name and its value are written together.

Each form is an RE2 pattern and a judge. The pattern's groups are what links the name to the value,
and enough of the value to be worth a look. The judge reads the value and what is around it.

The search goes on after each name. So that time stays linear, no pattern may run on over any number
of names.
"""

import re

from minerd.cut.secrets import judges
from minerd.cut.secrets.judges import Judge
from minerd.cut.secrets.names import NAME

_QUOTE = r"""\\*["'`]"""
# This closes the quotes, brackets or emphasis around a name.
_CLOSE = rf"(?:{_QUOTE}|\]|\*\*?|__|</(?:b|strong|code)>)*"
_FOR = "(?:for|of|on|für|pour|para|do|da|de|voor|для)"
_REMARK = rf"(?: \([\w ,.-]+\)| {_FOR} [\w.@-]+(?: [\w.@-]+)?(?: [\w.@-]+)?| #?\d)?"
_STRING_TYPE = r"&?(?:'static )?(?:Optional\[)?(?:Secret)?[sS]tr(?:ing)?(?:\]|\?| \| None)?"
_TYPE = rf"(?:\??: ?{_STRING_TYPE}| string|\[\d*\])?"
# A line break may be escaped, and a tool may have put a line's number or a diff's mark after it.
_BREAK = r"(?:(?:\r?\n|\\n)(?:[+>]| *\d+(?:\t|→))?[ \t]*)"
_TO_NEXT_LINE = rf"(?:[|>][+-]?|[\\(])?{_BREAK}+(?:```\w*{_BREAK})?"
_SPACE = rf"(?:[ \t]|{_BREAK})*"
_WRAPPER = (
    r"(?:(?:Secret\w*(?:::\w+)?|(?:String::|Buffer\.)from|Some|(?i:md5|sha\d*)|\[\]byte)\("
    r"|[bru@NE])"
)
_QUOTED = rf"""{_QUOTE}[^\s"'`]"""
_ANY = rf"""{_WRAPPER}?{_QUOTED}|[^\s"'`=:>(){{}}\[\],;][^\s"'`(){{}}\[\],;]{{3}}"""
# Prose is full of telling words, so there a plain word after one is not even looked at.
_ODD = (
    rf"""{_QUOTED}|[^\s"'`=:(<\[{{|\\-](?:[^\s"'`(|\\\xe2]*[\d!@#]|[a-zA-Z]*[A-Z][a-z]?[A-Z])"""
    r"|[[:alpha:]]{24}"
)
_WORDS = r"[[:alpha:]]+[_.-][[:alpha:]]+[_.-][[:alpha:]]|[[:alpha:]]*[\xc3-\xd4]|[a-z]{15}"
_BAR = r"[ \t]*(?:\||│)[ \t]*"
_OR = r"[ \t]*(?:\|\||\?\?|\?:| or )"
_METHOD = r"\.(?:unwrap_or\w*|orElse|getOrElse|fill|type|send_?[kK]eys)"
_SETTING = r"""\\*["']?[\w./:@-]*?"""


def _form(link: str, value: str) -> str:
    return f"({link})({value})"


# These begin where the name ends.
AFTER_A_NAME: list[tuple[str, Judge]] = [
    # NAME=value, "name": "value", **API key (prod):** value, also with the value on the next line
    (
        _form(
            rf"{_CLOSE}{_REMARK}{_CLOSE}{_TYPE}[ \t]*(?::=|=>|\?=|[:=]|：)"
            rf"(?:\*\*? |\*\*|__? |</\w+>)?(?:<br ?/?>)?[ \t]*(?:{_TO_NEXT_LINE})?(?:\*\*)?",
            f"{_ANY}|[a-z]{{2,3}} [a-z]+ [a-z]",
        ),
        judges.assigned,
    ),
    # A heading or a label, with the value alone on the next line
    (
        _form(rf"{_CLOSE}{_REMARK}{_CLOSE}[ \t]*(?:\n[=-]{{3,}})?{_TO_NEXT_LINE}(?:- )?", _ODD),
        judges.assigned,
    ),
    # "name": {"value": "value"}
    (_form(rf"{_CLOSE} ?[:=] ?\{{", r"""\s*\\*["']?(?:value|sensitive|type)"""), judges.paired),
    # here is the key for staging, keep it safe: value
    (_form(r"(?:,? [a-zA-Z']+){1,10}[:.](?: |\n+ *)", r"`?[\w!@#-]*\d"), judges.announced),
    # name value, the password is value, | name | value |
    (
        _form(
            rf"{_CLOSE}{_REMARK}(?:[ \t]+(?:(?:is|was|to|is now|is set to|should be|->"
            rf"|→|-|–|—):?(?: +|\n+))?|'s |{_BAR})(?:\*\*)?",
            f"{_ODD}|{_WORDS}",
        ),
        judges.mentioned,
    ),
    # | name | what it is for | value |, and name,value
    (_form(rf"{_CLOSE}{_BAR}[\w ,.()-]+{_BAR}|[,;]", r"`?[\w!@#-]*[\d!@#]"), judges.in_row),
    # setenv("NAME", "value"), getenv("NAME", default="value"), ["--password", "value"]
    (
        _form(
            rf"{_CLOSE}\)?,{_SPACE}(?:(?:\w+=\w+, ){{0,5}}(?:default\w*|fallback) ?[=:] ?)?",
            _QUOTED,
        ),
        judges.argument,
    ),
    # setPassword("value")
    (_form(r"\(", _QUOTED), judges.passed),
    # env.NAME || "value", var("NAME").unwrap_or("value"), name = options.x ?? "value"
    (
        _form(
            rf"{_CLOSE}\)?(?: \| default\(|{_SPACE}{_OR}|{_SPACE}{_METHOD}\((?:\|_?\| )?)"
            rf"""{_SPACE}|{_QUOTE}\) \{{ ?| ?[:=] ?(?:[\w.\[\]"'()]+{_OR} ?"""
            r"""|[\w.]*(?i:env)[\w.]*\(["']\w+["'], ?)""",
            _QUOTED,
        ),
        judges.default,
    ),
    # name: str = Field(default="value"), name: "{{ other | default('value') }}"
    (
        _form(
            rf"""{_CLOSE}{_TYPE} ?[:=] ?(?:[\w.]+\(default="""
            r"""|z\.string\(\)(?:\.\w+\(\d*\))*\.default\(|"?\{\{ ?[\w.]+ ?\| ?default\()""",
            _QUOTED,
        ),
        judges.default,
    ),
    # <name>value</name>, <entry key="name">value</entry>
    (
        _form(
            rf"""(?:{_QUOTE})?(?: [\w:]+="[^"\n]*"){{0,5}}>""",
            r"\s*(?:<!\[CDATA\[|[^\s<>]+\s*</)",
        ),
        judges.element,
    ),
    # <td>name</td><td>value</td>
    (_form(r":?</(?:dt|t[dh])>\s*<[dt]d>(?:<code>)?", r"[^\s<]"), judges.in_next_cell),
]
# One pattern finds the names that any of those follows. As a set, each with a name of its own, they
# would take four times as long to warm up.
FOLLOWED_NAME = f"{NAME}(?:{'|'.join(form for form, _ in AFTER_A_NAME)})"
_NAME = re.compile(NAME.encode())
_METHOD_CALL = re.compile(rf"{_METHOD}\(\Z".encode())


def end_of_name(data: bytes, start: int) -> int:
    """Where the name ends at which `FOLLOWED_NAME` matched."""
    name = _NAME.match(data, start)
    end = name.end() if name else start + 1
    # A name may have dots, so its pattern takes in a method that is called on it.
    call = _METHOD_CALL.search(data, start, end + 1)
    return call.start() if call else end


def _led(lead: str, link: str, value: str) -> str:
    return f"{lead}({NAME}){_form(link, value)}"


# These begin before the name, which is their first group.
AROUND_A_NAME: list[tuple[str, Judge]] = [
    # --password value
    (
        _led(r"(?:^|\s)-[\w-]*?", r" +(?:\\\n *)?", r"""["'][^\s"']|[^\s"'`=<\[-]\S{3}"""),
        judges.flag,
    ),
    # ENV NAME value, aws configure set name value, gh secret set NAME --body value
    (
        _led(
            r"(?:\bENV|\bsetenv|\bsetx|#define|\bset -[a-zA-Z]+|\bgit config"
            rf"|(?i:(?:config|configure|secrets?|env)[ :](?:set|put)))(?: +--?\w+)* +{_SETTING}",
            rf"(?:{_QUOTE})? +(?:(?:--body|-b|--value) *)?",
            r"""["'][^\s"']|[^\s"'`=<\[(-]\S{3}""",
        ),
        judges.stored,
    ),
    # ${NAME:-value}
    (_led(r"\$\{[\w.-]*?", r":?[-=]|:", r"[^\s}?+$-][^\s}]{3}"), judges.expanded),
    # {"name": "NAME", "value": "value"}, and the like in YAML, XML, HCL and flags
    (
        _led(
            rf"(?:(?i:name|key|field|header|label|variable)(?:{_QUOTE})?[ \t]*(?:=>|[:=>])[ \t]*"
            rf"| (?:type|[iI]d)=|\bvariable |--(?:name|secret-id) )(?:{_QUOTE})?[\w./:-]*?",
            r"""(?:\\*["'] \{)?""",
            r"""[\s"'\\<,]""",
        ),
        judges.paired,
    ),
]
