"""A run whose findings propose whatever a test wants, made by a scripted coordinator."""

import re
from pathlib import Path

from support.answers import input_ids
from support.coordinator import prepared, report
from support.harnesses import ClaudeCode, Codex
from support.history import Session
from support.repository import git

RULE = "Update the changelog before you tag."
CHORE = "Use when strings have changed.\nSkill: refresh-catalogs\n1. Extract them.\n2. Merge them."
_SAID = "you forgot the changelog again"
_WRITERS = {"pi": Session, "claude-code": ClaudeCode, "codex": Codex}


def repository(folder, files=()):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    for name, data in dict(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def tree(folder):
    """All that is below it, with each link's target."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {
        str(path.relative_to(folder)): (
            path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        )
        for path in paths
    }


def run_proposing(home, folders, *proposals, harnesses=tuple(_WRITERS)):
    """Finding N proposes the Nth. A pair is a proposal and its status, in which `{}` stands for
    the label of the first instruction that mentions the changelog. Returns the run's id."""
    for place, folder in enumerate(folders):
        for number, name in enumerate([*harnesses, harnesses[0]]):
            start = f"2036-03-{2 + number:02}T{10 + place}:00:00Z"
            session = _WRITERS[name](str(folder), start).turn(_SAID, f"Sorry ({start}).")
            session.write(home.source / f"{place}-{number}.jsonl")
    with home.client() as client:
        run = prepared(client).run_id
        while (task := client.task_next(run=run)).task_id:
            given = "".join(Path(path).read_text() for path in task.input_paths)
            answer = _merged if input_ids(given) else _analysed
            Path(task.output_path).write_text(answer(given, proposals))
            report(client, run, task)
        client.run_finish(run=run, coverage_verified=True, workers_finished=True)
    return run


def _analysed(given, proposals):
    cited = "".join(
        f'- [{at}] "{_SAID}"\n' for at in re.findall(rf"## \[(E\d+)\] human.*\n+.*{_SAID}", given)
    )
    return "".join(
        f"## Lesson {number}\nKind: correction\n\n{cited}\n" for number in range(len(proposals))
    )


def _merged(given, proposals):
    label = re.search(r"\b(L\d+) \d{4}-.*changelog", given, re.I)
    sections = []
    for number, proposal in enumerate(proposals):
        words, status = proposal if isinstance(proposal, tuple) else (proposal, "new")
        ids = [id for id in input_ids(given) if id.endswith(f"/F{number + 1}")]
        fields = f"Merges: {', '.join(ids)}\nStatus: {status.format(label and label[1])}"
        sections.append(f"## Lesson {number}\n{fields}\n\nProposal: {words}\n")
    return "\n".join(["The changelog, above all.\n", *sections])
