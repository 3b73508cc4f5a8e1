"""`report.html` in headless Chromium."""

import re

import pytest
from markdown_it import MarkdownIt

from minerd.operations.result_jobs import RunHandle
from minerd.publish import report as pages
from minerd.runs.record import RunRecord
from support.coordinator import report
from support.harnesses import ClaudeCode
from support.history import Session
from support.home import findings, record
from support.seasons import CHANGE, CHANGELOG, add_month, by_key

HOSTILE = (
    "</p></details></script></style><script>window.struck=1</script><img src=x.png "
    "onerror='window.struck=1'> \"><a href='javascript:void(0)'>go</a> ![i](x.png) [l](x.html) "
    "`<b>` {{7*7}} &amp; \u202e"
)


@pytest.fixture(scope="module")
def run(shared_home):
    add_month(shared_home, 3, "/home/dev/shop")
    add_month(shared_home, 4, "/home/dev/shop")
    add_month(shared_home, 5, "/home/dev/blog", sessions=3)
    ClaudeCode(start="2026-02-02T12:00:00Z").turn("Hello").write(
        shared_home.path / ".claude/projects/shop/one.jsonl"
    )
    folder = shared_home.mine()
    shared_home.miner("compare", folder, "--at", CHANGE)
    return folder


def shown_titles(page):
    return page.locator("article:visible h3").all_inner_texts()


def test_the_keyboard_reaches_a_filter_an_exchange_and_a_copy_button(run, visit):
    page, changelog = visit(run), by_key(findings(run))[CHANGELOG]

    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {selector}")

    assert len(shown_titles(page)) == len(findings(run))
    tab_to(".skip")
    tab_to(f"button[data-kind={changelog['kind']}]")
    assert len(shown_titles(page)) == [f["kind"] for f in findings(run)].count(changelog["kind"])
    card = f"#{changelog['id'].replace('/', '-')}"
    assert page.locator("mark:visible").count() == 0
    tab_to(f"{card} .quote > summary")
    opened = page.locator(".quote[open]")
    assert opened.locator("mark").inner_text() == "you forgot to update the changelog again"
    assert re.fullmatch(r"You · 2026-03-\d\d · shop", opened.locator(".by").inner_text())
    assert "Released." in opened.locator(".turn.assistant").first.inner_text()
    page.get_by_role("button", name="All", exact=True).click()
    python = by_key(findings(run))["python"]
    tab_to(f"#{python['id'].replace('/', '-')} .copy")
    page.get_by_role("status").filter(has_text="Copied").wait_for(state="attached")
    assert page.evaluate("navigator.clipboard.readText()") == python["proposal"]


def test_a_project_filters_findings_and_quotes_and_a_link_undoes_that(run, visit):
    page = visit(run)
    page.get_by_label("Project").select_option(label="blog")
    assert ["changelog" in title for title in shown_titles(page)] == [False, False]
    assert {text.rpartition(" ")[2] for text in page.locator(".by:visible").all_inner_texts()} == {
        "blog"
    }
    page.locator("#comparison").get_by_role("link", name="changelog").first.click()
    assert "changelog" in page.locator("article:target:visible").inner_text()


def test_the_charts_and_the_coverage_add_up(run, visit):
    page, cut = visit(run), record(run)["cut"]
    for finding in findings(run):
        weeks = page.locator(
            f"#{finding['id'].replace('/', '-')} .chart rect title"
        ).all_text_contents()
        counts = [re.fullmatch(r"Week of \S+: (\d+) in (\d+) turns", week) for week in weeks]
        assert sum(int(count[1]) for count in counts) == finding["occurrences"]
        assert all(4 * int(count[1]) == int(count[2]) for count in counts)
    widths = page.locator(".bar rect").evaluate_all("all => all.map(r => r.width.baseVal.value)")
    assert (widths[0], sum(widths)) == (cut["shown"], cut["entries"])
    assert "Claude Code\n1 session" in page.locator("#coverage dl").inner_text()
    assert "  - Claude Code: 1 session" in (run / "summary.md").read_text()
    verdicts = page.locator("#comparison .verdict").all_inner_texts()
    assert list(dict.fromkeys(verdicts)) == ["worse", "improved", "no clear change"]
    assert page.locator("#comparison .interval svg").count() == len(verdicts)


def test_a_verdict_comes_with_its_counts_and_its_caveat_also_on_the_card(run, visit):
    page, changelog = visit(run), by_key(findings(run))[CHANGELOG]

    row = page.locator("#comparison tr", has_text="changelog").inner_text()
    card = page.locator(f"#{changelog['id'].replace('/', '-')}").inner_text()

    assert re.search(r"Counted in shop\.\s+12 in 49\s+24.5 per 100\s+0 in 48", row)
    assert "improved since 2026-04-01" in card
    assert "12 in 49 turns before, 0 in 48 after. Counted in shop." in card
    assert "whether the rate changed, not why: the model" in card


def test_the_theme_follows_the_system_and_the_switch_and_a_phone_needs_no_sideways_scroll(
    run, visit
):
    page = visit(run)

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="Dark theme").click()
    assert not is_dark()
    assert fits_a_phone(page)


def fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator("details").evaluate_all("all => all.forEach(each => { each.open = true })")
    return page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_page_that_would_be_too_large_is_shortened_and_says_so(run, visit, monkeypatch):
    whole = (run / "report.html").read_bytes()
    monkeypatch.setattr(pages, "MOST_BYTES", len(whole) * 3 // 4)
    RunHandle(run, RunRecord.read(run), [], {}).completed().write_report()
    try:
        assert (run / "report.html").stat().st_size < len(whole) * 3 // 4 + 200
        page = visit(run)
        shown, total = (
            page.locator(".quote").count(),
            sum(len(f["evidence"]) for f in findings(run)),
        )
        assert 0 < shown < total
        assert f"{shown} of {total} quotes" in page.locator("#coverage").inner_text()
    finally:
        (run / "report.html").write_bytes(whole)


def test_no_text_of_a_session_or_a_model_takes_effect(run, shared_home, visit):
    session = Session(f"/home/dev/{HOSTILE}", id=HOSTILE).human("Go").bash(HOSTILE, HOSTILE, 1)
    session.assistant(HOSTILE).turn(f"first {HOSTILE}").turn(f"second {HOSTILE} {'x' * 300}")
    for stored in session.records[1:]:
        stored["message"]["model"] = HOSTILE
    shared_home.add(session, '<img src=x.png>".jsonl')
    with shared_home.client() as client:
        id = client.run_open().run_id
        selected = client.run_select(run=id, selection={"projects": ["/home/dev/<"]})
        client.run_confirm(
            run=id, coverage_id=selected.coverage_id, goal=HOSTILE, analyst="coordinator"
        )
        client.run_prepare(run=id)
        client.run_watch(run=id, until="prepared")
        words = HOSTILE.removesuffix(" \u202e")
        claim = f"## {HOSTILE}\nKind: correction\n\n{HOSTILE}\n\nProposal: {HOSTILE}.\n\n"
        cited = f'- [E4] "first {words}"\n- [E6] "second … {words}"\n'
        report(client, id, client.task_next(run=id), text=claim + cited)
        merged = f"{HOSTILE} (T0001/F1)\n\n## {HOSTILE}\nMerges: T0001/F1\n"
        report(client, id, client.task_next(run=id), text=merged)
        client.run_finish(run=id, coverage_verified=True, workers_finished=True)
        client.run_compare(run=id, at="2026-03-10T12:00:15Z")
        folder = shared_home.path / client.run_show(run=id).path
    page = visit(folder)
    assert fits_a_phone(page)
    assert page.evaluate("window.struck") is None
    assert [page.locator(tag).count() for tag in ("script", "style", "img", "[onerror]")] == [
        1,
        1,
        0,
        0,
    ]
    assert page.locator("a:not([href^='#'])").count() == 0
    assert page.locator("mark").all_inner_texts() == ["second", words, f"first {words}"]
    assert "\u202e" not in page.content()
    assert "<img src=x.png" in page.locator("h3").last.inner_text()
    summary = MarkdownIt("commonmark").render((folder / "summary.md").read_text())
    assert not re.search(r"<(img|a|script|b)\b", summary)
