"""Drafts the change that adds, rewords or removes a rule. All of it blocks."""

from collections.abc import Sequence
from pathlib import Path

from minerd.changes import rule_lines
from minerd.changes.destination import TO
from minerd.changes.draft import Draft, titles
from minerd.changes.rule_lines import Lines
from minerd.changes.sentences import closest, says_less
from minerd.changes.wording import EDIT
from minerd.cut.render import scrubber
from minerd.findings.instruction_files import as_rule_text
from minerd.harnesses import loading
from minerd.harnesses.harness import Harness
from minerd.harnesses.start import Instructions
from minerd.harnesses.table import HARNESSES
from minerd_protocol._remedies import option, remedy
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import ChangeRefused
from minerd_protocol.findings import FindingFacts, Rule

# No such folder need exist. It stands for any that the user may start an agent in.
_SUBFOLDER = "subfolder"


def remove_rule(draft: Draft, rule: Rule | None) -> None:
    draft.action = "remove"
    if rule is None:
        message = "The finding proposes to remove a rule, but does not say which line."
        raise ChangeRefused(message, "Remove it by hand, then use `miner mark`.")
    if standing := _standing(draft, rule, HARNESSES):
        draft.path, lines, span = standing
        draft.write(draft.path, lines.spliced(span, []))
    else:
        draft.note("That rule no longer stands in a file that an agent loads there.")


def put_rule(draft: Draft, finding: FindingFacts, *, is_edited: bool) -> None:
    """The finding's `rule` said the same when the run was made. A harness that does not load its
    file was never told, so for that one the rule is added."""
    unreached = list(draft.where.harnesses)
    if (rule := finding.rule) and (standing := _standing(draft, rule, unreached)):
        draft.path, lines, span = standing
        words, about, old = draft.wording.words, finding.proposal or "", lines.text_of(span)
        there = f"{draft.shown(draft.path)} has this rule, in line {span.start + 1}."
        is_wanted = is_edited or finding.status in ("ignored", "remove")
        if not is_wanted or draft.path in draft.done or lines.says(words):
            draft.note(there)
        elif not is_edited and says_less(words, old[closest(old, about)]):
            draft.note(f"{there} The proposal says less, so it takes your own words to reword it.")
        else:
            draft.action = "reword"
            draft.write(draft.path, rule_lines.reworded(lines, span, words, about or words))
        if draft.where.named:
            return
        unreached = [each for each in unreached if draft.path not in _loaded(draft, each)]
    for path in _targets(draft, unreached):
        _add(draft, path)
    _note_gaps(draft, unreached)


def _standing(
    draft: Draft, rule: Rule, harnesses: Sequence[Harness]
) -> tuple[Path, Lines, range] | None:
    """Its place now. The path that the run stored counts only if it is an instruction file."""
    if draft.where.named:
        paths = [draft.followed(draft.where.named)]
    else:
        loaded = [path for harness in harnesses for path in _loaded(draft, harness)]
        # After `to`, it is in another checkout than the one that the run saw.
        paths = sorted(dict.fromkeys(loaded), key=lambda path: str(path) != rule.path)
        paths = [path for path in paths if path.name == Path(rule.path).name]
    scrub = scrubber(redacting=True)
    for path in paths:
        lines = Lines(draft.read(draft.followed(path)) or b"")
        texts = (
            text.encode(errors="surrogateescape").decode(errors="replace") for text in lines.texts
        )
        found = [at for at, text in enumerate(texts) if as_rule_text(scrub(text)) == rule.text]
        if found := [at for at in found if rule_lines.is_prose(lines.texts[at])]:
            return path, lines, lines.rule_at(min(found, key=lambda at: abs(at + 1 - rule.line)))
    return None


def _loaded(draft: Draft, harness: Harness, folder: Path | None = None) -> dict[Path, Instructions]:
    """By real path. With no folder: what it loads wherever the finding's sessions ran."""
    folders = [folder] if folder else [*draft.where.worked_in, draft.where.folder]
    found = (each for at in folders for each in loading.instructions(harness, draft.start(at)))
    return {draft.real(each.path): each for each in found}


def _targets(draft: Draft, harnesses: Sequence[Harness]) -> list[Path]:
    where = draft.where
    if where.named and (where.named.is_dir() or where.named.name == "skills"):
        hint = remedy("Name a file, or pass {}.", option("as", "skill"))
        raise ChangeRefused(f"{where.named} is for skills, and this is a rule.", hint)
    if where.named:
        paths = [loading.real(where.named.parent) / where.named.name]
    elif where.is_users_own:
        paths = loading.users_rule_files(harnesses, draft.environment)
    else:
        paths = loading.rule_files(harnesses, draft.start())
    return list(dict.fromkeys([draft.followed(_hiding_nothing(draft, path)) for path in paths]))


def _hiding_nothing(draft: Draft, path: Path) -> Path:
    """A new file can turn another one off. A link to that one serves every harness instead."""
    if draft.exists(path):
        return path
    for harness in HARNESSES:
        if not (hidden := loading.hidden_by(path, harness, draft.start(path.parent))):
            continue
        fact = (
            f"With a new {path.name}, {harness.title} would no longer load {draft.shown(*hidden)}"
        )
        is_set_up = harness.instruction_folder(draft.environment, path.parent).is_dir()
        if harness not in draft.where.harnesses and not is_set_up:
            draft.note(f"{fact}, should you come to use it.")
        elif draft.where.named or len(hidden) > 1:
            raise ChangeRefused(f"{fact}.", remedy("Name that file, or the folder, with {}.", TO))
        else:
            draft.note(f"{fact}. So it is a link to that file.")
            draft.link(path, hidden[0])
            break
    return path


def _add(draft: Draft, path: Path) -> None:
    draft.path = draft.path or path
    before, words = draft.read(path) or b"", draft.wording.words
    if path in draft.done or Lines(before).says(words):
        draft.note(f"{draft.shown(path)} has this rule already.")
        return
    after = rule_lines.with_rule(before, words)
    for harness in draft.where.harnesses:
        if (room := _room(draft, harness, path)) is None or len(after) <= room:
            continue
        limit = (
            f"{harness.title} reads only the first {plural(room, 'byte')} of {draft.shown(path)}"
        )
        if words.encode() not in after[:room]:
            after = rule_lines.with_rule_on_top(before, words)
        if words.encode() not in after[:room]:
            hint = remedy("Shorten the instructions above it. {}.", EDIT)
            raise ChangeRefused(f"{limit}, which leaves no room for the rule.", hint)
        draft.note(
            f"{limit}, so the rule stands within those. It misses the last "
            f"{plural(len(after) - room, 'byte')}, where it missed {max(len(before) - room, 0):,}."
        )
    draft.write(path, after)


def _room(draft: Draft, harness: Harness, path: Path) -> int | None:
    start = draft.start().having(path)
    loaded = loading.instructions(harness, start)
    return next((each.room for each in loaded if draft.real(each.path) == path), None)


def _note_gaps(draft: Draft, harnesses: Sequence[Harness]) -> None:
    """Asks each harness what it would load afterwards."""
    where, written = draft.where, {edit.path for edit in draft.edits}
    if not written or where.is_users_own:
        return

    def missing(folder: Path) -> list[Harness]:
        return [each for each in harnesses if not written & _loaded(draft, each, folder).keys()]

    harnesses = [each for each in harnesses if where.named or each not in missing(where.folder)]
    if where.named:
        root = (draft.start().from_the_root() or [where.folder])[0]
        if never := [each for each in missing(where.folder) if each in missing(root)]:
            draft.note(f"This file is not among those that {titles(never)} would load.")
        return
    if below := missing(where.folder / _SUBFOLDER):
        draft.note(f"This is no git repository, so {titles(below)} will miss it in a subfolder.")
    for folder in where.worked_in:
        if there := [each for each in missing(folder) if each not in below]:
            draft.note(f"{titles(there)} will miss it when started in {draft.shown(folder)}.")
