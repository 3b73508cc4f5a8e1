"""The filters, on a page that has no room for all of its findings and quotes."""

from collections import Counter
from functools import partial

import pytest

from minerd.operations.result_jobs import RunHandle
from minerd.publish import report as pages
from minerd.runs.record import RunRecord
from support.history import Session
from support.home import findings

PROJECTS = ("api", "blog", "cart", "docs", "shop")
MISTAKES = ("port", "colour", "branch", "folder", "table", "font")


@pytest.fixture(scope="module")
def run(shared_home):
    """Five projects forget the changelog. The wiki's one-offs are the oldest, and rank last."""
    for day, project in enumerate(2 * PROJECTS, 1):
        session = Session(f"/home/dev/{project}", f"2026-03-{day:02}T12:00:00Z").turn("Release it")
        shared_home.add(session.turn("you forgot to update the changelog again"))
    for day, mistake in enumerate(MISTAKES, 1):
        project = "wiki" if day < 3 else "shop"
        session = Session(f"/home/dev/{project}", f"2026-04-{day:02}T12:00:00Z").turn("Fix it")
        shared_home.add(session.turn(f"no, wrong {mistake}"))
    for day in (1, 2):
        failing = Session("/home/dev/shop", f"2026-05-{day:02}T12:00:00Z").human("Run it")
        failing.bash("python app.py", "bash: python: command not found", 127)
        shared_home.add(failing.bash("python3 app.py").assistant("It runs."))
    return shared_home.mine()


@pytest.fixture
def crowded(run, visit, monkeypatch):
    def page(**room):
        monkeypatch.setattr(pages, "_Room", partial(pages._Room, **room))
        RunHandle(run, RunRecord.read(run), [], {}).completed().write_report()
        return visit(run)

    return page


def choose(page, project="All", kind=""):
    page.get_by_label("Project").select_option(label=project)
    page.locator(f"#kinds [data-kind='{kind}']").click()


def total(page, selector):
    return sum(map(int, page.locator(selector).all_text_contents()))


def test_every_count_is_true_under_every_filter(run, crowded):
    page, whole = crowded(listed=3), [f for f in findings(run) if "partOf" not in f]
    kinds = {finding["kind"] for finding in whole}
    assert len(kinds) > 1
    assert page.locator("#once article").count() == 3 < len(whole) - 3

    for project in ("wiki", "cart", "shop", "All"):
        own = [f for f in whole if project == "All" or f"/home/dev/{project}" in f["projects"]]
        for kind in kinds:
            choose(page, project, kind)
            wanted = [f for f in own if f["kind"] == kind]
            once = sum(f["occurrences"] == 1 for f in wanted)
            rest = len(wanted) - page.locator("article:not([hidden])").count()
            said = page.locator("#matches").inner_text()
            assert said.startswith(f"{len(wanted)} of {len(whole)} findings")
            assert (f" {rest} more in findings.json" in said) == (rest > 0)
            assert total(page, ".rest:not([hidden]) span") == rest
            assert total(page, "#once:visible .count") == once
            counts = Counter(f["kind"] for f in own)
            chips = {k: total(page, f"[data-kind='{k}'] > span") for k in kinds}
            assert chips == {each: counts[each] for each in kinds}


def test_a_filter_shows_a_card_although_its_findings_rank_last_on_a_closed_shelf(crowded):
    page = crowded(listed=4)

    choose(page, "wiki")

    assert page.locator("#once article:visible").count() == 1
    assert page.locator(".rest:visible").inner_text().startswith("1 more in findings.json")


def test_a_card_has_open_quotes_and_counts_of_the_chosen_project(crowded):
    page = crowded()
    card = page.locator("article").first
    unfiltered = card.locator(".by:visible").all_inner_texts()

    for project in PROJECTS:
        choose(page, project)
        bylines = card.locator(".by:visible").all_inner_texts()
        assert bylines
        assert all(f" · {project}" in byline for byline in bylines)
        share = card.locator(".share:visible").inner_text()
        assert share.startswith(f"In {project}: 2 times in 2 sessions.")

    choose(page)
    assert card.locator(".by:visible").all_inner_texts() == unfiltered
    assert card.locator(".share:visible").count() == 0


def test_a_card_says_so_where_the_page_had_no_room_for_a_projects_quotes(crowded):
    page = crowded(recurring=1, listed=0, quotes=2)
    card, lacking = page.locator("article").first, 0

    for project in PROJECTS:
        choose(page, project)
        says_so = "none from this project" in card.inner_text()
        assert says_so == (card.locator(".quote:visible").count() == 0)
        lacking += says_so

    assert lacking == 3


def test_a_reload_keeps_the_filter_and_the_theme(crowded):
    page = crowded()
    choose(page, "blog", "correction")
    page.get_by_role("button", name="Dark theme").click()
    before = page.locator("#findings").inner_text()

    page.reload()

    assert page.locator("#findings").inner_text() == before
    assert page.locator("#project :checked").inner_text() == "blog"
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
