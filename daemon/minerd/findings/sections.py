"""Splits an analyst's Markdown into titled sections with fields, however a model has styled it."""

import re
from dataclasses import dataclass, field

BULLET = r"(?:[-*+•]|\d{1,4}[.)])"
FINDING_ID = re.compile(r"(?:T\d{1,9}|R\d{1,9}/S\d{1,9})/F\d{1,9}")
QUOTE_REFERENCE = re.compile(r"T\d{1,9}/E\d{1,9}")
LABEL = re.compile(r"\bE\d+\b")

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_DECORATION = re.compile(r"(`{3,}|~{3,})[\w-]*|---|\*\*\*")
_FIELD = re.compile(
    rf"(?:{BULLET} +)?[*_]*(kind|key|proposal|merges|status|lead|skill|steps)"
    r"(?::[*_]*(?= |$)|[*_]*:) *(.*)",
    re.I,
)
_STEP = re.compile(rf"{BULLET} +(?![*_`]*\[E\d)")
_INLINE_STATUS = re.compile(r"(?<=[.!)] )[*_(]{0,3}Status:", re.I)


@dataclass(slots=True)
class Section:
    title: str
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    lines: list[tuple[int, str]] = field(default_factory=list)
    repeated: list[tuple[int, str]] = field(default_factory=list)  # Fields given a second time.

    @property
    def text(self) -> str:
        return paragraphs([line for _, line in self.lines])


def paragraphs(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def split_sections(text: str) -> list[Section]:
    """The first is what stands above any heading. A heading of any level starts another."""
    sections = [Section("", 1)]
    running = None  # The field whose value a following line may continue.
    for number, line in _answer_lines(text):
        section = sections[-1]
        heading, named = _HEADING.fullmatch(line), _FIELD.fullmatch(line)
        if heading:
            sections.append(Section(heading[2].strip("*#: "), number))
        elif named and len(sections) > 1 and _is_field(named[1].lower(), section):
            running = named[1].lower()
            _set(section, running, named[2], number)
            continue
        elif "skill" in section.fields and running != "steps" and _STEP.match(line):
            running = "steps"
            _set(section, running, line, number)
            continue
        elif _DECORATION.fullmatch(line):
            pass
        elif running and _continues(running, section.fields[running], line):
            gap = "\n" if running == "steps" and _STEP.match(line) else " "
            section.fields[running] = f"{section.fields[running]}{gap}{line}".strip()
            continue
        else:
            section.lines.append((number, line))
        running = None
    return sections


def _is_field(name: str, section: Section) -> bool:
    """Prose may list steps too."""
    return name != "steps" or "skill" in section.fields


def _answer_lines(text: str) -> list[tuple[int, str]]:
    """Numbered, and without the draft that a reasoning model prints first."""
    lines = [line.strip() for line in text.removeprefix("\ufeff").split("\n")]
    ends = [at for at, line in enumerate(lines) if line in ("</think>", "...done thinking.")]
    return list(enumerate(lines, 1))[ends[0] + 1 if ends else 0 :]


def _set(section: Section, name: str, value: str, number: int) -> None:
    if name == "proposal" and len(parts := _INLINE_STATUS.split(value, 1)) == 2:
        value, section.fields["status"] = parts
    if name == "kind" and name in section.fields:
        section.repeated.append((number, name))
    else:
        section.fields[name] = f"{section.fields.get(name, '')} {value}".strip()


def _continues(name: str, value: str, line: str) -> bool:
    if name == "merges":
        return not FINDING_ID.sub("", line).strip("-*+•`_,;. ") and bool(line or not value)
    if name == "steps":
        wrapped = bool(value) and line[:1].islower()
        return len(value) < 4000 and (not line or wrapped or bool(_STEP.match(line)))
    # A proposal may be wrapped, or stand below its name. What follows its full stop is not its.
    unfinished = len(value) < 2000 and not value.endswith((".", "!"))
    return name == "proposal" and unfinished and bool(line or not value) and not LABEL.search(line)
