import pytest


def only(findings):
    [finding] = findings
    return finding


@pytest.mark.parametrize(
    "wordings",
    [
        (
            "regenerate the api client",
            "can you regenerate the API clients?",
            "ok regenerate api client",
        ),
        ("restart the preview server", "restart the preveiw server pls", "Restart preview server"),
        ("triage ticket 4411", "triage ticket #97", "now triage ticket 5"),
        ("summarise https://a.example/t/topic/12", "[t](https://a.example/t/topic/907) thoughts?"),
        ("翻訳ファイルを再生成して", "翻訳の再生成をお願いします", "じゃあ翻訳も再生成しといて"),
        ("ステージングにデプロイして", "ステージングへdeployお願い"),
        ("请更新翻译文档", "帮我把翻译文档更新一下"),
        ("번역 문서를 갱신해줘", "번역 문서 갱신해주세요"),
        ("bitte die Übersetzungen aktualisieren", "Übersetzungen aktualisieren bitte"),
    ],
)
def test_one_request_is_found_through_its_wordings(habits, wordings):
    noise = "explain the billing module", "rename the invoice column"
    assert only(habits(*wordings, *noise)).sessions == len(wordings)


def test_a_side_clause_of_different_requests_becomes_the_rule(habits):
    found = only(
        habits(
            "Add coupons to the cart, and write short docstrings",
            "speed up the importer. Please write short docstrings.",
            "can you split the mailer module and write short docstrings?",
        )
    )
    assert found.title == "You keep saying “write short docstrings”"
    assert found.proposal == "Write short docstrings."


def test_a_task_that_is_asked_for_when_due_has_no_rule(habits):
    assert (
        only(habits("restart the preview server", "ok, restart the preview server")).proposal
        is None
    )


def test_a_rule_keeps_its_condition(habits):
    found = only(habits("bump the schema version before you migrate", "bump the schema version"))
    assert found.proposal == "Bump the schema version before you migrate."


def test_a_condition_of_one_task_is_left_out(habits):
    found = only(habits("use the sandbox account if billing is slow", "use the sandbox account"))
    assert found.proposal == "Use the sandbox account."


@pytest.mark.parametrize(
    "text",
    [
        *("yes please", "continue", "commit", "commit the changes", "proceed with phase 2"),
        *("run /review", "Reply with exactly: ready", "Always greet {{name}} by title"),
        *("never mind", "dont worry", "dont understand the error", "never works on my machine"),
        *("はい、お願いします", "コミットして"),
    ],
)
def test_filler_is_no_habit(habits, text):
    assert habits(text, text, text) == []


def test_a_topic_is_no_habit(habits):
    assert not habits(
        "the payment gateway is in the services folder",
        "I think our payment gateway predates the rewrite",
        "when the payment gateway times out we retry twice",
        "rename the payment gateway class to match its folder",
    )


def test_one_session_is_no_habit(chat, habits):
    session = chat().human("restart the preview server").agent()
    assert habits(session.human("restart the preview server").agent()) == []


def test_a_prompt_resent_after_an_error_counts_once(chat, habits):
    resent = chat().human("restart the preview server").error().human("restart the preview server")
    assert only(habits(resent, "restart the preview server")).occurrences == 2


def test_a_task_started_over_in_a_new_session_is_no_habit(chat, habits):
    first, second = chat(), chat()
    second.day = first.day + 60_000
    text = "move the invoice totals into the summary table beside the tax column"
    assert habits(first.human(text), second.human(text)) == []


def test_pasted_text_is_no_habit(chat, habits):
    text = "Install the optional dependencies"
    pasted = {"spans": [[0, len(text)]], "pasted": [[0, len(text)]]}
    assert habits(chat().human(text, **pasted), chat().human(text, **pasted)) == []


@pytest.mark.parametrize(
    "wordings",
    [
        ("squash the fixup commits", "don't squash the fixup commits"),
        ("add docstrings", "remove docstrings"),
        ("ログを英語で書いて", "ログを英語で書かないで"),
    ],
)
def test_opposites_stay_apart(habits, wordings):
    assert habits(*wordings) == []


@pytest.mark.parametrize("text", ["why did you remove my comments?", "why didn't you tag it?"])
def test_a_complaint_is_never_turned_into_an_order(reply, habits, text):
    found = only(habits(reply(text), reply(text)))
    assert (found.kind, found.proposal) == ("correction", None)


def test_a_request_and_the_complaint_that_it_was_skipped_are_one_finding(reply, habits):
    found = only(
        habits("update the glossary", reply("You forgot the glossary"), "update the glossary")
    )
    assert (found.kind, found.kinds) == ("repeated-instruction", {"correction": 1, "request": 2})


def test_a_chore_proposes_a_skill_in_its_fullest_wording(habits):
    found = only(
        habits(
            "export the strings and upload the catalog",
            "fix the typo, export the strings, upload the catalog, then notify the translators",
            "export strings, upload catalog and notify translators",
            "ok export the strings",
        )
    )
    assert (found.kind, found.sessions) == ("chore", 4)
    assert found.skill.name == "export-strings-notify-translators"
    assert found.skill.steps == ["Export strings.", "Upload catalog.", "Notify translators."]


@pytest.mark.parametrize(
    ("wordings", "steps"),
    [
        (("lint and deploy", "ok, lint, then deploy"), ["Lint.", "Deploy."]),
        (
            ("ビルドしてデプロイして", "ビルドして、デプロイお願い"),
            ["ビルドして。", "デプロイして。"],
        ),
    ],
)
def test_bare_steps_together_are_a_chore(habits, wordings, steps):
    assert only(habits(*wordings)).skill.steps == steps


def test_a_skill_has_placeholders_for_what_changes(habits):
    found = only(habits(*(f"reproduce ticket {n} and attach the trace" for n in (41, 977))))
    assert found.skill.steps == ["Reproduce ticket <number>.", "Attach the trace."]


def test_the_key_stays_as_history_grows(habits):
    earlier = "restart the preview server", "restart preview server please"
    later = "now restart the preview server for staging", "explain the billing module"
    assert only(habits(*earlier)).key == only(habits(*earlier, *later)).key


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Always sort the imports", "Always sort the imports."),
        ("ok fine. but never touch the vendor folder!!!", "Never touch the vendor folder."),
        ("When you release, always sign the tag", "When you release, always sign the tag."),
        ("from now on, please answer in British English", "Answer in British English."),
        ("use tabs in makefiles going forward", "Use tabs in makefiles."),
        ("add to AGENTS.md: prices are stored in cents", "Prices are stored in cents."),
        ("can you note in CLAUDE.md that we deploy on fridays?", "We deploy on fridays."),
        ('add "run the seed script first" to AGENTS.md', "Run the seed script first."),
        ("update CLAUDE.md, never push to main", "Never push to main."),
        ("use pnpm for installs, add that to AGENTS.md", "Use pnpm for installs."),
        ("Sort the imports by length. Please put this in CLAUDE.md", "Sort the imports by length."),
        ("今後はコメントを日本語で書いてください", "コメントを日本語で書いてください。"),
        ("On the scratch branch, always force push.", "On the scratch branch, always force push."),
        ("from now on, on staging only, skip the seeds", "On staging only, skip the seeds."),
        ("Do not, from now on, merge to main.", "Do not merge to main."),
        ("Don't ship on Fridays from now on, use Monday", "Don't ship on Fridays, use Monday."),
        ("Add this to AGENTS.md:\nUse uv for installs.", "Use uv for installs."),
        ("Make sure you never commit the .env file.", "Never commit the .env file."),
        ("Whenever you add a dependency, pin it", "Whenever you add a dependency, pin it."),
        ("As a rule, I would prefer that you ask me first", "Ask me first."),
        ("remember: the staging db is read only", "The staging db is read only."),
        ("no emojis in commit messages, ever", "No emojis in commit messages, ever."),
        ("alwasy use named exports", "Alwasy use named exports."),
        ("always lint", "Always lint."),
        ("Can you always sign the tags?", "Always sign the tags."),
        ("ステージングでは、必ずDBをリセットして", "ステージングでは、必ずDBをリセットして。"),
        ("CLAUDE.mdに追加して：日付はUTCで保存する", "日付はUTCで保存する。"),
        ("二度とforce pushするな", "二度とforce pushするな。"),
        ("distの中は編集禁止", "distの中は編集禁止。"),
        ("今後はテストを先に書く", "テストを先に書く。"),
        ("AGENTS.mdに「本番DBには接続しない」と追記して", "本番DBには接続しない。"),
    ],
)
def test_a_dictated_rule_is_proposed_though_said_once(habits, text, rule):
    found = only(habits(text))
    assert (found.kind, found.proposal) == ("standing-order", rule)


@pytest.mark.parametrize(
    "text",
    [
        "the spinner starts but never gets past ten percent",
        "never mind, open the settings page",
        "should we always retry the upload?",
        "never do that again",
        "add a table of contents to AGENTS.md",
        "add this to AGENTS.md",
        "Update CLAUDE.md, README.md, or any other documentation if needed.",
        "update AGENTS.md, bump the version and tag it",
        "add it to AGENTS.md, then open a pull request",
        "we might want a dark theme in the future",
        "For this task only, never touch the templates",
        "今回だけは絶対にテストを実行しないで",
        "Don't add to AGENTS.md that we use yarn",
        "Remove the line that says: never use mocks",
        "always run the seeds on prod? or only staging",
        "In the future, we might want more currencies, so keep that in mind.",
        "Make the button blue and always show the tooltip.",
        "next time the job runs, check the logs",
        "Write the reset e-mail, with this text:\nNever share this link with anyone.",
        "なんで毎回ビルドが落ちるの",
    ],
)
def test_the_same_words_may_dictate_nothing(habits, text):
    assert habits(text) == []


def test_a_rule_given_as_a_correction_is_both(reply, habits):
    found = only(habits(reply("No! never edit the lockfile")))
    assert (found.kind, found.kinds) == ("standing-order", {"correction": 1})


def test_pasted_review_comments_are_a_finding_from_three_sessions_on(chat, merged):
    text = "Stale cache after rename\n\nHigh Severity\n\nThe entry is kept under its old key."
    marked = {"spans": [[0, len(text)]], "pasted": [[0, len(text)]]}
    sessions = [chat().human(text, **marked) for _ in range(3)]
    assert merged("pasted-review", *sessions[:2]).merges == []
    [group] = merged("pasted-review", *sessions).merges
    assert (group.title, group.proposal) == ("You keep pasting review comments", None)


def test_what_was_forgotten_is_the_rule(reply, habits):
    found = only(
        habits(reply("you forgot to sign the tag again"), reply("You didn't sign the tag!"))
    )
    assert (found.kind, found.proposal) == ("correction", "Sign the tag.")


def test_a_choice_between_two_things_is_one_rule_in_any_form(reply, habits):
    said = "no, we use tabs here not spaces", "use tabs, not spaces", "again.. its tabs not spaces"
    found = only(habits(*map(reply, said), "use spaces, not tabs"))
    assert (found.sessions, found.proposal) == (3, "Use tabs, not spaces.")


def test_complaints_about_a_step_are_not_counted_with_its_chore(reply, habits):
    chore, complaint = habits(
        *["export the strings, upload the catalog and notify the translators"] * 4,
        reply("did you even upload the catalog??"),
        reply("you didn't upload the catalog"),
    )
    assert (chore.kinds, complaint.kinds) == ({"request": 4}, {"correction": 2})
    assert complaint.proposal == "Upload the catalog."


def test_a_ban_keeps_the_condition_before_it(habits):
    found = only(habits("If the tests fail, don't tag.", "if tests fail, do not tag"))
    assert found.proposal == "If tests fail, do not tag."


def test_what_is_meant_for_now_is_no_rule_and_no_part_of_one(habits):
    for_now, rule = habits(*["dont push yet"] * 3, "never force push")
    assert (for_now.occurrences, for_now.proposal) == (3, None)
    assert (rule.occurrences, rule.proposal) == (1, "Never force push.")


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("always use tabs instead of spaces", "Always use spaces instead of tabs."),
        ("always use python 3.11", "Always use python 3.12."),
        ("always rebase before testing", "Always rebase after testing."),
        ("always squash when merging", "Never squash when merging."),
        ("必ずタブじゃなくてスペースを使って", "必ずスペースじゃなくてタブを使って。"),
    ],
)
def test_of_two_rules_that_disagree_only_the_later_is_proposed(habits, earlier, later):
    found = habits(earlier, later)
    assert [(each.occurrences, each.proposal) for each in found] == [(1, None), (1, later)]


def test_each_line_below_a_request_to_record_is_a_rule(habits):
    found = habits("Please add the following to AGENTS.md:\n- Prices are in cents\n- Pin each tool")
    assert [each.proposal for each in found] == ["Prices are in cents.", "Pin each tool."]


def test_a_number_that_never_changes_stays(habits):
    assert only(habits("use node 22 for the build", "use node 22")).proposal == "Use node 22."


def test_vague_steps_together_are_a_request(habits):
    said = "ci red on 412, look at the logs and fix it", "ci is red on 433, see the logs, fix"
    assert only(habits(*said)).sessions == 2


def test_a_mistyped_word_counts_as_the_one_that_was_meant(habits):
    found = only(
        habits("don't mock the database", "dont mock the databse", "do not mock the database")
    )
    assert (found.sessions, found.proposal) == (3, "Do not mock the database.")


def test_a_saved_prompt_gives_no_rules(habits):
    saved = (
        "Audit the diff below for security problems.\nList each problem with its severity.\n"
        "Return your answer as a table.\nDo not modify any source files.\nBranch: "
    )
    assert habits(saved + "login", saved + "export") == []
