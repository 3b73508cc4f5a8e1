import re
from pathlib import Path

import pytest

from support.browser import CHROMIUM, launched, needed
from support.coordinator import prepared, report
from support.history import Session

# By title: the user's words, and the rule. The first and the last propose the same.
LESSONS = {
    "The changelog is left out": ("you forgot the changelog", "Update the changelog."),
    "Answers are long": ("keep the answer short", "Answer briefly."),
    "Pushes are forced": ("do not force that push", "Never force-push."),
    "Release notes are missing": ("where are the release notes", "update the `changelog`"),
}
ANSWER = (
    "- You keep asking for the changelog ({0}).\n"
    "- You want **short** answers. ({1}) Pushes are forced, which `git` allows. ({2})\n"
)


@pytest.fixture(scope="module")
def browser():
    with launched(needed(CHROMIUM)) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a run's report, which must ask for nothing else and break no rule of its policy."""
    troubles = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:

        def visit(folder):
            address, page = (folder / "report.html").as_uri(), context.new_page()
            page.on("console", lambda message: troubles.append(message.text))
            page.on("pageerror", troubles.append)
            page.on("request", lambda asked: asked.url == address or troubles.append(asked.url))
            page.goto(address)
            return page

        yield visit
    assert troubles == []


@pytest.fixture(scope="module")
def answered(shared_home):
    """A run with a model's answer. Its folder's name needs quoting. Each lesson comes up twice in
    the shop, the second also in the blog, and one exchange there goes on past midnight."""
    for day in (2, 16):
        session = Session("/home/dev/shop", f"2026-03-{day:02}T12:00:00Z").turn("Start")
        for words, _ in LESSONS.values():
            session.turn(words)
        shared_home.add(session)
    late = Session("/home/dev/blog", "2026-03-20T23:50:00Z").turn("Draft a post")
    shared_home.add(late.at("2026-03-21T08:00:00Z").turn("keep the answer short"))
    with shared_home.client() as client:
        run = prepared(client, workdir=str(shared_home.path / "it's  $HOME & <more>"))
        while (task := client.task_next(run=run.run_id)).task_id:
            write = _analysis if task.kind == "analysis" else _synthesis
            report(client, run.run_id, task, text=write(Path(task.input_paths[0]).read_text()))
        client.run_finish(run=run.run_id, coverage_verified=True, workers_finished=True)
    return Path(run.path)


def _analysis(snippet):
    text = ""
    for title, (words, rule) in LESSONS.items():
        for label in re.findall(rf"^## \[(E\d+)\] human.*\n\n    {words}", snippet, re.M):
            text += f'## {title}\nKind: correction\n- [{label}] "{words}"\nProposal: {rule}\n'
    return text


def _synthesis(inputs):
    ids = [re.findall(rf"^## \[(\S+)\].*\n\n    {title}", inputs, re.M) for title in LESSONS]
    merges = (f"## {t}\nMerges: {', '.join(own)}\n" for t, own in zip(LESSONS, ids, strict=True))
    return "\n".join([ANSWER.format(*(own[0] for own in ids)), *merges])
