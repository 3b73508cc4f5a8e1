"""The page in the Firefox that users have. Playwright drives only a build of its own."""

import pytest

from support.browser import FIREFOX, needed

pytestmark = pytest.mark.filterwarnings("ignore:'telnetlib' is deprecated")  # In mozrunner.


@pytest.fixture
def firefox(tmp_path):
    program = needed(FIREFOX)
    from marionette_driver.marionette import Marionette  # Only this test pays for the import.

    driver = Marionette(bin=program, port=0, headless=True, gecko_log=str(tmp_path / "log"))
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def test_a_reader_follows_the_answer_filters_copies_and_reloads(answered, firefox):
    def one(selector):
        return firefox.find_element("css selector", selector)

    def shown(selector):
        found = firefox.find_elements("css selector", selector)
        return [each.text for each in found if each.is_displayed()]

    def is_dark():
        return one("body").value_of_css_property("background-color") == "rgb(18, 20, 22)"

    firefox.timeout.implicit = 10
    firefox.navigate((answered / "report.html").as_uri())

    assert one("#answer p").text.startswith("You keep asking for the changelog (finding 1, 2 times")
    one("#answer a").click()
    one("article:target .quote > summary").click()
    assert shown("mark") == ["you forgot the changelog"]
    assert one(".chart rect").rect["height"] > 0

    one("article:target .actions .copy").click()
    assert one("#copied:not(:empty)").get_property("textContent") == "Copied"

    assert not is_dark()
    one("#theme").click()
    one("#project option:nth-child(2)").click()
    firefox.refresh()
    assert is_dark()
    assert shown("h3") == ["2 Answers are long"]
    assert shown(".by") == ["You · 2026-03-21 · blog"]
    assert shown("#matches") == ["1 of 4 findings."]
