"""Drafts the change that makes a skill: one folder, and a link to it wherever else a harness
looks. All of it blocks."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from minerd.changes.draft import Draft
from minerd.changes.wording import slug
from minerd.harnesses.loading import SKILL_FILE, real
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import ChangeRefused


def put_skill(draft: Draft) -> None:
    if (named := draft.where.named) and named.name == SKILL_FILE:
        _put_in_file(draft, real(named))
        return
    own, *others = folders = _folders(draft)
    if done := [path for path in sorted(draft.done) if path.parent.parent in folders]:
        draft.path = done[0]
        draft.note(f"{draft.shown(done[0])} has this skill already.")
        return
    _choose_name(draft, folders)
    name = draft.wording.name
    if _is_taken(draft, own / name):
        draft.path = real(own / name / SKILL_FILE)
        draft.note(f"{draft.shown(draft.path)} has this skill already.")
    else:
        draft.path = own / name / SKILL_FILE
        draft.write(draft.path, draft.wording.skill_file)
    for folder in others:
        if not _is_taken(draft, folder / name):
            draft.link(folder / name, own / name)
    if draft.edits:
        _note_conditions(draft)


def _put_in_file(draft: Draft, path: Path) -> None:
    draft.path, draft.wording = (
        path,
        replace(draft.wording, name=slug(path.parent.name) or draft.wording.name),
    )
    if path in draft.done or draft.read(path) == draft.wording.skill_file:
        draft.note(f"{draft.shown(path)} has this skill already.")
    elif draft.exists(path):
        raise ChangeRefused(f"{path} is another skill.", "Name a file that does not exist yet.")
    else:
        draft.write(path, draft.wording.skill_file)


def _folders(draft: Draft) -> list[Path]:
    where = draft.where
    if where.named and where.named.name != "skills":
        raise ChangeRefused(
            f"This is a skill, and {where.named} is no place for one.",
            remedy("Name a project's folder, or pass {}.", option("as", "rule")),
        )
    if where.named:
        folders = [where.named]
    elif where.is_users_own:
        folders = [each.user_skills(draft.environment, where.folder) for each in where.harnesses]
    else:
        folders = [where.folder / each.project_skills for each in where.harnesses]
    return list(dict.fromkeys(map(real, sorted(folders))))


def _choose_name(draft: Draft, folders: list[Path]) -> None:
    """Another skill is never overwritten, nor overshadowed."""
    found = (each.skill_folders(draft.start()) for each in draft.where.harnesses)
    searched = {*folders, *(real(folder) for each in found for folder in each)}
    wanted = draft.wording
    for number in count(1):
        name = wanted.name if number == 1 else f"{wanted.name}-{number}"
        draft.wording = replace(wanted, name=name)
        taken = [folder / name for folder in searched if _is_taken(draft, folder / name)]
        if all(_text(draft, folder) == draft.wording.skill_file for folder in taken):
            break
    if draft.wording != wanted:
        draft.note(f"Another skill is named {wanted.name}. See whether it does the same.")


def _is_taken(draft: Draft, folder: Path) -> bool:
    return draft.exists(folder) or draft.exists(folder / SKILL_FILE)


def _text(draft: Draft, folder: Path) -> bytes | None:
    with suppress(OSError, ChangeRefused):
        return draft.read(real(draft.real(folder) / SKILL_FILE))
    return None


def _note_conditions(draft: Draft) -> None:
    if re.fullmatch(r"(chore|rule)-\d+", draft.wording.name):
        draft.note("Its name does not say when to use it, and Codex sees only that. Edit it.")
    if not (draft.where.is_users_own or draft.where.named):
        for harness in draft.where.harnesses:
            if harness.skills_need:
                draft.note(harness.skills_need)
