"""A model's answer, the commands on a card, and what the page shows once they have run."""

import re
import shlex
import shutil
import subprocess

import pytest

from support.home import findings


@pytest.fixture
def run(answered, tmp_path, shared_home):
    """A copy, which no daemon knows by its id. `miner report` sees that it has moved."""
    copy = shutil.copytree(answered, tmp_path / answered.parent.name / answered.name)
    shared_home.miner("report", copy, "--no-open")
    return copy


def copied(page, button):
    button.click()
    button.filter(has_text="Copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def command(page, number, label):
    card = page.locator("article").filter(has=page.locator(f".rank:text-is('{number}')"))
    return copied(page, card.get_by_role("button", name=f"Copy the command: {label}"))


def act(home, page, number, label):
    done = subprocess.run(command(page, number, label), shell=True, env=home.env, cwd="/")
    assert done.returncode == 0
    page.reload()


def rules(page):
    buttons = page.get_by_role("button", name="Copy all").all()
    return sorted(line for button in buttons for line in copied(page, button).split("\n"))


def test_a_models_answer_leads_to_its_findings_with_the_counts_that_code_made(answered, visit):
    page = visit(answered)

    assert page.locator("#answer p").all_inner_texts() == [
        "You keep asking for the changelog (finding 1, 2 times in 2 sessions).",
        "You want short answers. (finding 2, 3 times in 3 sessions) "
        "Pushes are forced, which git allows. (finding 3, 2 times in 2 sessions)",
    ]
    page.locator("#answer").get_by_role("link", name="finding 3").click()
    assert page.locator("article:target h3").inner_text() == "3 Pushes are forced"
    page.locator("#rules li", has_text="Answer briefly").get_by_role("link").click()
    assert page.locator("article:target h3").inner_text() == "2 Answers are long"


def test_the_page_and_the_summary_explain_their_order_and_a_turn(answered, visit):
    page = visit(answered)
    for text in (page.locator("body").inner_text(), (answered / "summary.md").read_text()):
        assert "A turn is one prompt of yours" in text
        assert "Ranked by how much acting on each would spare you" in text


def test_a_chart_has_its_dates_and_an_exchange_its_days_where_it_crosses_them(answered, visit):
    page = visit(answered)
    card = page.locator("article").nth(1)

    assert card.locator(".axis time").all_inner_texts() == ["2026-03-02", "2026-03-22"]
    blog, shop = (card.locator(".quote", has_text=f"· {name}").first for name in ("blog", "shop"))
    assert blog.locator("time").all_text_contents() == [
        *("2026-03-20", "23:50", "23:50"),
        *("2026-03-21", "08:00", "08:00"),
    ]
    assert shop.locator(".day").count() == 0
    # The blog's two cycles count only for the finding that it shares.
    weeks = page.locator(".chart title", has_text="2026-03-16").all_text_contents()
    assert [week.partition(": ")[2] for week in weeks[:2]] == ["1 in 5 turns", "2 in 7 turns"]


def test_what_is_dismissed_leaves_the_answer_and_the_rules_until_it_is_reopened(
    shared_home, run, visit
):
    page = visit(run)
    first_screen, proposed = page.locator(".opening").inner_text(), rules(page)
    assert "- Update the changelog." in proposed

    act(shared_home, page, 1, "Dismiss")

    assert page.locator("#answer").inner_text().startswith("You want short answers.")
    assert rules(page) == ["- Answer briefly.", "- Never force-push."]
    assert re.search("changelog is left out\ndismissed", page.locator("#marked").inner_text())
    assert "You dismissed finding 1, which proposes" in page.locator("#R1-S0001-F4").inner_text()
    shown = " ".join(shared_home.miner("show", run).stdout.split())
    assert "Already dealt with: - You keep asking for the changelog (finding 1 [dismissed]" in shown
    assert "- update the `changelog`" not in shown

    page.locator("#dismissed > summary").click()
    act(shared_home, page, 1, "Reopen")
    assert page.locator(".opening").inner_text() == first_screen


def test_once_all_that_the_answer_names_is_applied_the_next_findings_lead(shared_home, run, visit):
    for number in (1, 2, 3):
        shared_home.miner("mark", run, number, "applied")

    page = visit(run)

    assert page.locator("#answer a").all_inner_texts() == ["Release notes are missing"]
    assert page.locator("#marked .tag.applied").count() == 3
    assert rules(page) == []


def test_the_demos_commands_work_as_copied(home, visit, tmp_path):
    done = home.miner("demo", env={"TMPDIR": str(tmp_path)})
    [run] = tmp_path.glob("minerd-demo-*/synthetic-demo_*")
    assert str(run) in done.stdout
    page, first = visit(run), findings(run)[0]["id"].replace("/", "-")
    assert page.locator(f"#answer a[href='#{first}']").count() == 1

    cards = page.locator("article", has=page.get_by_role("button", name="command: Apply"))
    commands = cards.locator(".actions li:first-child code").all_text_contents()
    assert {each.endswith("--to .") for each in commands} == {True, False}
    (project := home.path / "project").mkdir()
    for each in {each.endswith("--to ."): each for each in commands}.values():
        home.miner(*shlex.split(each)[1:], "--yes", cwd=project)
    assert list(project.iterdir())

    act(home, page, 1, "Dismiss")

    assert page.locator("#marked .tag").all_text_contents()[1].startswith("applied")
    assert page.locator(f"#answer a[href='#{first}']").count() == 0
    assert page.locator(f"#dismissed #{first}").count() == 1
    assert "/tmp/minerd-" not in " ".join(page.locator("#rules .row").all_inner_texts())
