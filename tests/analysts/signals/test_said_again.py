import pytest

from minerd.analysts.signals import table
from minerd.analysts.signals.demands import Wording
from minerd.analysts.signals.human.terms import terms_of
from minerd.analysts.signals.said_again import SaidAgain, steps_said
from minerd.cut.passage import Passage, SessionRef

SESSION = SessionRef("/history/one.jsonl", "one", "/shop", "pi")
CHANGELOG = "Update CHANGELOG.md before tagging a release."
PNPM = "Use `pnpm` for installing packages, not npm."
TICKET = "Reply to the ticket (in its own thread) with the cause, the fix and a link to the build."
LOOK = "Check every new page in a narrow window with `shot-scraper` before calling it done."


def prompts(said):
    def passage(text, speaker, line, follows=None):
        return Passage(text, SESSION, speaker, "message", line, line, line, line, follows=follows)

    before = [passage("Go", "human", 1, "start"), passage("Done.", "assistant", 2)]
    return table.read("", [*before, passage(said, "human", 3, "answer")]).prompts


def says(rule, said, **how):
    matcher = SaidAgain([rule if isinstance(rule, Wording) else Wording(rule)])
    return any(matcher.likeness(each, **how) for prompt in prompts(said) for each in prompt.phrases)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (CHANGELOG, "you forgot the changelog again"),
        (CHANGELOG, "Looks fine. Please update the changelog too"),
        (CHANGELOG, "you didn't update the changelog"),
        ("Add a screenshot to every bug report, issue or design proposal.", "add a screenshot"),
        (PNPM, "no, use pnpm"),
        (PNPM, "pnpm, not npm!"),
        (PNPM, "why did you use npm?"),
        (PNPM, "I told you to use pnpm"),
        (PNPM, "we use pnpm here"),
        ("Always use pnpm.", "No, use pnpm instead of npm."),
        ("Use pnpm, never npm.", "don't use npm in this repo"),
        ("**IMPORTANT:** Never edit files in `vendor`.", "stop editing the vendor files"),
        ("Never use emojis in commit messages.", "I told you not to use emojis"),
        ("No emojis in commit messages.", "don't put emojis in the commit message"),
        ("Never push to main.", "why did you push to main?"),
        ("Run the linter before you commit.", "run the linter before committing"),
        ("Always run the tests before committing.", "you didn't run the tests"),
        ("Always run the tests before committing.", "Run the tests first, please."),
        ("Commits must be signed.", "you forgot to sign the commit"),
        ("Prices are stored in cents.", "No, that's wrong, prices are stored in cents"),
        (CHANGELOG, "did you update the changelog?"),
        (CHANGELOG, "you should have updated the changelog"),
        (TICKET, "reply to the ticket"),
        (LOOK, "use shot-scraper to see what I mean"),
        ("Write commit messages in the Conventional Commits format.", "use conventional commits"),
        ("コメントは日本語で書くこと", "コメントを日本語で書いてください。"),
        (Wording("Mock the database in tests", "**Do NOT:**"), "don't mock the database"),
    ],
)
def test_a_rule_is_said_again_in_other_words(rule, said):
    assert says(rule, said)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (CHANGELOG, "what is in the changelog?"),
        (CHANGELOG, "don't update the changelog this time"),
        (CHANGELOG, "read the changelog"),
        (CHANGELOG, "tag a release"),
        (CHANGELOG, "the changelog looks good"),
        (PNPM, "use npm, not pnpm"),
        (PNPM, "use yarn for installing packages"),
        (PNPM, "install the lodash package"),
        (PNPM, "upgrade pnpm"),
        ("Write comments in French.", "add a comment"),
        ("Open a pull request only when asked.", "open a pull request"),
        ("If the sandbox blocks the network, restart the proxy from a shell.", "restart the proxy"),
        (CHANGELOG, "update the changelog after tagging the release"),
        (TICKET, "close the ticket"),
        (TICKET, "reply to the ticket that we are moving offices"),
        (TICKET, "don't reply to the ticket"),
        (f"If the build fails, {TICKET.lower()}", "reply to the ticket"),
        (LOOK, "upgrade shot-scraper"),
        ("Install tools with `github:` links.", "use the github credential helper"),
        ("Install tools with `github:` links.", "keep GitHub updated"),
        (LOOK, "don't use shot-scraper"),
        (LOOK, "use curl instead of shot-scraper"),
        (LOOK, "use a smaller font in the shot-scraper docs"),
        ("Never take screenshots with `shot-scraper`.", "use shot-scraper"),
        ("Never push to main.", "did you push to main?"),
        ("Use Python 3.12.", "no, use Python 3.9"),
        ("Never push to main.", "don't push yet"),
        ("Never push to main.", "push to main"),
        ("Never push to main.", "don't push to staging"),
        ("Always run the tests before committing.", "the tests are failing"),
        ("Always run the tests before committing.", "add tests"),
        ("Always run the tests before committing.", "commit this"),
        ("The importer reads invoices from the queue.", "make the importer read invoices faster"),
        ("Prices are stored in cents.", "No, that's wrong, prices are not stored in cents"),
        (Wording("Mock the database in tests", "**Do NOT:**"), "mock the database in tests"),
    ],
)
def test_words_on_the_same_subject_are_not_the_rule(rule, said):
    assert not says(rule, said)


def test_the_task_that_opens_a_session_is_no_reminder():
    assert not says(CHANGELOG, "update the changelog", opens_session=True)
    assert says(CHANGELOG, "Update the changelog before tagging the release", opens_session=True)
    assert says(PNPM, "Add a cart, and use pnpm", opens_session=True)


def test_a_subject_of_many_rules_points_to_none():
    rules = ["Check the migrations.", "Squash old migrations.", "Review migrations."]
    (phrase,) = prompts("you forgot the migrations")[0].phrases
    assert SaidAgain([Wording(rules[0])]).likeness(phrase)
    assert not SaidAgain(list(map(Wording, rules))).likeness(phrase)


def test_a_finding_shows_how_the_user_says_its_rule():
    rule, said = "Keep answers brief.", "no, that is too wordy, cut the waffle"
    assert not says(rule, said)
    assert says(Wording(rule, key="said:cut waffl"), said)
    quotes = ["Cut the waffle and deploy the shop.", "again, cut the waffle"]
    assert says(Wording(rule, quotes=quotes), said)
    assert not says(Wording(rule, quotes=quotes), "deploy the shop")


def test_a_skill_is_said_again_only_if_its_steps_are_spelt_out():
    steps = list(map(terms_of, ["Bump the version.", "Tag it.", "Publish the wheel."]))
    assert steps_said(steps, *prompts("bump the version, tag and publish the wheel"))
    assert not steps_said(steps, *prompts("bump the version"))
